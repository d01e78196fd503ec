package app

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

// Outputs gives the values of a proposal's outputs as the cloud has them now.
func (s Session) Outputs(ctx context.Context, p *Proposal) (plan.OutputValues, error) {
	outputs, err := s.outputsOf(ctx, p.Storable())
	if err != nil {
		return nil, err
	}
	return s.resolve(ctx, outputs)
}

// outputsOf looks in the history for those of a plan that has come from there without its request.
func (s Session) outputsOf(ctx context.Context, p *plan.Plan) (_ plan.Outputs, err error) {
	request := p.Request
	if request == nil && p.Undoes == "" {
		request, err = s.store.Request(ctx, p.ID)
	}
	return cmp.Or(request, &plan.Request{}).Outputs, err
}

// resolve puts what the objects have in the place of each placeholder. An object that is missing has null.
func (s Session) resolve(ctx context.Context, outputs plan.Outputs) (plan.OutputValues, error) {
	if len(outputs.Objects) == 0 {
		return outputs.Values, nil
	}
	snapshot, err := s.newSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	find := func(cloud *core.Snapshot) (found []*kind.Listed, _ core.Needs) {
		reader := kind.NewReader(cloud)
		for _, wanted := range outputs.Objects {
			found = append(found, findOutputObject(reader, wanted))
		}
		return found, reader.Needs
	}
	objects, _, err := engine.Observe(ctx, s.Cloud, snapshot, find)
	values := plan.OutputValues{}
	for name, encoded := range outputs.Values {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		undecoded := decoder.Decode(&value)
		filled, unencoded := json.Marshal(fill(value, objects))
		values[name] = filled
		err = cmp.Or(err, undecoded, unencoded)
	}
	return values, err
}

// findOutputObject gives nil unless just one object fits. Without an owner, the caller's comes before any other's.
func findOutputObject(r *kind.Reader, wanted plan.OutputObject) *kind.Listed {
	def := kinds.Of(wanted.Kind)
	if def == nil || def.Numerous && !r.HasNamed(def.Kind, wanted.Name) || !def.Numerous && !r.HasAll(def.Kind) {
		return nil
	}
	named := core.Objects[core.Object]{Kind: def.Kind}.Called(r.Cloud, wanted.Name)
	where := func(fits func(core.Object) bool) []core.Object {
		return slices.DeleteFunc(slices.Clone(named), func(o core.Object) bool { return !core.Exists(o) || !fits(o) })
	}
	owner := cmp.Or(wanted.Owner, r.Site.Caller.Name)
	found := where(func(o core.Object) bool { return core.OwnerOf(o) == owner })
	switch {
	case wanted.ID != "":
		found = where(func(o core.Object) bool { return o.Identity().ID.String() == wanted.ID })
	case wanted.Owner == "" && len(found) == 0:
		found = where(func(core.Object) bool { return true })
	}
	if len(found) != 1 {
		return nil
	}
	return &kind.Listed{Def: def, Ref: r.Site.RefTo(def.Kind, found[0].Identity()), Object: found[0], Cloud: r.Cloud}
}

// fill gives a decoded JSON value without placeholders. One that stands alone keeps the type of what it stands for.
func fill(value any, objects []*kind.Listed) any {
	lookUp := func(placeholder string) any {
		at, key := plan.ReadPlaceholder(placeholder)
		if at >= len(objects) || objects[at] == nil {
			return nil
		}
		return objects[at].Output(key)
	}
	inText := func(text string) string {
		return plan.Placeholders.ReplaceAllStringFunc(text, func(placeholder string) string {
			return preview.OutputText(lookUp(placeholder))
		})
	}
	switch value := value.(type) {
	case string:
		if value != "" && plan.Placeholders.FindString(value) == value {
			return lookUp(value)
		}
		return inText(value)
	case []any:
		for i, item := range value {
			value[i] = fill(item, objects)
		}
	case map[string]any:
		filled := map[string]any{}
		for key, item := range value {
			filled[inText(key)] = fill(item, objects)
		}
		return filled
	}
	return value
}
