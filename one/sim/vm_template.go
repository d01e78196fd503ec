package sim

import "cmp"

// vmTemplate is stored as it was sent. Nothing in it is checked.
type vmTemplate struct{ resource }

var templateKind = resourceKind[*vmTemplate]{
	element: "VMTEMPLATE", aclBit: aclTemplate, table: func(s *Server) *table[*vmTemplate] { return &s.templates },
}

func (*vmTemplate) writeDetails(*document) {}

func (s *Server) templateAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	if err := cmp.Or(err, templateKind.checkFree(s, r.name, r.uid)); err != nil {
		return nil, err
	}
	s.recode(r.template, s.encrypt)
	return s.templates.add(r.name, &vmTemplate{r}).id, nil
}

func (s *Server) templateUpdate(c *call, t *vmTemplate) error {
	defer func() { s.recode(t.template, s.encrypt) }()
	return templateKind.update(s, c, t)
}

// templateInfo adds, in its extended form, what the images say of the disks.
func (s *Server) templateInfo(c *call) (any, error) {
	stored, err := templateKind.find(s, c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	shown := *stored
	shown.template = stored.template.clone()
	isExtended := c.bool(1)
	if c.bool(2) && c.caller.isAdmin() && !isExtended {
		shown.template = s.decrypted(shown.template)
	}
	for _, disk := range shown.template.vectors("DISK") {
		if !isExtended || !s.describeDisk(disk) || disk["IMAGE_ID"] == "" {
			continue
		}
		// What an image says is told only to those who may use it.
		if _, err := imageKind.findUnlocked(s, c, int(disk.number("IMAGE_ID")), use); err != nil {
			return nil, err
		}
	}
	var d document
	templateKind.write(s, &d, &shown)
	return d.String(), nil
}
