package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
)

// Verdict is what policies say of a plan. The zero Verdict allows it.
type Verdict struct {
	// Findings name each policy that speaks. A blocker among them denies.
	Findings []core.Finding
	Needs    []history.Need
	During   []Restriction
	// approved holds the objects for which a policy of the server's asks for approvals. The zero Ref stands for all.
	approved map[core.Ref]bool
}

// Denial gives the first reason why the plan must not run, or nil.
func (v Verdict) Denial() error {
	for _, finding := range v.Findings {
		if finding.Severity == core.Blocker {
			text := fmt.Sprintf("%s: %s", finding.Object, finding.Message.AsClause())
			return DeniedError(strings.TrimPrefix(text, ": "))
		}
	}
	return nil
}

// DeniedError refuses a run that a policy denies.
type DeniedError string

func (e DeniedError) Error() string { return string(e) }

// AsksApprovalsFor reports whether the server's policies say who approves each of the changes.
func (v Verdict) AsksApprovalsFor(touched []*Touched) bool {
	isLeft := func(t *Touched) bool { return !v.approved[t.Ref] }
	return v.approved[core.Ref{}] || len(v.approved) > 0 && !slices.ContainsFunc(touched, isLeft)
}

// Add takes in the answers to some questions. The policies of a caller only add to what the server asks for.
func (v *Verdict) Add(policies []Policy, q *Questions, answers []Answer, areServers bool) {
	spoke := make([][]core.Ref, len(policies))
	questions := q.inOrder()
	for _, answer := range answers {
		about := questions[answer.Question].subjects()
		at := answer.Policy
		p := policies[at]
		for _, object := range about {
			if answer.IsUndecided {
				v.tell(p, object, core.Note, msgUndecided.With(p.Name))
			}
			switch {
			case answer.Failure != "":
				v.AddFailure(p, object, answer.Failure)
			case !answer.Applies:
			case p.Denies:
				v.tell(p, object, core.Blocker, msgDenies.With(p.Name, answer.Message))
			case p.Warns:
				v.tell(p, object, core.Warning, msgWarns.With(p.Name, answer.Message))
			}
		}
		if answer.Applies {
			spoke[at] = append(spoke[at], about...)
		}
		// The author could choose their approvers if a policy that only may apply stood in for the admin.
		if answer.Applies && !answer.IsUndecided && areServers && p.Approvals > 0 {
			v.noteApproved(about)
		}
	}
	for i, p := range policies {
		if spoke[i] != nil {
			v.addConditions(p, spoke[i])
		}
	}
}

func (v *Verdict) addConditions(p Policy, objects []core.Ref) {
	var names []string
	for _, object := range objects {
		names = append(names, cmp.Or(object.String(), "this plan"))
	}
	about := core.Some(names)
	if p.During != nil {
		v.During = append(v.During, Restriction{p.Name, *p.During})
		v.tell(p, core.Ref{}, core.Note, msgDuring.With(p.Name, p.During, about))
	}
	if p.Approvals == 0 {
		return
	}
	need := history.Need{Policy: p.Name, Approvals: p.Approvals, Approvers: cmp.Or(p.Approvers, history.Admins)}
	v.Needs = append(v.Needs, need)
	approvals := core.Count(need.Approvals, "approval")
	v.tell(p, core.Ref{}, core.Note, msgNeeds.With(p.Name, approvals, need.Approvers, about))
}

func (v *Verdict) noteApproved(objects []core.Ref) {
	if v.approved == nil {
		v.approved = map[core.Ref]bool{}
	}
	for _, object := range objects {
		v.approved[object] = true
	}
}

// AddFailure denies, because a policy could not be evaluated.
func (v *Verdict) AddFailure(p Policy, object core.Ref, cause string) {
	v.tell(p, object, core.Blocker, msgFails.With(p.Name, strings.TrimSuffix(cause, ".")))
}

// AddUnread denies, because some policies could not be read. origin may be zero.
func (v *Verdict) AddUnread(origin core.Origin, cause string) {
	v.tell(Policy{Origin: origin}, core.Ref{}, core.Blocker, msgUnread.With(strings.TrimSuffix(cause, ".")))
}

func (v *Verdict) tell(p Policy, object core.Ref, severity core.Severity, text *core.FindingText) {
	finding := text.About(object, severity)
	if !finding.Remedy.IsZero() {
		finding.Origin = p.Origin
	}
	v.Findings = append(v.Findings, finding)
}

// IsOwn reports whether a finding is one that a Verdict has. The limits of operators count as policies.
func IsOwn(finding core.Finding) bool {
	return slices.Contains([]core.Code{
		core.CodePolicy, core.CodePolicyFails, core.CodePolicyNeeds, core.CodeAdminOnly, core.CodeOperatorSecret,
	}, finding.Code)
}

var (
	msgDenies    = core.DefineFinding(core.CodePolicy, "policy.denies", "the policy %s denies it: %.1000s", "")
	msgWarns     = core.DefineFinding(core.CodePolicy, "policy.warns", "the policy %s warns: %.1000s", "")
	msgUndecided = core.DefineFinding(core.CodePolicy, "policy.undecided",
		"the policy %s applies, because a value that it asks about is secret or not known yet.", "")
	msgNeeds = core.DefineFinding(core.CodePolicyNeeds, "policy.needs",
		"the policy %s asks for %s by the group %s, for %s.", "")
	msgDuring = core.DefineFinding(core.CodePolicyNeeds, "policy.during",
		"the policy %s allows a run only %s, for %s.", "")
	msgFails = core.DefineFinding(core.CodePolicyFails, "policy.fails",
		"the policy %s cannot be evaluated, so it denies: %.500s.",
		"Have the policy corrected. A value that may be missing needs try().")
	msgUnread = core.DefineFinding(core.CodePolicyFails, "policy.unread",
		"the policies cannot be read, so they deny every change: %.500s.", "Have the policies corrected.")
)
