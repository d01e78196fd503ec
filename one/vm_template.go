package one

import (
	"context"
	"maps"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

func init() {
	kinds[model.KindTemplate] = calls{
		name:  "template",
		write: writeTemplate,
		read: func(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
			return z.readTemplate(ctx, id)
		},
		list: func(ctx context.Context, z zone) ([]core.Identified, error) { return identified(z.listTemplates(ctx)) },
	}
	kinds[model.ExtendedTemplates.Kind] = calls{
		read: func(ctx context.Context, z zone, id core.ID, _ []core.Field) (core.Identified, error) {
			return z.readExtendedTemplate(ctx, id)
		},
	}
}

func decodeTemplate(n *node) *model.Template {
	t := &model.Template{Resource: n.resource(n.settingsOf(model.KindTemplate)), Vectors: model.Sections{}}
	maps.Copy(t.Vectors, t.Sections)
	for name := range t.Vectors {
		t.Forget(name)
	}
	t.Shapes = nil
	return t
}

// decodeSealedTemplate is for a reply that is not decrypted.
func (z zone) decodeSealedTemplate(n *node) *model.Template {
	t := decodeTemplate(n)
	t.SealedFields = append(seal(z.site, t.Section), t.Vectors.Seal(z.site.Encrypted[model.KindVM])...)
	return t
}

func (z zone) listTemplates(ctx context.Context) ([]*model.Template, error) {
	return listOf(ctx, z.Client, z.decodeSealedTemplate, "one.templatepool.info", allVisible, noBound, noBound)
}

// readTemplate decrypts for an admin.
func (z zone) readTemplate(ctx context.Context, id core.ID) (*model.Template, error) {
	const extended = false
	if z.site.Caller.IsAdmin() {
		return object(ctx, z.Client, decodeTemplate, "one.template.info", int(id), extended, true)
	}
	return object(ctx, z.Client, z.decodeSealedTemplate, "one.template.info", int(id))
}

// readExtendedTemplate has the server add what the images say of each disk. For an admin it is decrypted too: an
// encrypted value can hold a variable.
func (z zone) readExtendedTemplate(ctx context.Context, id core.ID) (*model.Template, error) {
	const extended = true
	t, err := object(ctx, z.Client, z.decodeSealedTemplate, "one.template.info", int(id), extended)
	if err != nil || !z.site.Caller.IsAdmin() || len(t.SealedFields) == 0 {
		return t, err
	}
	// The server decrypts only a reply that is not extended.
	decrypted, err := z.readTemplate(ctx, id)
	if err == nil {
		decrypted.Vectors["DISK"] = t.Vectors["DISK"]
	}
	return decrypted, err
}

func writeTemplate(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	switch step.Op {
	case plan.OpCreate:
		t, _ := new(model.Template).Edited(step.Sets)
		t.Tags["NAME"] = target.Name
		return z.write(ctx, "one.template.allocate", wholeTemplate(t.Tags, t.Vectors))
	case plan.OpUpdate, plan.OpUpdateList:
		// Not decrypted: ciphertext that is echoed stays as it is.
		stored, err := object(ctx, z.Client, decodeTemplate, "one.template.info", id)
		if err != nil {
			return core.NoID, err
		}
		t, touched := stored.Edited(step.Sets)
		result, err := z.write(ctx, "one.template.update", id, attributesOf(t.Tags, t.Vectors, touched), mergeTemplate)
		return result, withoutSecretsOf(z.site, stored, err)
	case plan.OpDelete:
		const withItsImages = false
		return z.write(ctx, "one.template.delete", id, withItsImages)
	}
	return core.NoID, errUsual
}
