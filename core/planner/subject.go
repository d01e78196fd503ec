package planner

import (
	"fmt"
	"iter"
	"strings"

	"oneplan/core"
)

// subject is the object that findings and steps are being gathered for.
type subject struct {
	*planner
	ref    core.Ref
	origin core.Origin
	steps  []core.Step
	// masker is set by readsTextsOf.
	masker *core.Masker
}

func (p *planner) about(kind core.Kind, named core.Named, origin core.Origin) *subject {
	return &subject{planner: p, ref: p.refTo(kind, named), origin: origin}
}

func (p *planner) refTo(kind core.Kind, named core.Named) core.Ref {
	return core.Ref{Zone: p.site.Zone, Kind: kind, ID: named.ID, Name: named.Name}
}

func unresolved(name string) core.Named { return core.Named{ID: core.NoID, Name: name} }

// standIn gives an object's identity. One that the plan creates has an id below core.NoID, which is only for the planner's own tables.
func standIn(ref core.Ref) core.Named {
	return core.Named{ID: ref.ID - core.ID(ref.CreatedBy), Name: ref.Name}
}

func (s *subject) isLeftOut() bool { return s.cloud.LeftOut.Has(s.ref) }

// isNew reports whether the steps so far create the subject.
func (s *subject) isNew() bool { return len(s.steps) > 0 && s.steps[0].Op == core.OpCreate }

// subjectsOf gives each object that is named and not left out, with its blocks.
func subjectsOf[T subjectIntent](p *planner, kind core.Kind, intents []T) iter.Seq2[*subject, []T] {
	return func(yield func(*subject, []T) bool) {
		for name, blocks := range grouped(intents, func(intent T) (string, bool) { return intent.Subject().Name, true }) {
			if s := p.about(kind, unresolved(name), blocks[0].Subject().Origin); !s.isLeftOut() && !yield(s, blocks) {
				return
			}
		}
	}
}

// findSubject is byName for the subject itself.
func findSubject[T core.Identified](s *subject, pool *core.Pool[T]) (T, core.ReadStatus) {
	stored, readStatus := byName(s, pool, s.ref.Kind, s.ref.Name, s.origin)
	if readStatus == core.Seen {
		s.ref.ID = stored.Identity().ID
	}
	return stored, readStatus
}

// checkName is for any new object but a host.
func (s *subject) checkName() {
	const forbidden, longest = `&|:\";/'#{}$<>`, 128
	name, blanks := s.ref.Name, "outer blanks"
	hasBlanks := name != core.AsStored(name)
	if s.ref.Kind == core.KindUser || s.ref.Kind == core.KindGroup && s.site.Version.AtLeast(core.Version{7, 2, 0}) {
		blanks, hasBlanks = "blanks", strings.Contains(name, " ")
	}
	if len(name) > longest || strings.ContainsAny(name, forbidden+"\t\n\r") || unstorable(name) != "" || hasBlanks {
		s.block(s.origin, problemf(core.CodeInvalidValue, "the server does not allow this name.").
			fix("Use at most %d bytes, no %s, no emoji and none of %s", longest, blanks, forbidden))
	}
}

func wordEdit[T ~string](key core.Key, before, after T) core.Edit {
	return core.Edit{Field: core.Field{Key: key}, Before: core.Optional(string(before)), After: core.Optional(string(after))}
}

// refEdit sets a field that names another object.
func refEdit(key core.Key, before string, after core.Ref) core.Edit {
	edit := wordEdit(key, before, after.Name)
	edit.Names = &after
	return edit
}

// problem is a finding that has no object or severity yet.
type problem struct {
	code            core.Code
	message, remedy string
}

func problemf(code core.Code, format string, args ...any) *problem {
	return &problem{code: code, message: fmt.Sprintf(format, args...)}
}

func (p *problem) fix(format string, args ...any) *problem {
	p.remedy = fmt.Sprintf(format, args...)
	return p
}

func (s *subject) block(origin core.Origin, p *problem) { s.report(core.Blocker, origin, p) }
func (s *subject) warn(origin core.Origin, p *problem)  { s.report(core.Warning, origin, p) }
func (s *subject) note(p *problem)                      { s.report(core.Note, s.origin, p) }

func (s *subject) report(severity core.Severity, origin core.Origin, p *problem) {
	if origin == (core.Origin{}) {
		origin = s.origin
	}
	if severity == core.Blocker {
		s.blocked[s.ref.Key()] = true
	}
	s.plan.Findings = append(s.plan.Findings, core.Finding{
		Code: p.code, Severity: severity, Object: s.ref, Origin: origin, Message: p.message, Remedy: p.remedy,
	})
}

// store adds a step that changes only the server's database, unless it has nothing to set.
func (s *subject) store(op core.Op, edits ...core.Edit) {
	if len(edits) > 0 {
		s.steps = append(s.steps, core.Step{Op: op, Sets: edits, When: core.OnSuccess, Await: core.AwaitStored, Timeout: storeTimeout})
	}
}

// create starts the steps of an object that does not exist.
func (s *subject) create(edits ...core.Edit) {
	s.checkNameIsFree()
	s.store(core.OpCreate, append([]core.Edit{{Field: core.Field{Key: core.KeyName}, After: core.Plain(s.ref.Name)}}, edits...)...)
}

// commit numbers the steps and adds them to the plan, after the changes of all that they refer to.
// It gives the last one, or 0 if there is none.
func (s *subject) commit(detail string, after []core.StepID) core.StepID {
	if len(s.steps) == 0 {
		return 0
	}
	if s.isNew() {
		s.ref.CreatedBy = s.lastStep + 1
		s.made[label{s.ref.Kind, s.ref.Name}] = s.ref
	}
	for i, step := range s.steps {
		s.lastStep++
		s.steps[i].ID = s.lastStep
		step.Resolved(func(ref core.Ref) core.Ref {
			after = append(after, s.lastOf[ref.Key()])
			return ref
		})
	}
	s.steps[0].After, s.lastOf[s.ref.Key()] = distinct(after), s.lastStep
	s.plan.Changes = append(s.plan.Changes, core.Change{Object: s.ref, Detail: detail, Steps: s.steps})
	return s.lastStep
}
