package one

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// The server keeps each part of a rule as a number: an id in the low half, then a bit for its sign, and then one for
// each sort of object.
const firstResourceBit = 36

var signBits = map[string]uint64{
	model.SignOne: 1 << 32, model.SignGroup: 1 << 33, model.SignAll: 1 << 34, model.SignCluster: 1 << 35,
}

func init() {
	kinds[model.KindACL] = calls{
		read: readRule,
		list: func(ctx context.Context, z zone) ([]core.Identified, error) { return identified(listRules(ctx, z)) },
		write: func(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
			if step.Op == plan.OpDelete {
				return z.write(ctx, "one.acl.delrule", int(target.ID))
			}
			return z.addRule(ctx, model.GrantIn(step))
		},
	}
}

func decodeRule(n *node) *model.ACL {
	number := func(name string) uint64 {
		bits, _ := strconv.ParseUint(n.text(name), 16, 64) // the server has written it
		return bits
	}
	return &model.ACL{
		Named: core.Named{ID: n.id("ID")},
		Grant: model.Grant{
			Who:       scopeIn(number("USER")),
			Which:     scopeIn(number("RESOURCE")),
			Zone:      scopeIn(number("ZONE")),
			Resources: wordsIn(number("RESOURCE")>>firstResourceBit, model.ACLResources),
			Rights:    wordsIn(number("RIGHTS"), model.ACLRights),
		},
	}
}

func scopeIn(bits uint64) model.Scope {
	for sign, bit := range signBits {
		if bits&bit != 0 && sign != model.SignAll {
			return model.Scope{Sign: sign, ID: core.ID(int32(bits))}
		}
	}
	return model.Everything
}

func wordsIn(bits uint64, known []string) string {
	var words []string
	for i, word := range known {
		if bits>>i&1 == 1 {
			words = append(words, word)
		}
	}
	return strings.Join(words, "+")
}

func bitsOf(words string, known []string) (bits uint64) {
	for word := range strings.SplitSeq(words, "+") {
		bits |= 1 << slices.Index(known, word)
	}
	return bits
}

func (z zone) addRule(ctx context.Context, grant model.Grant) (core.ID, error) {
	hex := func(scope model.Scope, more uint64) string {
		return strconv.FormatUint(signBits[scope.Sign]|uint64(scope.ID)|more, 16)
	}
	return z.write(ctx, "one.acl.addrule",
		hex(grant.Who, 0),
		hex(grant.Which, bitsOf(grant.Resources, model.ACLResources)<<firstResourceBit),
		strconv.FormatUint(bitsOf(grant.Rights, model.ACLRights), 16),
		hex(grant.Zone, 0))
}

// readGrants gives the rules without their names. For a caller who may not read them, there are none.
func (z zone) readGrants(ctx context.Context) ([]*model.ACL, error) {
	rules, err := listOf(ctx, z.Client, decodeRule, "one.acl.info")
	if errors.Is(err, core.ErrForbidden) {
		return nil, nil
	}
	return rules, err
}

func listRules(ctx context.Context, z zone) ([]*model.ACL, error) {
	rules, err := z.readGrants(ctx)
	if err != nil {
		return nil, err
	}
	return rules, z.nameRules(ctx, rules, func(of core.Kind, _ core.ID) core.Read {
		return core.Read{Kind: of, ID: core.NoID}
	})
}

func readRule(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
	rules, err := z.readGrants(ctx)
	rules = slices.DeleteFunc(rules, func(rule *model.ACL) bool { return rule.ID != id })
	if err != nil || len(rules) == 0 {
		return nil, cmp.Or(err, core.ErrAbsent)
	}
	return rules[0], z.nameRules(ctx, rules, func(of core.Kind, id core.ID) core.Read {
		return core.Read{Kind: of, ID: id}
	})
}

// nameRules gives the rules their texts. readFor gives the read that tells an object's name.
func (z zone) nameRules(ctx context.Context, rules []*model.ACL, readFor func(core.Kind, core.ID) core.Read) error {
	needs := core.NewNeeds()
	for _, rule := range rules {
		rule.Grant.Texts(func(of core.Kind, id core.ID) string {
			needs.Reads[readFor(of, id)] = true
			return ""
		})
	}
	cloud := core.NewSnapshot(*z.site)
	err := z.Observe(ctx, needs, cloud)
	for _, rule := range rules {
		rule.Texts = rule.Grant.Texts(func(of core.Kind, id core.ID) string {
			return model.NameInRule(cloud.Pool(of).NameOf(id))
		})
		rule.Name = model.ACLName(rule.Texts)
		rule.UniqueResource = rule.Grant.Texts(func(of core.Kind, id core.ID) string {
			if name := cloud.Pool(of).NameOf(id); !strings.Contains(name, "#") {
				return model.NameInRule(name)
			}
			return ""
		})[model.KeyResource]
	}
	return err
}
