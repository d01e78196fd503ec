package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/masking"
	"oneplan/core/model"
)

// objectTypes are those of the model that a list or a form reads, by their names.
var objectTypes = typesByName(
	&model.ACL{}, &model.BackupJob{}, &model.Cluster{}, &model.Datastore{}, &model.Foreign{}, &model.Group{},
	&model.Host{}, &model.Image{}, &model.Network{}, &model.Quotas{}, &model.SecurityGroup{}, &model.Template{},
	&model.User{}, &model.VDC{}, &model.VM{}, &model.VMGroup{},
)

func typesByName(samples ...core.Identified) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, sample := range samples {
		own := reflect.TypeOf(sample).Elem()
		types[own.Name()] = own
	}
	return types
}

// listing is some objects, and what their list has read beside them.
type listing struct {
	Cloud *cloud `json:"cloud,omitzero"`
	Items []item `json:"items,omitzero"`
}

// cloud is a core.Snapshot without its site.
type cloud struct {
	Now   time.Time          `json:"now"`
	Pools map[core.Kind]pool `json:"pools"`
	Made  []core.Read        `json:"made"`
}

type pool struct {
	Objects  []object                    `json:"objects"`
	Misses   map[core.ID]core.ReadStatus `json:"misses,omitzero"`
	Unlisted core.ReadStatus             `json:"unlisted"`
}

// item lacks its Object if the cloud has that.
type item struct {
	Ref    core.Ref `json:"ref"`
	Object *object  `json:"object,omitzero"`
}

// object has value.Masked in the place of each secret. Its Fields are those of the model, and differ between releases.
type object struct {
	Type   string          `json:"type"`
	Fields json.RawMessage `json:"fields"`
}

func sendObject(snapshot *core.Snapshot, of core.Kind, original core.Identified) object {
	// The model is plain data.
	fields, _ := json.Marshal(masking.Copy(snapshot, of, original))
	return object{reflect.TypeOf(original).Elem().Name(), fields}
}

func (o *object) receive() (core.Identified, error) {
	own, isKnown := objectTypes[o.Type]
	if !isKnown {
		return nil, fmt.Errorf("the server has sent an object of the unknown type %.50q", o.Type)
	}
	received := reflect.New(own).Interface().(core.Identified)
	return received, json.Unmarshal(o.Fields, received)
}

func sendCloud(snapshot *core.Snapshot) *cloud {
	sent := &cloud{Now: snapshot.Now, Pools: map[core.Kind]pool{}, Made: slices.Collect(maps.Keys(snapshot.Made))}
	for _, of := range snapshot.Kinds() {
		read := snapshot.Pool(of)
		own := pool{Misses: read.Misses(), Unlisted: read.Unlisted}
		for _, original := range read.All() {
			own.Objects = append(own.Objects, sendObject(snapshot, of, original))
		}
		sent.Pools[of] = own
	}
	return sent
}

func sendItems(listed []kind.Listed) []item {
	items := make([]item, len(listed))
	for i, l := range listed {
		items[i].Ref = l.Ref
		if pooled, _ := l.Cloud.Pool(l.Ref.Kind).Get(l.Ref.ID); pooled != l.Object {
			items[i].Object = new(sendObject(l.Cloud, l.Ref.Kind, l.Object))
		}
	}
	return items
}

func sendListing(listed []kind.Listed) listing {
	if len(listed) == 0 {
		return listing{}
	}
	return listing{sendCloud(listed[0].Cloud), sendItems(listed)}
}

// receive adds the listing's cloud to a snapshot, and gives its items.
func (l *listing) receive(snapshot *core.Snapshot) ([]kind.Listed, error) {
	if l.Cloud != nil {
		if err := l.Cloud.receive(snapshot); err != nil {
			return nil, err
		}
	}
	listed := make([]kind.Listed, len(l.Items))
	for i, sent := range l.Items {
		found, _ := snapshot.Pool(sent.Ref.Kind).Get(sent.Ref.ID)
		var err error
		if sent.Object != nil {
			found, err = sent.Object.receive()
		}
		received, isObject := found.(core.Object)
		if err != nil || !isObject || kinds.Of(sent.Ref.Kind) == nil {
			return nil, cmp.Or(err, fmt.Errorf("the server has sent no proper %s", sent.Ref))
		}
		listed[i] = kind.Listed{Def: kinds.Of(sent.Ref.Kind), Ref: sent.Ref, Object: received, Cloud: snapshot}
	}
	return listed, nil
}

func (c *cloud) receive(snapshot *core.Snapshot) error {
	snapshot.Now = c.Now
	for _, read := range c.Made {
		snapshot.Made[read] = true
	}
	for of, sent := range c.Pools {
		own := snapshot.Filling(of)
		own.Unlisted = sent.Unlisted
		for id, why := range sent.Misses {
			own.Miss(id, why)
		}
		for _, encoded := range sent.Objects {
			received, err := encoded.receive()
			if err != nil {
				return err
			}
			own.Put(received)
		}
	}
	return nil
}
