// Package tuitest runs the terminal UI's real program loop on an emulated terminal,
// for the tests and the README's picture.
package tuitest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/vt"

	"oneplan/ui"
)

// Terminal is a screen and a keyboard, with a session on them.
type Terminal struct {
	session  *ui.Session
	keyboard *os.File
	stop     context.CancelFunc
	ended    chan struct{}
	// Parting is what the session printed after it had left the screen, and Err how it ended.
	Parting bytes.Buffer
	Err     error

	mu      sync.Mutex
	screen  *vt.Emulator
	written bytes.Buffer
}

// Start opens a session.
func Start(options ui.Options, width, height int) (*Terminal, error) {
	keys, keyboard, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	t := &Terminal{keyboard: keyboard, stop: stop, ended: make(chan struct{}), screen: vt.NewEmulator(width, height)}
	t.session, err = ui.Open(ctx, options, tea.WithInput(keys), tea.WithOutput(t), tea.WithWindowSize(width, height),
		tea.WithColorProfile(colorprofile.ANSI256), tea.WithEnvironment([]string{"TERM=xterm-256color"}))
	if err != nil {
		stop()
		return nil, err
	}
	// The emulator answers the program's queries, as a terminal does.
	go func() { _, _ = io.Copy(keyboard, t.screen) }()
	go func() {
		defer close(t.ended)
		t.Err = t.session.Run(&t.Parting)
	}()
	return t, nil
}

// Write does what the terminal's driver would, too: it returns the carriage at a line feed.
func (t *Terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written.Write(data)
	_, err := t.screen.Write(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	return len(data), err
}

// Close ends the session as a signal does, and waits for that.
func (t *Terminal) Close() {
	t.stop()
	<-t.ended
}

// Ended is closed when the session has ended.
func (t *Terminal) Ended() <-chan struct{} { return t.ended }

// Escape is sent in its unambiguous form, so that it cannot run together with the next key.
var namedKeys = strings.NewReplacer(
	"<enter>", "\r", "<esc>", "\x1b[27u", "<tab>", "\t", "<space>", " ", "<bs>", "\x7f", "<right>", "\x1b[C",
	"<pgdown>", "\x1b[6~",
	"<ctrl+a>", "\x01", "<ctrl+c>", "\x03", "<ctrl+e>", "\x05", "<ctrl+r>", "\x12", "<ctrl+j>", "\n",
	"<ctrl+p>", "\x10", "<ctrl+s>", "\x13", "<ctrl+u>", "\x15",
	"<paste>", "\x1b[200~", "</paste>", "\x1b[201~",
)

// Type sends keys. Those without a character are written as <enter>, <esc> or <ctrl+a>.
func (t *Terminal) Type(keys string) error {
	_, err := t.keyboard.WriteString(namedKeys.Replace(keys))
	return err
}

// Resize changes the screen's size.
func (t *Terminal) Resize(width, height int) {
	t.mu.Lock()
	t.screen.Resize(width, height)
	t.mu.Unlock()
	t.session.Send(tea.WindowSizeMsg{Width: width, Height: height})
}

// Screen gives the text that is on the screen.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// Written gives every byte that the session has sent.
func (t *Terminal) Written() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written.String()
}

// Await waits until the screen matches a pattern, in which ^ and $ go by line.
func (t *Terminal) Await(pattern string) error {
	const patience = time.Minute
	wanted := regexp.MustCompile("(?m)" + pattern)
	for began := time.Now(); !wanted.MatchString(t.Screen()); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > patience {
			return fmt.Errorf("the screen does not show %s:\n%s", pattern, t.Screen())
		}
	}
	return nil
}
