package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/internal/textfile"
	"oneplan/ui"
)

// descriptor gives the file descriptor of a stream that is a terminal.
func descriptor(stream any) (int, bool) {
	file, isFile := stream.(*os.File)
	if !isFile {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// takesEscapes reports whether out is a terminal that can do more than print.
func (a *App) takesEscapes(out io.Writer) bool {
	_, isTerminal := descriptor(out)
	return isTerminal && a.Getenv("TERM") != "dumb"
}

func (a *App) painter(out io.Writer) preview.Painter {
	if !a.takesEscapes(out) || a.Getenv("NO_COLOR") != "" {
		return preview.Unpainted
	}
	return ui.Painter(true, false)
}

// confirm asks for the word "yes", and for no less.
func (a *App) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(a.Stderr, "\n%s Only \"yes\" is accepted: ", a.painter(a.Stderr)(core.Strong, question))
	// At the end of input, what there is counts.
	line, _ := a.awaitAnswer(ctx, func() (string, error) { return readLine(a.Stdin) })
	return strings.TrimSpace(line) == "yes"
}

// readLine takes no byte past the line's end, which may be the answer to the next question.
func readLine(from io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := io.ReadFull(from, next); err != nil || next[0] == '\n' {
			return string(line), err
		}
	}
}

// askHidden reads an answer from the terminal without showing it. A paste keeps its lines: only a typed Enter ends it.
func (a *App) askHidden(ctx context.Context, question string) (string, error) {
	fd, _ := descriptor(a.Stdin)
	state, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}

	fmt.Fprint(a.Stderr, ansi.SetModeBracketedPaste+question)
	text, err := a.awaitAnswer(ctx, func() (string, error) { return readHidden(a.Stdin) })
	// A cancel leaves the read going.
	err = cmp.Or(err, term.Restore(fd, state))
	fmt.Fprintln(a.Stderr, ansi.ResetModeBracketedPaste)
	return text, err
}

// readHidden reads from a raw terminal up to the first Enter that is not part of a paste.
func readHidden(from io.Reader) (string, error) {
	var text []byte
	isPasting := false
	for next := make([]byte, 1); ; {
		if _, err := io.ReadFull(from, next); err != nil {
			return "", err
		}
		switch key := next[0]; {
		case isPasting:
			text = append(text, key)
		case key == ansi.CR, key == ansi.LF:
			return textfile.Decode(text), nil
		case key == ansi.ETX, key == ansi.EOT: // Ctrl-C and Ctrl-D
			return "", context.Canceled
		case key == ansi.DEL, key == ansi.BS:
			_, size := utf8.DecodeLastRune(text)
			text = text[:len(text)-size]
		case key == ansi.NAK: // Ctrl-U
			text = nil
		default:
			text = append(text, key)
		}
		for mark, starts := range map[string]bool{ansi.BracketedPasteStart: true, ansi.BracketedPasteEnd: false} {
			if before, found := bytes.CutSuffix(text, []byte(mark)); found {
				text = before
				isPasting = starts
			}
		}
	}
}

func (a *App) awaitAnswer(ctx context.Context, read func() (string, error)) (string, error) {
	type answer struct {
		text string
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		text, err := read()
		answered <- answer{text, err}
	}()
	select {
	case got := <-answered:
		return got.text, got.err
	case <-ctx.Done():
		fmt.Fprintln(a.Stderr)
		return "", ctx.Err()
	}
}
