package ui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/preview"
)

// lineEnds turns those of a paste into line feeds.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func newInput(text string) textinput.Model {
	input := textinput.New()
	input.Prompt = ""
	input.SetStyles(textinput.Styles{})
	// The terminal's own paste works; this one would run a clipboard program.
	input.KeyMap.Paste.SetEnabled(false)
	input.SetValue(text)
	input.Focus()
	return input
}

func inputView(input *textinput.Model, width int) string {
	width = max(width-1, 1)
	if input.Width() != width {
		input.SetWidth(width)
		input.SetCursor(input.Position())
	}
	return input.View()
}

// prompt is a question at the bottom of the screen. While it is open it has all the keys.
type prompt struct {
	// above explains it; text is the answer that is offered.
	above, label, text string
	hidden             bool
	// yesNo makes it a question that one key answers.
	yesNo bool

	changed func(text string)
	submit  func(text string) tea.Cmd
	cancel  func()

	input textinput.Model
	// pasted is the start of a hidden answer, up to the end of a paste that the one-line input would have altered.
	pasted string
}

func (m *model) ask(p *prompt) tea.Cmd {
	m.prompt = p
	p.input = newInput(p.text)
	if p.hidden {
		p.input.EchoMode = textinput.EchoPassword
	}
	return nil
}

func (m *model) confirm(question string, yes func() tea.Cmd) tea.Cmd {
	return m.ask(&prompt{label: question, yesNo: true, submit: func(string) tea.Cmd { return yes() }})
}

func (p *prompt) bindings(m *model) []binding {
	submit := func() tea.Cmd {
		m.prompt = nil
		return p.submit(p.pasted + p.input.Value())
	}
	cancel := act(func() {
		m.prompt = nil
		if p.cancel != nil {
			p.cancel()
		}
	})
	if p.yesNo {
		return []binding{bind("y Y", "yes", "yes", submit), bind("n N esc", "no", "no", cancel)}
	}
	return []binding{bind("enter", "done", "done", submit), bind("esc", "cancel", "cancel", cancel)}
}

func (p *prompt) typed(msg tea.Msg) {
	if paste, isPaste := msg.(tea.PasteMsg); isPaste && p.hidden && preview.Safe(paste.Content) != paste.Content {
		p.pasted += p.input.Value() + lineEnds.Replace(paste.Content)
		p.input.SetValue("")
		return
	}
	key, _ := msg.(tea.KeyPressMsg)
	if key.String() == "ctrl+u" || key.String() == "backspace" && p.input.Value() == "" {
		p.pasted = ""
	}
	before := p.input.Value()
	p.input, _ = p.input.Update(msg)
	if p.changed != nil && p.input.Value() != before {
		p.changed(p.input.Value())
	}
}

func (p *prompt) view(m *model) (lines []string) {
	if p.yesNo {
		return wrap(" "+m.paint(core.Careful, preview.Safe(p.label)), m.width)
	}
	if p.above != "" {
		lines = wrap(" "+m.paint(core.Careful, preview.Safe(p.above)), m.width)
	}
	label := " " + m.paint(core.Strong, preview.Safe(p.label))
	if p.pasted != "" {
		label += m.paint(core.Faint,
			"("+core.Count(strings.Count(strings.TrimRight(p.pasted, "\n"), "\n")+1, "line")+" pasted) ")
	}
	return append(lines, label+inputView(&p.input, m.width-ansi.StringWidth(label)))
}
