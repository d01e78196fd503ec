package histories

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/preview"
	"oneplan/internal/sealing"
	"oneplan/test/onetest"
)

// history is one drawn life of a corner of a cloud.
type drawnHistory struct {
	*onetest.Fixture
	*drawer
	t     *testing.T
	grace time.Duration
	// usesServer has every request go through a server, which seals with key.
	usesServer bool
	key        app.Key
	// defs are the few kinds that this history is mostly about.
	defs []*kind.Def
	// file is the history file of the user under test, and othersFile that of the colleague who edits from outside.
	file, othersFile string
	// madeBy gives the run during which each object has appeared.
	madeBy map[objectKey]core.RunID
	// shown holds the previews of each run.
	shown map[core.RunID]string
	// runs holds the credentials with which each run was begun.
	runs []pastRun
	// seen counts what has happened, so that a test can tell that it has tried something.
	seen map[string]int
}

type pastRun struct {
	id          core.RunID
	credentials string
}

func newHistory(t *testing.T, server onetest.Server, seed uint64, grace time.Duration) *drawnHistory {
	dir := t.TempDir()
	h := &drawnHistory{
		Fixture: onetest.NewFixture(t, server, onetest.NewPrefix()), t: t, grace: grace,
		file: filepath.Join(dir, "own.db"), othersFile: filepath.Join(dir, "others.db"),
		madeBy: map[objectKey]core.RunID{}, seen: map[string]int{}, shown: map[core.RunID]string{},
	}
	var err error
	if h.key, err = sealing.New(); err != nil {
		t.Fatal(err)
	}
	h.drawer = &drawer{Rand: rand.New(rand.NewPCG(seed, 0)), prefix: h.Prefix}
	names := kinds.All.Names()
	// Each kind leads a history in turn.
	h.defs = []*kind.Def{kinds.Of(names[seed%uint64(len(names))])}
	if h.chance(30) {
		h.defs[0] = kinds.All[slices.IndexFunc(kinds.All, func(def *kind.Def) bool { return def.Kind.RunsGuests() })]
	}
	for _, referred := range h.defs[0].Referred() {
		if def := kinds.Of(referred); def != nil && h.chance(50) {
			h.defs = append(h.defs, def)
		}
	}
	h.populate()
	return h
}

// populate makes by hand what the drawn objects can refer to.
func (h *drawnHistory) populate() {
	images := h.AddImageStore("images", false)
	base := h.AddImage("base", images, "TYPE=DATABLOCK", "SIZE=64")
	h.AddImage("other", images, "TYPE=DATABLOCK", "SIZE=64")
	h.AddTemplate("small", fmt.Sprintf("DISK=[IMAGE_ID=%d]", base))
	h.look()
}

// look reads the server, and gives what it held at the look before.
func (h *drawnHistory) look() (before stored) {
	now, err := readAtRest(h.Server)
	if err != nil {
		h.t.Fatal(err)
	}
	before, h.cloud = h.cloud, now
	return before
}

func (h *drawnHistory) live(moves int) {
	for range moves {
		switch n := h.IntN(100); {
		case h.t.Failed():
			return
		case n < 62:
			h.ask()
		case n < 80:
			h.editFromOutside(nil)
		case len(h.runs) == 0:
		case n < 92:
			h.undo(pick(h.drawer, h.runs[max(len(h.runs)-3, 0):]))
		default:
			h.destroy(pick(h.drawer, h.runs))
		}
	}
}

func (h *drawnHistory) drawRequest() request {
	r := request{way: pick(h.drawer, []way{bySpec, bySpec, bySpec, byCommand, byCommand, byEditForm, byCreationForm})}
	for len(r.wishes) == 0 || r.way == bySpec && len(r.wishes) < 3 && h.chance(45) {
		def := h.defs[0]
		if h.chance(35) {
			def = pick(h.drawer, h.defs)
		}
		r.wishes = append(r.wishes, h.wish(def))
	}
	return r
}

// propose draws requests until one gives a plan that can run. Planning must write nothing, which the next look shows.
func (h *drawnHistory) propose(p *process) (request, *app.Proposal) {
	const tries = 25
	for range tries {
		r := h.drawRequest()
		if proposal := h.plan(p, r); proposal != nil && !proposal.Plan.Blocked() && len(proposal.Plan.Changes) > 0 {
			return r, proposal
		}
		h.seen["refused"]++
	}
	return request{}, nil
}

// plan gives nil for a request that is refused before there is a plan.
func (h *drawnHistory) plan(p *process, r request) *app.Proposal {
	source, err := p.sourceOf(r)
	if err != nil {
		return nil
	}
	proposal, err := p.Propose(p.ctx, source, func(history.Event) {})
	if _, hasFaults := errors.AsType[app.SpecErrors](err); err != nil && !hasFaults {
		h.t.Fatalf("%s\ncannot be planned: %v", r, err)
	}
	return proposal
}

func (h *drawnHistory) ask() {
	credentials := h.Session
	if h.chance(20) {
		credentials = h.UserSession()
	}
	p := h.start(credentials, h.file)
	defer p.end()
	r, proposal := h.propose(p)
	if proposal == nil {
		return
	}
	h.t.Logf("%s asks:\n%s", strings.Split(credentials, ":")[0], r)
	before := h.cloud
	if h.chance(30) {
		p.cloud.fault = pick(h.drawer, []fault{killBefore, killBefore, killAfter, killAfter, loseCall, loseReply})
		p.cloud.spared = h.IntN(1 + h.IntN(int(proposal.Plan.Changes[len(proposal.Plan.Changes)-1].Last())))
	}
	run, isDone := h.apply(p, proposal)
	if run.id == "" {
		return
	}
	run.credentials = credentials
	h.runs = append(h.runs, run)
	if r.way == byCreationForm {
		h.requireOnlyCreations(proposal, r)
	}
	if !isDone && p.cloud.hasFired {
		isDone = h.recover(run, r)
	}
	if isDone && !h.t.Failed() {
		h.requireWishes(r, before)
		h.requireEmptySecondPlan(r, credentials)
		h.seen["applied "+string(r.way)]++
		h.seen["applied "+string(r.wishes[0].def.Kind)]++
	}
}

// apply runs a proposal, and holds what it does against its preview. It reports whether all was done.
func (h *drawnHistory) apply(p *process, proposal *app.Proposal) (_ pastRun, isDone bool) {
	shown := preview.Of(proposal.Plan).Text(preview.Unpainted)
	h.t.Log("\n" + shown)
	var id core.RunID
	confirmation := app.Confirmation{AllowDelete: true, Secrets: app.Answers{}}
	for _, question := range proposal.Questions().All {
		confirmation.Secrets[question.Key] = "a-password"
	}
	run, err := p.Apply(p.ctx, proposal, confirmation, app.Observer{Begun: func(begun core.RunID) { id = begun }})
	before := h.look()
	for _, fault := range unshown(before, h.cloud, shown) {
		h.t.Error(fault)
	}
	for key := range h.cloud {
		if before[key] == nil {
			h.madeBy[key] = id
		}
	}
	ending := fmt.Sprint(err)
	if run != nil {
		ending = preview.Conclusion(run, preview.Unpainted)
	}
	h.t.Log(ending)
	hasEnded := err == nil && (run.Succeeded() || run.Status == history.RunPartial)
	// A user who is no admin cannot read the ACL rules, and the preview says where that matters.
	// So it does where the scheduler has the last word. A resume does not say these things again.
	h.shown[id] += shown
	wasForetold := slices.ContainsFunc(foretellings, func(f foretelling) bool {
		return f.finding.MatchString(h.shown[id]) && f.failure.MatchString(ending)
	})
	switch {
	case p.cloud.hasFired:
		h.t.Log("the fault: ", p.cloud.fault)
		h.seen["fault"]++
	case !hasEnded && !wasForetold:
		h.t.Error("a clean plan has failed, and no fault was injected")
	}
	return pastRun{id: id}, hasEnded && run.Succeeded()
}

// foretelling is a finding by which a preview says that it cannot rule out a failure.
type foretelling struct{ finding, failure *regexp.Regexp }

var foretellings = []foretelling{
	{regexp.MustCompile(`warning unchecked: .* (ACL|VLAN) rule`), regexp.MustCompile(`uthoriz`)},
	{regexp.MustCompile(`unchecked: .* cannot see whether host`), regexp.MustCompile(`Not enough`)},
	{regexp.MustCompile(`no-host|scheduler-decides`), regexp.MustCompile(`The scheduler says`)},
}

// recover goes on after a fault, as a person might. It reports whether the request has been fulfilled.
func (h *drawnHistory) recover(run pastRun, r request) bool {
	isDisturbed := h.chance(45)
	if isDisturbed {
		h.editFromOutside(&r)
	}
	if h.chance(20) {
		h.destroy(run)
		return false
	}
	isDone := h.follow(run, app.Source{Resume: run.id}, "resume")
	if h.chance(50) && isDisturbed {
		h.destroy(run)
		return false
	}
	return isDone && !isDisturbed
}

func (h *drawnHistory) undo(run pastRun) {
	consents := app.Amendments{}.Consenting(core.CodeNeedsStop).Consenting(core.CodeNeedsStart)
	h.follow(run, app.Source{Undo: run.id, Amendments: consents}, "undo")
}

func (h *drawnHistory) destroy(run pastRun) {
	if !h.follow(run, app.Source{Destroy: []core.RunID{run.id}}, "destroy") {
		return
	}
	for _, o := range h.cloud.sorted() {
		if h.madeBy[o.objectKey] == run.id && o.pool != "acl" {
			h.t.Errorf("destroy has succeeded, and %s of its run is still there", o)
		}
	}
}

// follow resumes, undoes or destroys a run, which may delete nothing that others have made. It reports whether all was
// done.
func (h *drawnHistory) follow(run pastRun, source app.Source, what string) bool {
	p := h.start(run.credentials, h.file)
	defer p.end()
	h.t.Log(what, " of ", run.id)
	proposal, err := p.Propose(p.ctx, source, func(history.Event) {})
	_, isUndone := errors.AsType[*app.UndoneError](err)
	_, isDestroyed := errors.AsType[*app.DestroyedError](err)
	switch {
	case isUndone, isDestroyed, errors.Is(err, app.ErrNothingToResume), errors.Is(err, core.ErrForbidden):
		return false
	case err != nil:
		h.t.Fatal(err)
	case proposal.Plan.Blocked() || !proposal.NeedsRun:
		h.t.Log("\n" + preview.Of(proposal.Plan).Text(preview.Unpainted))
		return !proposal.Plan.Blocked() && !proposal.Plan.LeavesOut()
	}
	before := h.cloud
	_, isDone := h.apply(p, proposal)
	for _, o := range before.sorted() {
		if h.cloud[o.objectKey] == nil && what != "resume" && o.pool != "acl" && h.madeBy[o.objectKey] != run.id {
			h.t.Errorf("%s has deleted %s, which others had made", what, o)
		}
	}
	h.seen[what]++
	return isDone
}

// editFromOutside has a colleague change the cloud: with the same request, with one of their own, or with a bare call.
func (h *drawnHistory) editFromOutside(same *request) {
	defer h.look()
	if same == nil && h.chance(40) {
		h.callByHand()
		return
	}
	p := h.start(h.Session, h.othersFile)
	defer p.end()
	var r request
	var proposal *app.Proposal
	if same != nil && h.chance(70) {
		r = *same
		proposal = h.plan(p, r)
	} else {
		r, proposal = h.propose(p)
	}
	if proposal != nil {
		_, err := p.Apply(p.ctx, proposal, app.Confirmation{AllowDelete: true}, app.Observer{})
		h.t.Logf("a colleague asks (%v):\n%s", cmp.Or(err, errors.New("done")), r)
		h.seen["outside"]++
	}
}

func (h *drawnHistory) callByHand() {
	def := pick(h.drawer, h.defs)
	pool := poolOf(string(def.Kind))
	found := h.cloud.called(pool, pick(h.drawer, h.names()))
	if len(found) == 0 {
		return
	}
	const merge = 1
	call := pick(h.drawer, [][]any{
		{"rename", pick(h.drawer, h.names())}, {"update", "KEY_A=theirs", merge}, {"delete"},
		{"chmod", 1, 1, 0, 1, 1, 0, 1, 0, 0}, {"chown", h.User, -1},
		{"snapshotdelete", 0}, {"snapshotcreate", "theirs"}, {"detachnic", 0},
	})
	// The server refuses what does not suit the object.
	_, err := h.Call(fmt.Sprint("one.", pool, ".", call[0]), append([]any{found[0].id}, call[1:]...)...)
	h.t.Log("by hand: ", found[0], call, err)
}

func (h *drawnHistory) requireOnlyCreations(proposal *app.Proposal, r request) {
	for _, e := range entriesOf(preview.Of(proposal.Plan).Text(preview.Unpainted)) {
		if e.pool == poolOf(string(r.wishes[0].def.Kind)) && e.sign != "+" {
			h.t.Errorf("a form that creates has changed%s", e.heading)
		}
	}
}

// requireWishes looks for each value in the object that was meant. before is the server before the request.
func (h *drawnHistory) requireWishes(r request, before stored) {
	for _, w := range r.wishes {
		pool := poolOf(string(w.def.Kind))
		meant := h.cloud.called(pool, w.name)
		// A command and a form begin at an object, and stay with it.
		// One for a name that its user cannot see makes a new object.
		began := before.called(pool, cmp.Or(w.oldName, w.name))
		hasCreated := slices.ContainsFunc(meant, func(o *object) bool { return before[o.objectKey] == nil })
		if r.way != bySpec && r.way != byCreationForm && len(began) == 1 && !hasCreated {
			meant = slices.DeleteFunc(meant, func(o *object) bool { return o.id != began[0].id })
		}
		switch {
		case w.def.HasNoName, w.def.Kind.IsSingle():
		case w.value("delete") == "true":
			if len(meant) > 0 && len(meant) >= len(before.called(pool, w.name)) && len(r.wishes) == 1 {
				h.t.Errorf("%s is still there", meant[0])
			}
		case len(meant) == 0:
			h.t.Errorf("the %s that was meant is not called %s", w.def.Kind, w.name)
		default:
			h.requireValues(w, meant)
		}
	}
}

// requireValues passes if one of the objects has all the values: names can repeat.
func (h *drawnHistory) requireValues(w wish, among []*object) {
	var faults []string
	for _, o := range among {
		faults = nil
		for _, a := range w.assignments {
			if fault := lacks(o, a.attribute, a.value); fault != "" {
				faults = append(faults, fault)
			}
		}
		if faults == nil {
			return
		}
	}
	h.t.Error(strings.Join(faults, "\n"))
}

func (h *drawnHistory) requireEmptySecondPlan(r request, credentials string) {
	// A form has been emptied. A command cannot be given again for what it has renamed or deleted, and a second one
	// with a password is a reset.
	happensOnce := func(a assignment) bool {
		return a.attribute == "name" || a.attribute == "password" || strings.HasSuffix(a.attribute, "delete")
	}
	first := r.wishes[0]
	if r.way != bySpec && (r.way != byCommand || first.oldName != "" ||
		slices.ContainsFunc(first.assignments, happensOnce)) {
		return
	}
	p := h.start(credentials, h.file)
	defer p.end()
	// A user may have given the object away, and an admin may have given it to one who has another of its name.
	proposal := h.plan(p, r)
	if proposal == nil {
		return
	}
	second := proposal.Plan
	if len(second.Changes) > 0 || second.Blocked() && credentials == h.Session {
		h.t.Errorf("the second plan is not empty:\n%s", preview.Of(second).Text(preview.Unpainted))
	}
}
