package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/preview"
)

// list is one of the views: a table that is read anew while it is the current one.
type list struct {
	table

	reading, loaded, isLate bool
	// isOutdated says that a run has ended since the reading under way began.
	isOutdated bool
	// isOpened marks a list that a link has opened over another screen.
	isOpened bool
	// freshUntil is when the next reading is due.
	freshUntil time.Time
	census     app.Census
	// readings tells the timer of the latest reading from older ones.
	readings int
	failure  error
	height   int
}

func (l *list) ofObjects() bool { return l.Kinds != nil }
func (l *list) ofRuns() bool    { return l.View == browse.Runs }

func (l *list) ofChanges() bool { return l.Since != "" }

func (l *list) needsCloud() bool { return !l.ofRuns() && l.View != browse.Plans }

func (l *list) title(*model) string { return l.Name }

func (l *list) refreshIfOld(m *model) tea.Cmd {
	if time.Now().Before(l.freshUntil) {
		return nil
	}
	return l.refresh(m)
}

// outdateLists has what is shown read anew at once, and all else before it is shown.
func (m *model) outdateLists() tea.Cmd {
	for _, l := range slices.Concat(m.lists, m.shownLists()) {
		l.isOutdated = l.reading
		l.freshUntil = time.Time{}
	}
	return m.refreshShown()
}

// refresh reads the rows. At first they show as they arrive; later, all at once, so that none flickers.
func (l *list) refresh(m *model) tea.Cmd {
	if l.reading {
		return nil
	}
	l.reading = true
	service := m.Service
	streams := !l.loaded
	began := time.Now()
	reading := l.readings
	visit := m.visit
	// A server that hangs would otherwise look well until the call times out.
	overdue := after(max(m.Refresh, 5*time.Second), act(func() { l.isLate = l.readings == reading }))
	return tea.Batch(overdue, func() tea.Msg {
		var mu sync.Mutex
		var rows []*browse.Row
		census, err := l.Read(m.ctx, service, func(page []*browse.Row) {
			mu.Lock()
			defer mu.Unlock()
			rows = append(rows, page...)
			if streams {
				soFar := slices.Clone(rows)
				m.post(act(func() { l.setRows(soFar, false) }))
			}
		})
		m.post(func() tea.Cmd {
			if visit != m.visit {
				return nil
			}
			if err == nil {
				l.census = census
			}
			return l.finishReading(m, rows, err, time.Since(began))
		})
		return nil
	})
}

func (l *list) finishReading(m *model, rows []*browse.Row, err error, took time.Duration) tea.Cmd {
	l.reading = false
	l.isLate = false
	l.failure = nil
	switch {

	case err == nil && l.needsCloud():
		m.offline = nil
		m.lastContact = time.Now()
		fallthrough
	case err == nil:
		l.loaded = true
		l.setRows(rows, true)
	case errors.Is(err, core.ErrUnavailable):
		m.offline = err
	default:
		l.failure = err
	}
	l.readings++
	reading := l.readings
	pause := m.Refresh
	if m.isRunning() {
		pause = min(pause, time.Second)
	}
	if err == nil {
		// A large cloud is left in peace for most of the time.
		pause = max(pause, 5*took)
	}
	if l.isOutdated {
		l.isOutdated = false
		pause = 0
	}
	l.freshUntil = time.Now().Add(pause)
	return after(pause, func() tea.Cmd {
		if reading != l.readings || !slices.Contains(m.shownLists(), l) {
			return nil
		}
		return l.refresh(m)
	})
}

func (l *list) view(m *model, width, height int) []string {
	var above []string
	if l.View == browse.Problems {
		above = m.homeLines(l, width, height)
	}
	if l.failure != nil {
		failure := m.paint(core.Bad, preview.Safe("This list cannot be read: "+l.failure.Error()))
		above = append(above, wrap(" "+failure, width)...)
	}
	l.height = height - len(above) - 1
	lines := slices.Concat(above, l.table.view(m, width, height-len(above)))
	if len(l.shown) > 0 || l.failure != nil {
		return lines
	}
	why := "Nothing matches the filter."
	switch {
	case l.wrongFilter != "":
		why = l.wrongFilter
	case !l.loaded:
		why = "Reading..."
	case len(l.all) == 0 && l.View == browse.Problems:
		why = "Nothing needs attention. Press 1 for the VMs, or ? for all keys."
	case len(l.all) == 0 && l.ofChanges():
		why = "Nothing has changed. " + preview.SecretsUnseen
	case len(l.all) == 0 && l.ofObjects() && !m.site.Actor().IsAdmin():
		why = "There are none that " + m.site.Caller.Name + " may see."
	case len(l.all) == 0:
		why = "There are none."
	}
	return append(append(lines, ""), wrap("   "+m.paint(core.Faint, preview.Safe(why)), width)...)
}

func (l *list) status(m *model) string {
	parts := []string{m.paint(core.Faint, fmt.Sprintf("%d of %d", min(l.cursor+1, len(l.shown)), len(l.shown)))}
	if !l.loaded && l.failure == nil {
		parts = append(parts, m.paint(core.Faint, "reading..."))
	} else if l.isLate {
		parts = append(parts,
			m.paint(core.Careful, "as of "+m.lastContact.Format(time.TimeOnly)+"; the cloud is slow to answer"))
	}
	if l.ofChanges() {
		parts = append(parts, "since "+preview.Safe(l.Since))
		if len(l.all) > 0 && !l.all[0].Changes.IsWhole {
			parts = append(parts, m.paint(core.Careful, "a kind could not be read"))
		}
	}
	if l.filter != "" {
		parts = append(parts, m.paint(core.Strong, "/"+preview.Safe(l.filter))+
			m.paint(core.Faint, fmt.Sprintf(" hides %d", len(l.all)-len(l.shown))))
	}
	if len(l.marked) > 0 {
		marks := fmt.Sprintf("%d marked", len(l.marked))
		if hidden := l.hiddenMarks(); hidden > 0 {
			marks += fmt.Sprintf(", %d of them hidden", hidden)
		}
		parts = append(parts, m.paint(core.Careful, marks))
	}
	return strings.Join(parts, "   ")
}

func (l *list) bindings(m *model) []binding {
	all := append(l.actions(m), bind("/", "filter", "filter, as in "+l.Example, func() tea.Cmd {
		return l.askFilter(m)
	}))
	if l.ofObjects() || l.ofChanges() {
		all = append(all,
			bind("space", "mark", "mark the row; what is staged then goes for all marked rows",
				l.onRow(func(r *browse.Row) tea.Cmd {
					l.toggleMarks(r)
					l.move(1)
					return nil
				})),
			bind("ctrl+a", "", "mark all rows that are shown, or unmark them",
				act(func() { l.toggleMarks(l.shown...) })),
		)
	}
	if l.OffersCreation(m.site.Actor()) {
		all = append(all, bind("+", "new", "stage a new one", func() tea.Cmd { return m.openCreation(l.View) }))
	}
	if l.isOpened {
		all = append(all, bind("esc", "back", "back", m.pop))
	}
	if l.ofObjects() {
		all = append(all,
			bind("F", hintIf(l.filter != "", "save filter"), "save the filter under a name", func() tea.Cmd {
				return m.askToSaveFilter(l)
			}),
			bind("u", "", "drop what is staged for the row or the marked rows", l.onTargets(m.unstage)),
			bind("enter", "details", "details", l.onRow(m.openDetails)),
		)
	}
	sortBy := func(step int) func() tea.Cmd {
		return act(func() {
			l.order.Column = (l.order.Column + step + len(l.Columns)) % len(l.Columns)
			l.sort()
		})
	}
	return slices.Concat(all, []binding{
		bind(">", "sort", "sort by the next column", sortBy(1)), bind("<", "", "sort by the column before", sortBy(-1)),
		bind("-", "", "reverse the order", act(func() {
			l.order.Descending = !l.order.Descending
			l.sort()
		})),
		bind("esc", "", "clear the filter or, without one, the marks", act(l.clear)),
		bind("ctrl+r", "", "read the list anew now", func() tea.Cmd { return l.refresh(m) }),
	}, scrolling(l.move, l.height))
}

func (l *list) clear() {
	if l.filter == "" {
		clear(l.marked)
	}
	l.setFilter("")
}

func (l *list) askFilter(m *model) tea.Cmd {
	before := l.filter
	l.setFilter("")
	return m.ask(&prompt{
		label:   "/",
		changed: l.setFilter,
		cancel:  func() { l.setFilter(before) },
		submit:  func(string) tea.Cmd { return nil },
	})
}

func (l *list) onRow(do func(*browse.Row) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if l.row() == nil {
			return nil
		}
		return do(l.row())
	}
}

func (l *list) onTargets(do func([]*browse.Row) tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if targets := l.targets(); len(targets) > 0 {
			return do(targets)
		}
		return nil
	}
}
