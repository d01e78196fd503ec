package ui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/preview"
)

// Painter gives the tones their looks. It keeps to the terminal's own palette, but for its yellow,
// which is unreadable on a light background. No meaning rests on colour alone.
func Painter(colour, light bool) preview.Painter {
	plain := lipgloss.NewStyle()
	yellow := lipgloss.Color("3")
	if light {
		yellow = lipgloss.Color("130")
	}
	styles := map[core.Tone]lipgloss.Style{
		core.Strong: plain.Bold(true),
		core.Faint:  plain.Faint(true),
		core.Bad:    plain.Bold(true),
	}
	if colour {
		styles[core.Good] = plain.Foreground(lipgloss.Green)
		styles[core.Careful] = plain.Foreground(yellow)
		styles[core.Bad] = styles[core.Bad].Foreground(lipgloss.Red)
	}
	return func(tone core.Tone, text string) string {
		if style, styled := styles[tone]; styled && text != "" {
			return style.Render(text)
		}
		return text
	}
}

var cloudColours = map[string]ansi.BasicColor{
	"red":     lipgloss.Red,
	"green":   lipgloss.Green,
	"yellow":  lipgloss.Yellow,
	"blue":    lipgloss.Blue,
	"magenta": lipgloss.Magenta,
	"cyan":    lipgloss.Cyan,
}

// InColour gives a cloud's name on its colour. Without one, the name stays as it is.
func InColour(colour, name string) string {
	if own, isKnown := cloudColours[colour]; isKnown {
		return reversed.Foreground(own).Render(" " + name + " ")
	}
	return name
}

var (
	reversed   = lipgloss.NewStyle().Reverse(true)
	underlined = lipgloss.NewStyle().Underline(true)
)

func clip(text string, width int) string { return ansi.Truncate(text, max(width, 0), "…") }

// fit clips or pads a line to exactly that width.
func fit(text string, width int) string {
	text = clip(text, width)
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// spread puts two texts at the ends of a line. The left one gives way.
func spread(left, right string, width int) string {
	return fit(left, width-ansi.StringWidth(right)-1) + " " + right
}

// wrap breaks a text's long lines, indenting what follows a break further than the line's start.
func wrap(text string, width int) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if ansi.StringWidth(line) <= width {
			lines = append(lines, line)
			continue
		}
		plain := ansi.Strip(line)
		indent := min(len(plain)-len(strings.TrimLeft(plain, " ")), max(width/2, 0))
		margin := strings.Repeat(" ", indent)
		for i, part := range strings.Split(
			lipgloss.Wrap(ansi.TruncateLeft(line, indent, ""), max(width-indent-2, 8), ""), "\n") {
			lines = append(lines, margin+strings.Repeat(" ", 2*min(i, 1))+part)
		}
	}
	return lines
}
