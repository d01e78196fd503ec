package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"oneplan/core/preview"
)

// The terminal's own palette suits light and dark backgrounds alike.
var styles = map[preview.Tone]lipgloss.Style{
	preview.Strong:  lipgloss.NewStyle().Bold(true),
	preview.Faint:   lipgloss.NewStyle().Faint(true),
	preview.Good:    lipgloss.NewStyle().Foreground(lipgloss.Green),
	preview.Careful: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	preview.Bad:     lipgloss.NewStyle().Foreground(lipgloss.Red).Bold(true),
}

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
	return func(tone preview.Tone, text string) string { return styles[tone].Render(text) }
}

// confirm asks for the word "yes", and for no less.
func (a *App) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(a.Stderr, "\n%s Only \"yes\" is accepted: ", a.painter(a.Stderr)(preview.Strong, question))
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.Stdin).ReadString('\n') // at the end of input, what there is counts
		answer <- line
	}()
	select {
	case line := <-answer:
		return strings.TrimSpace(line) == "yes"
	case <-ctx.Done():
		fmt.Fprintln(a.Stderr)
		return false
	}
}
