package ui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// screen is what fills the space between header and footer.
type screen interface {
	title(m *model) string
	bindings(m *model) []binding
	view(m *model, width, height int) []string
}

// typist is a screen that takes text: it gets pastes, and every key that it has not bound.
type typist interface {
	typed(m *model, msg tea.Msg)
}

// update is the message by which background work hands its result to the event loop.
type update func() tea.Cmd

type model struct {
	Options
	ctx  context.Context
	site core.Site

	width, height int
	paint         preview.Painter

	lists []*list
	// stack holds the current list, and the screens that have been opened over it.
	stack  []screen
	prompt *prompt
	notice string

	draft spec.Draft
	live  *liveRun
	// offline is why the last reading failed, and lastContact when one last succeeded.
	offline     error
	lastContact time.Time
	// inbox carries the updates of work that has more than one result.
	inbox chan update
}

func newModel(ctx context.Context, options Options, site core.Site) *model {
	options.Refresh = cmp.Or(options.Refresh, 5*time.Second)
	m := &model{
		Options:     options,
		ctx:         ctx,
		width:       80,
		height:      24,
		lastContact: time.Now(),
		inbox:       make(chan update),
		paint:       Painter(options.Getenv("NO_COLOR") == "", false),
	}
	m.enter(options.Place, site)
	return m
}

func (m *model) Init() tea.Cmd {
	start := []tea.Cmd{tea.RequestBackgroundColor, m.readInbox, m.current().refresh(m)}
	if m.Review != nil {
		start = append(start, m.openPreview(m.Review))
	}
	return tea.Batch(start...)
}

func (m *model) readInbox() tea.Msg {
	select {
	case next := <-m.inbox:
		return update(func() tea.Cmd { return tea.Batch(next(), m.readInbox) })
	case <-m.ctx.Done():
		return nil
	}
}

// post has the event loop run an update. It is for other goroutines.
func (m *model) post(next update) {
	select {
	case m.inbox <- next:
	case <-m.ctx.Done():
	}
}

// background does work off the event loop, and then runs the update that it gives. The work must not touch the model.
func background(work func() update) tea.Cmd { return func() tea.Msg { return work() } }

func after(pause time.Duration, next update) tea.Cmd {
	return tea.Tick(pause, func(time.Time) tea.Msg { return next })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case update:
		return m, msg()
	case tea.WindowSizeMsg:
		m.width = cmp.Or(msg.Width, m.width)
		m.height = cmp.Or(msg.Height, m.height)
	case tea.BackgroundColorMsg:
		m.paint = Painter(m.Getenv("NO_COLOR") == "", !msg.IsDark())
	case tea.PasteMsg:
		m.typeText(msg)
	case tea.KeyPressMsg:
		m.notice = ""
		for _, b := range m.activeBindings() {
			if b.do != nil && key.Matches(msg, b.Binding) {
				return m, b.do()
			}
		}
		m.typeText(msg)
	}
	return m, nil
}

func (m *model) typeText(msg tea.Msg) {
	if m.prompt != nil {
		m.prompt.typed(msg)
	} else if t, types := m.top().(typist); types {
		t.typed(m, msg)
	}
}

func (m *model) top() screen { return m.stack[len(m.stack)-1] }

func (m *model) current() *list { return m.stack[0].(*list) }

func (m *model) push(s screen) tea.Cmd {
	m.stack = append(m.stack, s)
	return nil
}

func (m *model) pop() tea.Cmd {
	m.stack = m.stack[:max(len(m.stack)-1, 1)]
	return nil
}

func (m *model) close(s screen) {
	m.stack = slices.DeleteFunc(m.stack, func(open screen) bool { return open == s })
}

// say shows a line until the next key.
func (m *model) say(tone core.Tone, text string) tea.Cmd {
	m.notice = m.paint(tone, preview.Safe(text))
	return nil
}

func (m *model) switchTo(l *list) tea.Cmd {
	m.stack = []screen{l}
	return l.refresh(m)
}
