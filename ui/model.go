package ui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/history"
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
	// visit tells the readings of this zone from those of the zone before.
	visit         int
	width, height int
	paint         preview.Painter

	lists   []*list
	panels  panels
	filters []history.SavedFilter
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
	start := []tea.Cmd{tea.RequestBackgroundColor, m.readInbox, m.refreshShown()}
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

// current gives the uppermost list.
func (m *model) current() (current *list) {
	for _, s := range m.stack {
		if l, isList := s.(*list); isList {
			current = l
		}
	}
	return current
}

func (m *model) listOf(view *browse.View) *list {
	return m.lists[slices.IndexFunc(m.lists, func(l *list) bool { return l.View == view })]
}

// shownLists gives those that are read anew now and then: the current one and, with the first screen, its panels.
func (m *model) shownLists() []*list {
	if m.current().View == browse.Problems {
		return append(m.panels.all(), m.current())
	}
	return []*list{m.current()}
}

func (m *model) refreshShown() tea.Cmd {
	var reads []tea.Cmd
	for _, l := range m.shownLists() {
		reads = append(reads, l.refresh(m))
	}
	return tea.Batch(reads...)
}

// backToList closes the screens over the current list.
func (m *model) backToList() { m.stack = m.stack[:slices.Index(m.stack, screen(m.current()))+1] }

func (m *model) push(s screen) tea.Cmd {
	m.stack = append(m.stack, s)
	return nil
}

func (m *model) pop() tea.Cmd {
	_, wasList := m.top().(*list)
	m.stack = m.stack[:max(len(m.stack)-1, 1)]
	if wasList {
		return m.refreshShown()
	}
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
	return m.refreshShown()
}

// openFiltered shows some rows of a list over the screen that has led there.
func (m *model) openFiltered(view *browse.View, filter string) tea.Cmd {
	l := newList(view)
	l.isOpened = true
	l.filter = filter
	l.loaded = m.listOf(view).loaded
	l.setRows(slices.Clone(m.listOf(view).all), l.loaded)
	m.push(l)
	return l.refresh(m)
}
