package web

import (
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"oneplan/web/templates"
)

// The limits on the forms that are kept.
const (
	mostKeptForms   = 100
	largestKeptForm = 64 << 10
	formsAreKeptFor = time.Hour
)

// keptForm is what had been typed into a form that could not be taken: the sign-in had ended, or oned was down.
type keptForm struct {
	id     string
	fields url.Values
	until  time.Time
}

// keptForms live in memory only, and hold no secret.
type keptForms struct {
	mu  sync.Mutex
	all []keptForm
}

// backToForm gives the page that the visitor was on. After a POST, that gets back what had been typed.
func (v *visit) backToForm() string {
	fields := maps.Clone(v.r.PostForm)
	maps.DeleteFunc(fields, func(name string, texts []string) bool {
		return v.mayBeSecret(name, texts) || slices.Contains([]string{"rows", "shown"}, name)
	})
	if len(fields) == 0 || len(fields.Encode()) > largestKeptForm {
		return v.cameFrom()
	}
	kept := keptForm{rand.Text(), fields, time.Now().Add(formsAreKeptFor)}
	forms := &v.server.forms
	forms.mu.Lock()
	defer forms.mu.Unlock()
	forms.all = append([]keptForm{kept}, forms.all[:min(len(forms.all), mostKeptForms-1)]...)
	return templates.WithQuery(v.cameFrom(), "typed", kept.id)
}

// mayBeSecret goes by the names that the pages give to the fields for secrets, and by the texts themselves.
func (v *visit) mayBeSecret(name string, texts []string) bool {
	key := name[strings.LastIndex(name, ".")+1:]
	if name == "value" {
		key = v.value("key")
	}
	text := strings.Join(texts, "\n")
	keys := v.site.SecretKeys
	return strings.HasPrefix(name, "secret") || name == "value" && v.value("hide") != "" ||
		keys.Holds(key, text) || len(keys.Find(text, nil)) > 0
}

// keptFields gives those of the form that the address names, or nil.
func (v *visit) keptFields() url.Values {
	forms := &v.server.forms
	forms.mu.Lock()
	defer forms.mu.Unlock()
	for _, kept := range forms.all {
		if kept.id == v.r.URL.Query().Get("typed") && time.Now().Before(kept.until) {
			return kept.fields
		}
	}
	return nil
}
