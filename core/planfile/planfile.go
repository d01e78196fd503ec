// Package planfile writes and reads plans as files. docs/plans.md describes the format.
package planfile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/planner"
	"oneplan/internal/textfile"
)

const (
	// Version is the newest format, and the one that is written.
	Version = 3
	// MaxSize is the most that a plan file may hold.
	MaxSize = 64 << 20
)

type file[P any] struct {
	Version int           `json:"format_version"`
	Digest  string        `json:"digest"`
	Plan    P             `json:"plan"`
	Request *plan.Request `json:"request,omitempty"`
}

// Encode gives a plan's file. The same plan always gives the same bytes.
func Encode(plan *plan.Plan) ([]byte, error) {
	version, body, err := Marshal(ordinary(plan))
	if err != nil {
		return nil, err
	}
	digest, err := digestOf(body)
	if err != nil {
		return nil, err
	}
	data, err := core.JSON(file[json.RawMessage]{version, digest, body, plan.Request})
	if err == nil && len(data) > MaxSize {
		err = fmt.Errorf("the plan's file would be larger than %d MB; split the spec", MaxSize>>20)
	}
	return data, err
}

// Marshal gives a plan's JSON, and the format of that. A plan of format 1 stays in it, so that it keeps its digest.
func Marshal(plan *plan.Plan) (version int, body []byte, err error) {
	if plan.Format1 != nil {
		return 1, plan.Format1, nil
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(plan)
	return Version, bytes.TrimSpace(encoded.Bytes()), err
}

// Unmarshal is the reverse of Marshal. It converts a plan of format 1. The plan's secrets are sealed.
func Unmarshal(version int, body []byte, digest string) (*plan.Plan, error) {
	var p *plan.Plan
	var err error
	if version == 1 {
		p, err = fromFormat1(body)
	} else {
		p = &plan.Plan{}
		err = decode(string(body), p, true)
	}
	p.StoredDigest = digest
	return p, err
}

// ordinary gives the plan as a file holds it. That it undoes a run is the history's to say.
func ordinary(plan *plan.Plan) *plan.Plan {
	if plan.Undoes == "" {
		return plan
	}
	plain := plan.Copy()
	plain.Undoes = ""
	return plain
}

// Digest gives the digest by which a plan is reviewed and known again: that of its file.
func Digest(plan *plan.Plan) (string, error) {
	if plan.StoredDigest != "" {
		return plan.StoredDigest, nil
	}
	_, encoded, err := Marshal(ordinary(plan))
	if err != nil {
		return "", err
	}
	return digestOf(encoded)
}

// digestOf detects damage, not forgery. It does not depend on blanks, escapes or the order of keys,
// so a file survives jq and editors.
func digestOf(encoded []byte) (string, error) {
	var plan map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &plan); err != nil {
		return "", err
	}
	for key, value := range plan {
		var err error
		if plan[key], err = canonicalList(value); err != nil {
			return "", err
		}
	}
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(plan)
	return "sha256:" + hex.EncodeToString(hash.Sum(nil)), err
}

// canonicalList is canonical for what may be a long list. It takes that item by item, because decoded JSON is ten
// times as large as its text.
func canonicalList(value json.RawMessage) (_ json.RawMessage, err error) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil || len(items) == 0 {
		return canonical(value)
	}
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = canonical(items[i])
	}
	list, failure := json.Marshal(items)
	return list, cmp.Or(err, failure)
}

// canonical gives the same text for all ways to write a value.
func canonical(value json.RawMessage) (json.RawMessage, error) {
	var tree any
	if err := json.Unmarshal(value, &tree); err != nil {
		return nil, err
	}
	return json.Marshal(tree)
}

// Decode reads a plan file of any format, or says why it cannot be trusted. The plan's secrets are sealed;
// what the file holds in clear and should not, by the built-in rules or by secretKeys, is masked.
func Decode(data []byte, secretKeys ...string) (plan *plan.Plan, digest string, err error) {
	if len(data) > MaxSize {
		return nil, "", fmt.Errorf("it is larger than %d MB, the most that a plan file may hold", MaxSize>>20)
	}
	text := textfile.Decode(data)
	// A newer format may have any keys, and any request.
	var outer struct {
		file[json.RawMessage]
		Request json.RawMessage `json:"request"`
	}
	if err := decode(text, &outer, false); err != nil {
		return nil, "", err
	}
	switch {
	case outer.Version > Version:
		return nil, "", fmt.Errorf("it has format %d, from a newer oneplan; this one reads up to %d", outer.Version,
			Version)
	case outer.Version < 1 || outer.Plan == nil:
		return nil, "", errors.New("it is not a plan file; plan --out writes those")
	}
	if digest, err := digestOf(outer.Plan); err != nil || digest != outer.Digest {
		return nil, "", errors.New("it does not match its digest, so it has been edited or damaged; plan again")
	}
	if err := decode(text, &outer.file, true); err != nil {
		return nil, "", err
	}
	plan, err = Unmarshal(outer.Version, outer.Plan, outer.Digest)
	if err != nil {
		return nil, "", err
	}
	if outer.Version > 1 {
		plan.Request = outer.file.Request
	}
	if err := planner.Validate(plan); err != nil {
		return nil, "", fmt.Errorf("it holds a plan that oneplan would not make: %w", err)
	}
	plan.MaskSecrets(secretKeys)
	return plan, outer.Digest, nil
}

func decode[T any](text string, into *T, strict bool) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	if strict {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(into)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it is cut short")
	case isSyntax && strings.Contains(err.Error(), "max depth"):
		return errors.New("it is nested too deep to be a plan file")
	case isSyntax:
		return fmt.Errorf("it is not a plan file: line %d is not JSON",
			1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"))
	case isWrongType:
		return fmt.Errorf("it is not a plan file: %.100s cannot be a JSON %.50s", cmp.Or(wrongType.Field, "the whole"),
			wrongType.Value)
	case err != nil:
		return fmt.Errorf("it is not a plan file: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	case strings.TrimSpace(text[decoder.InputOffset():]) != "":
		return errors.New("it has more text after the plan")
	}
	return nil
}
