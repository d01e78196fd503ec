package history

import (
	"slices"
	"strings"

	"oneplan/core"
)

// Admins is the name of the group whose members are admins.
const Admins = "oneadmin"

// Need is a number of approvals by the members of a group.
type Need struct {
	// Policy asks for them. It is empty for the approval that a server asks of every plan.
	Policy    string `json:"policy,omitzero"`
	Approvals int    `json:"approvals"`
	Approvers string `json:"approvers"`
}

// AdminApproval is what a plan needs that is reviewed without a policy.
var AdminApproval = Need{Approvals: 1, Approvers: Admins}

func (n Need) String() string {
	text := core.Count(n.Approvals, "approval") + " by the group " + n.Approvers
	if n.Policy != "" {
		text += ", for the policy " + n.Policy
	}
	return text
}

// AllNeeds gives what the plan must have before it counts as approved.
func (f *SavedPlan) AllNeeds() []Need {
	if len(f.Needs) == 0 {
		return []Need{AdminApproval}
	}
	return f.Needs
}

// Lacking gives the approvals that are still needed. Each person has at most one.
func (f *SavedPlan) Lacking() (lacking []Need) {
	for _, need := range f.AllNeeds() {
		for _, review := range f.Reviews {
			counts := review.Decision == Approved && review.Digest == f.Digest && !f.IsContributor(review.By.ID)
			if counts && slices.Contains(review.Groups, need.Approvers) {
				need.Approvals--
			}
		}
		if need.Approvals > 0 {
			lacking = append(lacking, need)
		}
	}
	return lacking
}

// IsApproved reports whether the plan has all the approvals that it needs.
func (f *SavedPlan) IsApproved() bool { return len(f.Lacking()) == 0 }

// NeedsText lists needs in a sentence.
func NeedsText(needs []Need) string {
	texts := make([]string, len(needs))
	for i, need := range needs {
		texts[i] = need.String()
	}
	return strings.Join(texts, "; and ")
}

// NeedsMoreThanAnAdmin reports whether a policy asks for approvals, so that no single admin decides.
func (f *SavedPlan) NeedsMoreThanAnAdmin() bool {
	return slices.ContainsFunc(f.Needs, func(need Need) bool { return need.Policy != "" })
}

// MergeNeeds gives the needs of both lists, each once.
func MergeNeeds(first, second []Need) []Need {
	all := slices.Clone(first)
	for _, need := range second {
		if !slices.Contains(all, need) {
			all = append(all, need)
		}
	}
	return all
}

// IsContributor reports whether a user is among the Contributors.
func (f *SavedPlan) IsContributor(user core.ID) bool { return slices.Contains(f.Contributors, user) }

// Makers gives all whose approval does not count: the author, whoever has submitted the plan, and the Contributors.
func (f *SavedPlan) Makers() []core.ID {
	makers := append(slices.Clone(f.Contributors), f.Author.ID)
	for _, review := range f.Reviews {
		if review.Decision == Submitted {
			makers = append(makers, review.By.ID)
		}
	}
	return core.Distinct(makers)
}
