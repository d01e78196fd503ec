package spec

import (
	"fmt"
	"maps"
	"slices"

	"oneplan/core"
)

// The attributes of a vm block that say how a change is made. In a Draft they are fields like any other.
const (
	KeyAllowStopping core.Key = "allow_stopping_for_update"
	KeyAllowStarting core.Key = "allow_starting_for_update"
	KeyRestart       core.Key = "restart_on_change"
	KeyShutdown      core.Key = "shutdown"
	KeyShutdownGrace core.Key = "shutdown_grace"
	KeyTimeout       core.Key = "timeout"
)

// SectionWaitFor is a vm block's wait_for. It has KeyReady, KeyDelay and KeyTimeout.
const SectionWaitFor core.Section = "wait_for"

// The keys that only wait_for has.
const (
	KeyReady core.Key = "ready"
	KeyDelay core.Key = "delay"
)

// The keys of the sets labels and ssh_keys. Their values list items: labels between commas, SSH keys on lines.
const (
	KeyAdd    core.Key = "add"
	KeyRemove core.Key = "remove"
)

// The keys of the object RolloutRef.
const (
	KeyCanary      core.Key = "canary"
	KeyBatch       core.Key = "batch"
	KeyPause       core.Key = "pause"
	KeyMaxFailures core.Key = "max_failures"
)

// RolloutRef stands for the plan's rollout in a Draft, and RolloutKeys are its fields.
var (
	RolloutRef  = core.Ref{Kind: core.KindRollout, ID: core.NoID}
	RolloutKeys = []core.Key{KeyCanary, KeyBatch, KeyPause, KeyMaxFailures}
)

// Consents gives the attribute that lifts each blocker which asks for consent.
var Consents = map[core.Code]core.Key{core.CodeNeedsStop: KeyAllowStopping, core.CodeNeedsStart: KeyAllowStarting}

// DraftName stands for the file in the origins of a draft's intents.
const DraftName = "staged"

// Setting is one attribute of a spec. Its Value is as a person types it, such as "4GB"; an absent one is null.
type Setting struct {
	Object core.Ref
	Field  core.Field
	Value  core.Value
}

// Draft is a spec that is put together from forms. It becomes intents by way of HCL, so a form can
// say nothing that a file cannot. The zero Draft is empty and usable.
type Draft struct {
	order    []string
	settings map[string][]Setting
	count    int
}

func indexOf(settings []Setting, field core.Field) int {
	return slices.IndexFunc(settings, func(s Setting) bool {
		return s.Field.Section == field.Section && s.Field.Key == field.Key && slices.Equal(s.Field.Of, field.Of)
	})
}

// Put adds a setting, or replaces the one for its field.
func (d *Draft) Put(setting Setting) {
	key := setting.Object.Key()
	if d.settings == nil {
		d.settings = map[string][]Setting{}
	}
	if _, known := d.settings[key]; !known {
		d.order = append(d.order, key)
	}
	d.replace(key, append(without(d.settings[key], setting.Field), setting))
}

// IsChange tells a value that is wanted from a consent, or a way to shut down.
func (s Setting) IsChange() bool {
	return s.Field.Section != SectionWaitFor && !slices.ContainsFunc([]core.Key{KeyAllowStopping, KeyAllowStarting, KeyRestart, KeyShutdown, KeyShutdownGrace, KeyTimeout}, s.Field.Is)
}

// without gives a new slice, because clones share the old one.
func without(settings []Setting, field core.Field) []Setting {
	if at := indexOf(settings, field); at >= 0 {
		return slices.Concat(settings[:at], settings[at+1:])
	}
	return slices.Clip(settings)
}

func (d *Draft) replace(key string, settings []Setting) {
	for sign, counted := range map[int][]Setting{-1: d.settings[key], 1: settings} {
		for _, setting := range counted {
			if setting.IsChange() {
				d.count += sign
			}
		}
	}
	d.settings[key] = settings
}

// Drop takes a setting out, if it is there. A change takes the object's consents with it, and a state its way
// to shut down: those were given for what was staged then.
func (d *Draft) Drop(object core.Ref, field core.Field) {
	settings := d.Of(object)
	at := indexOf(settings, field)
	if at < 0 {
		return
	}
	rest := without(settings, field)
	if settings[at].IsChange() {
		keepsState := indexOf(rest, core.Field{Key: core.KeyState}) >= 0
		rest = slices.DeleteFunc(rest, func(s Setting) bool { return !s.IsChange() && (!keepsState || !s.Field.Is(KeyShutdown)) })
	}
	d.replace(object.Key(), rest)
}

// Get gives the value that is set for a field.
func (d *Draft) Get(object core.Ref, field core.Field) (core.Value, bool) {
	settings := d.Of(object)
	if at := indexOf(settings, field); at >= 0 {
		return settings[at].Value, true
	}
	return core.Value{}, false
}

// Of gives an object's settings, which must not be changed.
func (d *Draft) Of(object core.Ref) []Setting { return d.settings[object.Key()] }

// All gives every setting, object by object.
func (d *Draft) All() []Setting {
	all := make([]Setting, 0, d.count)
	for _, key := range d.order {
		all = append(all, d.settings[key]...)
	}
	return all
}

// Len counts the changes.
func (d *Draft) Len() int { return d.count }

// Clone gives a draft that later changes to this one do not reach.
func (d *Draft) Clone() *Draft {
	return &Draft{slices.Clone(d.order), maps.Clone(d.settings), d.count}
}

// Intents reads the draft as a spec. getenv is for secrets that are known only by their variable.
func (d *Draft) Intents(getenv func(string) string) (core.Intents, []core.Finding) {
	size := 0
	for _, setting := range d.All() {
		size += len(setting.Value.Reveal())
		// HCL would compose the text without a word.
		if text := setting.Value.Reveal(); setting.Value.IsWhollySecret() && core.Composed(text) != text {
			return core.Intents{}, []core.Finding{{
				Code: core.CodeInvalidSpec, Severity: core.Blocker, Remedy: "Use a key that ends in _BASE64.",
				Message: fmt.Sprintf("%s is a secret that %s.", setting.Field, core.NotExact(text)),
			}}
		}
	}
	if size > MaxFileSize {
		message := fmt.Sprintf("the staged values are more than %d MB.", MaxFileSize>>20)
		return core.Intents{}, []core.Finding{{Code: core.CodeInvalidSpec, Severity: core.Blocker, Message: message, Remedy: "Stage them for fewer objects at a time."}}
	}
	return Load([]File{{Name: DraftName, Data: d.write(true)}}, Access{Getenv: getenv})
}

// HCL gives the draft as a spec file, in which each secret is read from a variable.
func (d *Draft) HCL() []byte { return d.write(false) }

// Check gives what is wrong with a setting, if anything is.
func Check(setting Setting) []core.Finding {
	var alone Draft
	alone.Put(setting)
	_, findings := alone.Intents(func(string) string { return "unread" })
	return findings
}
