// Package policy decides what a cloud's own rules say of a plan. It prepares the questions and sums up the answers;
// package spec reads and evaluates the expressions.
package policy

import (
	"encoding/json"
	"slices"

	"oneplan/core"
)

// File is one file of policies.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Policy is a policy block without its expressions.
type Policy struct {
	Name   string
	Origin core.Origin
	// Kind is empty for a policy that is asked once about the whole plan.
	Kind core.Kind
	// Denies and Warns say which message it has, if any.
	Denies, Warns bool
	// Approvals is how many members of the group Approvers must approve.
	Approvals int
	Approvers string
	During    *Period
	// Reads are the paths at which its expressions look, such as before, tags, ENV.
	Reads []Path
}

// Path leads to a value among those that a policy is asked with.
type Path struct {
	Steps []string
	// OnlyNull says that the expression asks only whether that value is null.
	OnlyNull bool
}

// The values that a policy is asked with.
const (
	Before = "before"
	After  = "after"
	Change = "change"
	Plan   = "plan"
)

// ChangeKeys and PlanKeys are the attributes of those two values.
var (
	ChangeKeys = []string{"action", "name", "interrupts", "loses_data"}
	PlanKeys   = []string{"author", "groups", "interrupted", "deleted"}
)

// The values of change.action. ActionNone is for an object that is asked about as it is.
const (
	ActionAdd    = "add"
	ActionChange = "change"
	ActionDelete = "delete"
	ActionNone   = "none"
)

// Actions lists them.
var Actions = []string{ActionAdd, ActionChange, ActionDelete, ActionNone}

// Undecided starts a text that stands for one which is secret or not known yet. A policy whose condition depends on it
// applies.
const Undecided = "\x00"

// Question asks some policies, by their places among those of their files. Values is a JSON object.
type Question struct {
	Policies []int
	Values   json.RawMessage
}

// NoQuestions is for a caller who only wants policies read.
func NoQuestions() []Question { return nil }

// Answer has a Failure if the policy could not be evaluated. Message is its deny or its warn.
type Answer struct {
	// Question and Policy are the places of those.
	Question, Policy int
	Applies          bool
	// IsUndecided says that it applies only because its condition depends on such a text.
	IsUndecided      bool
	Message, Failure string
}

// Reply is what the reader of policy files gives. With Faults, it has nothing else.
type Reply struct {
	Policies []Policy
	// Answers are those of the policies that apply or fail, in the order of the questions.
	Answers []Answer
	Faults  []core.Finding
}

// AnyReads reports whether one of the policies can look at an attribute of a value.
func AnyReads(policies []Policy, name, attribute string) bool {
	reaches := func(path Path) bool {
		return path.Steps[0] == name && (len(path.Steps) == 1 && !path.OnlyNull ||
			len(path.Steps) > 1 && path.Steps[1] == attribute)
	}
	return slices.ContainsFunc(policies, func(p Policy) bool { return slices.ContainsFunc(p.Reads, reaches) })
}
