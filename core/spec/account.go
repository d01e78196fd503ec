package spec

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
)

func (d *decoder) user(block *hclsyntax.Block) {
	var user core.UserIntent
	named := d.object(block, &user.Existence, schema{attributes: map[string]func(attribute){
		string(core.KeyPassword): func(a attribute) {
			if value, ok := d.text(a); ok && value.Reveal() == "" {
				d.invalid(a.origin, faultf("password cannot be empty or null.").fix("Leave it out; an existing password stays in any case."))
			} else if ok {
				user.Password = core.Want(value.Concealed(), a.origin)
			}
		},
		string(core.KeyAuthDriver): wish(d, &user.AuthDriver, driver), string(core.KeyPrimaryGroup): wish(d, &user.PrimaryGroup, name),
		string(core.SectionGroups): d.set(&user.Groups), string(core.KeyEnabled): wish(d, &user.Enabled, boolean), "tags": d.upperAttrs(&user.Tags),
	}})
	// A password with a fault still makes this a new user, who must not be reported as missing too.
	if has(block, string(core.KeyPassword)) && !user.Password.Given {
		user.Password = core.Want(core.Sealed(), user.Origin)
	}
	if named {
		d.intents.Users = append(d.intents.Users, user)
	}
}

func (d *decoder) group(block *hclsyntax.Block) {
	var group core.GroupIntent
	if d.object(block, &group.Existence, schema{attributes: map[string]func(attribute){
		string(core.SectionAdmins): d.set(&group.Admins), "tags": d.upperAttrs(&group.Tags),
	}}) {
		d.intents.Groups = append(d.intents.Groups, group)
	}
}
