package one

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

// referrer is an object with all that it refers to.
type referrer struct {
	ref        core.Ref
	references []core.Reference
}

// referrerList names one list of referrers. A list of VMs lacks their scheduled actions, unless withSchedules is set.
type referrerList struct {
	kind          core.Kind
	withSchedules bool
}

// referrersOf lists the objects of a kind that refer to others. All deletions of one observation share each list.
func (o *observation) referrersOf(ctx context.Context, list referrerList) ([]referrer, error) {
	kind := list.kind
	read, _ := o.referrers.LoadOrStore(list, sync.OnceValues(func() (all []referrer, err error) {
		var mu sync.Mutex
		add := func(item core.Identified) {
			references := item.(core.HasReferences).References()
			mu.Lock()
			defer mu.Unlock()
			all = append(all, referrer{o.site.RefTo(kind, item.Identity()), references})
		}
		if kind == model.KindVM {
			err = o.eachVM(ctx, list.withSchedules, add)
		} else {
			var items []core.Identified
			items, err = kinds[kind].list(ctx, o.zone)
			for _, item := range items {
				add(item)
			}
		}
		slices.SortFunc(all, func(a, b referrer) int { return cmp.Compare(a.ref.ID, b.ref.ID) })
		return all, err
	}))
	return read.(func() ([]referrer, error))()
}

// eachVM visits all VMs, perhaps from several goroutines.
func (z zone) eachVM(ctx context.Context, withSchedules bool, visit func(core.Identified)) error {
	group, reading := panics.NewGroup(ctx, z.settings.MaxCalls)
	err := z.List(ctx, model.KindVM, func(vms []core.Object) {
		for _, vm := range vms {
			if !withSchedules || !core.Lacks(vm, core.Field{Section: model.SectionScheduled}) {
				visit(vm)
				continue
			}
			id := vm.Identity().ID
			group.Go(func() error {
				whole, err := z.readVM(reading, z.site, id)
				if err == nil {
					visit(whole)
				}
				return err
			})
		}
	})
	return cmp.Or(group.Wait(), err)
}

// usesOf finds the objects that refer to one. Without isThorough, it does not go through all VMs for the sake of their
// requirements.
func (o *observation) usesOf(ctx context.Context, used core.Ref, isThorough bool) (uses []core.Use, _ error) {
	if len(used.Kind.Referrers()) == 0 {
		return nil, nil
	}
	item, err := kinds[used.Kind].read(ctx, o.zone, used.ID, []core.Field{})
	if err != nil {
		return nil, err
	}
	for _, kind := range used.Kind.Referrers() {
		// The server lists the VMs that have an image as a disk, and not those that have it as a file.
		image, isImage := item.(*model.Image)
		if kind == model.KindVM && (isImage && !image.IsFile() || !isImage && !isThorough) {
			continue
		}
		all, err := o.referrersOf(ctx, referrerList{kind, kind == model.KindVM && used.Kind == model.KindDatastore})
		if err != nil && !errors.Is(err, core.ErrForbidden) {
			return nil, err
		}
		for _, other := range all {
			reference, isFound := core.StrongestTie(other.references, used.Kind, item.(core.Object))
			if isFound && other.ref.Key() != used.Key() {
				uses = append(uses, core.Use{By: other.ref, Field: reference.Field, Tie: reference.Tie})
			}
		}
	}
	return uses, nil
}

func (o *observation) fetchHoldings(ctx context.Context, holder core.Ref, isToDelete bool) (err error) {
	holdings := &core.Holdings{Named: core.Named{ID: holder.ID, Name: holder.Name}}
	if own := kinds[holder.Kind].holdings; own != nil && isToDelete {
		if holdings.Items, err = own(ctx, o.zone, holder); err != nil {
			return err
		}
	}
	holdings.Uses, err = o.usesOf(ctx, holder, isToDelete)
	isHeld := map[string]bool{}
	for _, item := range holdings.Items {
		isHeld[item.Key()] = true
	}
	for _, use := range holdings.Uses {
		if use.Tie == core.Requires && !isHeld[use.By.Key()] {
			holdings.Items = append(holdings.Items, use.By)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.into.Holdings[holder.Key()] = holdings
	return err
}

// The types of the documents that OneFlow keeps.
const (
	serviceDocument         = 100
	serviceTemplateDocument = 101
)

func init() {
	kinds[model.KindRouter] = foreign(routerReferences, "one.vrouterpool.info")
	kinds[model.KindNetworkTemplate] = foreign(networkTemplateReferences, "one.vntemplatepool.info")
	kinds[model.KindService] = foreign(serviceReferences, "one.documentpool.info", serviceDocument)
	kinds[model.KindServiceTemplate] = foreign(serviceReferences, "one.documentpool.info", serviceTemplateDocument)
}

// foreign gives the calls of a kind of which only the references are read.
func foreign(referencesIn func(template *node) []core.Reference, method string, more ...any) calls {
	decode := func(n *node) *model.Foreign {
		return &model.Foreign{Named: n.named(), Refers: referencesIn(n.at("TEMPLATE"))}
	}
	return calls{list: func(ctx context.Context, z zone) ([]core.Identified, error) {
		return identified(listOf(ctx, z.Client, decode, method, append([]any{allVisible, noBound, noBound},
			more...)...))
	}}
}

func routerReferences(template *node) []core.Reference {
	return append(model.NICReferences(template.settings().Sections, "NIC"),
		core.RefersByID(core.Field{Key: model.KeyTemplate}, model.KindTemplate, core.Prefers,
			template.id("TEMPLATE_ID"))...)
}

func networkTemplateReferences(template *node) []core.Reference {
	groups := model.IDsIn(template.text("SECURITY_GROUPS"))
	for addresses := range template.children("AR") {
		groups = append(groups, model.IDsIn(addresses.text("SECURITY_GROUPS"))...)
	}
	return append(
		core.RefersByID(core.Field{Section: model.SectionSecurityGroups}, model.KindSecurityGroup, core.Requires,
			groups...),
		core.RefersByID(core.Field{Section: model.SectionClusters}, model.KindCluster, core.Requires,
			model.IDsIn(template.text("CLUSTER_IDS"))...)...)
}

// serviceReferences reads OneFlow's JSON. Its ids are numbers or texts, and before 7.0 a role has a vm_template.
func serviceReferences(template *node) (all []core.Reference) {
	var body struct {
		Roles    []map[string]any
		Networks []map[string]map[string]any `json:"networks_values"`
		// Asked holds texts such as "M|network|LAN| |id:3", which end in a default.
		Asked map[string]string `json:"networks"`
	}
	_ = json.Unmarshal([]byte(template.text("BODY")), &body) // what cannot be read names nothing
	add := func(section core.Section, kind core.Kind, values map[string]any, keys ...string) {
		for _, key := range keys {
			text, isText := values[key].(string)
			if number, isNumber := values[key].(float64); isNumber && !isText {
				text = value.Number(number)
			}
			all = append(all, core.RefersByID(core.Field{Section: section}, kind, core.Requires,
				model.IDsIn(text)...)...)
		}
	}
	for _, role := range body.Roles {
		add("role", model.KindTemplate, role, "template_id", "vm_template")
	}
	for _, asked := range core.Sorted(body.Asked) {
		way, id, _ := strings.Cut(asked[strings.LastIndex(asked, "|")+1:], ":")
		id, _, _ = strings.Cut(id, ":")
		add(model.SectionNetworks, model.KindNetwork, map[string]any{way: id}, "id", "reserve_from")
	}
	for _, networks := range body.Networks {
		for _, network := range networks {
			add(model.SectionNetworks, model.KindNetwork, network, "id", "reserve_from")
		}
	}
	return all
}
