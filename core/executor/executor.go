// Package executor lets operators, who are no admins in OpenNebula, plan and apply with the rights of one user who is.
// It has the two clouds that they get, and the limits on their plans. Package app asks for their approvals.
package executor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/masking"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Cloud is one zone, as one user sees it.
type Cloud interface {
	engine.Cloud
	// Load gives what the monitoring has kept of an object.
	Load(ctx context.Context, ref core.Ref) (core.Load, error)
	// AddToken lets the caller sign in with a token until a time, in the same groups. The server may end it sooner.
	AddToken(ctx context.Context, token value.Value, until time.Time) error
	// RevokeToken ends one token of the caller's.
	RevokeToken(ctx context.Context, token value.Value) error
}

// Full is the cloud of an operator's approved run. It reads and writes as the executor. Its caller and its tokens are
// the operator's.
type Full struct {
	Cloud
	operator Cloud
	site     core.Site
}

// Lend gives an operator the rights of the executor.
func Lend(ctx context.Context, executor, operator Cloud) (*Full, error) {
	site, err := operator.Site(ctx)
	if err != nil {
		return nil, err
	}
	own, err := executor.Site(ctx)
	if err == nil && !own.Caller.IsAdmin() {
		err = errors.New("it is no admin")
	}
	if err != nil {
		return nil, Unusable(err)
	}
	own.Caller.SecondFactor = value.Value{}
	own.Caller.Expires = time.Time{}
	own.Executor = new(own.Caller)
	own.Caller = site.Caller
	return &Full{executor, operator, own}, nil
}

// Unusable is the error for an executor that cannot sign in. It must not count as the operator's own failure to do so.
func Unusable(cause error) error {
	return fmt.Errorf("%w: the server's executor cannot be used: %s", core.ErrUnavailable, cause.Error())
}

// IsForAdmin reports whether the rights are lent to an admin, who applies an operator's plan.
func (f *Full) IsForAdmin() bool { return f.site.Caller.IsAdmin() }

// Site implements Cloud.
func (f *Full) Site(context.Context) (core.Site, error) { return f.site, nil }

// AddToken implements Cloud.
func (f *Full) AddToken(ctx context.Context, token value.Value, until time.Time) error {
	return f.operator.AddToken(ctx, token, until)
}

// RevokeToken implements Cloud.
func (f *Full) RevokeToken(ctx context.Context, token value.Value) error {
	return f.operator.RevokeToken(ctx, token)
}

// View is the cloud in which an operator browses and plans. It writes nothing, and what it reads holds no secret, so
// that no filter, comparison or copy can tell one.
type View struct {
	*Full
	written func() (core.SecretFields, error)
}

// NewView takes the function that tells where runs have written secrets.
func NewView(full *Full, written func() (core.SecretFields, error)) *View {
	return &View{full, written}
}

// Site implements Cloud.
func (v *View) Site(context.Context) (core.Site, error) {
	site := v.site
	site.IsMasked = true
	return site, nil
}

// Write implements Cloud.
func (*View) Write(context.Context, core.Ref, plan.Step) (core.ID, error) {
	return core.NoID, fmt.Errorf("%w: an operator writes only in an approved run", core.ErrForbidden)
}

// newSnapshot knows where the secrets are, and has read nothing.
func (v *View) newSnapshot() (*core.Snapshot, error) {
	cloud := core.NewSnapshot(v.site)
	return cloud, cloud.TrackSecrets(v.written)
}

func maskedCopies(cloud *core.Snapshot, of core.Kind, objects []core.Object) (masked []core.Object) {
	for _, object := range objects {
		masked = append(masked, masking.Copy(cloud, of, object))
	}
	return masked
}

// readMasked masks what a read gives.
func (v *View) readMasked(of core.Kind, read func() ([]core.Object, error)) ([]core.Object, error) {
	cloud, err := v.newSnapshot()
	if err != nil {
		return nil, err
	}
	objects, err := read()
	if err != nil {
		return nil, err
	}
	if cloud, err = cloud.WithNewSecrets(); err != nil {
		return nil, err
	}
	return maskedCopies(cloud, of, objects), nil
}

// Read implements Cloud.
func (v *View) Read(ctx context.Context, ref core.Ref, fields ...core.Field) (core.Object, error) {
	objects, err := v.readMasked(ref.Kind, func() ([]core.Object, error) {
		object, err := v.Full.Read(ctx, ref, fields...)
		return []core.Object{object}, err
	})
	if err != nil {
		return nil, err
	}
	return objects[0], nil
}

// ReadMany implements Cloud.
func (v *View) ReadMany(ctx context.Context, of core.Kind, ids []core.ID) ([]core.Object, error) {
	return v.readMasked(of, func() ([]core.Object, error) { return v.Full.ReadMany(ctx, of, ids) })
}

// List implements Cloud.
func (v *View) List(ctx context.Context, of core.Kind, page func([]core.Object)) error {
	cloud, err := v.newSnapshot()
	if err != nil {
		return err
	}
	return cloud.EachPage(ctx, v.Full, of, func(later *core.Snapshot, objects []core.Object) {
		page(maskedCopies(later, of, objects))
	})
}

// Observe implements Cloud.
func (v *View) Observe(ctx context.Context, needs core.Needs, into *core.Snapshot) error {
	if into.WrittenSecrets == nil {
		if err := into.TrackSecrets(v.written); err != nil {
			return err
		}
	}
	isMasked := map[core.Identified]bool{}
	eachObject(into, func(_ *core.Snapshot, _ core.Kind, object core.Identified) { isMasked[object] = true })
	needs.Searches = withoutTags(needs.Searches)
	err := v.Full.Observe(ctx, needs, into)
	eachObject(into, func(zone *core.Snapshot, of core.Kind, object core.Identified) {
		zone.Site.IsMasked = true
		if !isMasked[object] {
			zone.Filling(of).Put(masking.Copy(zone, of, object))
		}
	})
	for lookup := range into.Lookups {
		if !isPublicKey(lookup.Key) {
			into.Lookups[lookup] = value.Sealed()
		}
	}
	return err
}

func eachObject(cloud *core.Snapshot, visit func(*core.Snapshot, core.Kind, core.Identified)) {
	for _, of := range cloud.Kinds() {
		for _, object := range cloud.Pool(of).All() {
			visit(cloud, of, object)
		}
	}
	for _, zone := range cloud.Zones {
		eachObject(zone, visit)
	}
}

// withoutTags widens the searches, which would see the secrets. The planner tests the tags on the masked objects.
func withoutTags(searches map[core.Search]*core.Selector) map[core.Search]*core.Selector {
	wider := maps.Clone(searches)
	isOfTag := func(term core.Term) bool { return term.Name == core.PropertyTag }
	for search, selector := range wider {
		if selector != nil {
			wider[search] = &core.Selector{Terms: slices.DeleteFunc(slices.Clone(selector.Terms), isOfTag)}
		}
	}
	return wider
}
