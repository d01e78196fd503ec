package app

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/spec"
)

// Question asks for a secret that is not stored, or for the value of a spec's variable.
type Question struct {
	// Key tells it from the others. Text is for people, and may hold any character.
	Key  string `json:"key,omitzero"`
	Text string `json:"text,omitzero"`
	// Env is the environment variable that the secret came from, if it did.
	Env string `json:"env,omitzero"`
	// Repeats says that, left without an answer, it has that of an earlier question for the same key of another object.
	Repeats bool `json:"repeats,omitzero"`
	// Likeness is the same for the secrets that are probably one.
	Likeness string `json:"likeness,omitzero"`
	// Variable is the one that it asks about, or nil.
	Variable *spec.Variable `json:"-"`
}

// VariableQuestion asks for a variable's value. Until it is put, its answer is the default.
func VariableQuestion(variable spec.Variable) Question {
	key := "var." + variable.Name
	return Question{Key: key, Text: variable.Name, Likeness: key, Variable: &variable}
}

// EnvQuestion asks for what env() is to give.
func EnvQuestion(name string) Question {
	return Question{Key: "$" + name, Text: name, Env: name, Likeness: "$" + name}
}

func questionFor(secret engine.MissingSecret) Question {
	question := Question{Key: secret.Key(), Text: secret.Question(), Env: secret.Env, Likeness: secret.Name()}
	if secret.Env != "" {
		question.Likeness = question.Key
	}
	return question
}

// Questions lists each secret once, however many objects get it. The zero Questions are empty.
type Questions struct {
	All []Question `json:"all"`
	has map[string]bool
	// first gives the key of the first question of each likeness.
	first map[string]string
}

func (q *Questions) add(question Question) {
	if q.has == nil {
		q.has = map[string]bool{}
		q.first = map[string]string{}
	}
	if q.has[question.Key] {
		return
	}
	q.has[question.Key] = true
	_, question.Repeats = q.first[question.Likeness]
	if !question.Repeats {
		q.first[question.Likeness] = question.Key
	}
	q.All = append(q.All, question)
}

// Answers holds secrets by the keys of their questions.
type Answers map[string]string

func (a Answers) to(question Question, among *Questions) string {
	if _, wasPut := a[question.Key]; !wasPut && question.Variable != nil {
		return question.Variable.Default
	}
	return cmp.Or(a[question.Key], a[among.first[question.Likeness]])
}

func (a Answers) lackAny(asked *Questions) bool {
	return slices.ContainsFunc(asked.All, func(question Question) bool {
		_, wasPut := a[question.Key]
		if question.Variable != nil && question.Variable.HasDefault {
			return !wasPut
		}
		return a.to(question, asked) == ""
	})
}

// TakeFromEnvironment answers the questions whose variables are set, and gives those that have no answer yet.
func (a Answers) TakeFromEnvironment(questions Questions, getenv func(string) string) (left []Question) {
	for _, question := range questions.All {
		if question.Env != "" && a[question.Key] == "" {
			a[question.Key] = getenv(question.Env)
		}
		if a[question.Key] == "" {
			left = append(left, question)
		}
	}
	return left
}

// MissingSecrets holds planning up until its questions have been answered, in Source.Secrets.
type MissingSecrets struct{ Questions }

func (m *MissingSecrets) Error() string { return "it needs " + core.Count(len(m.All), "answer") }
