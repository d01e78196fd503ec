package web

import (
	"fmt"
	"slices"

	"github.com/go-chi/chi/v5"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kinds"
	"oneplan/core/spec"
)

func (v *visit) attach(name, mediaType string, data []byte) error {
	v.w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	v.w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name))
	_, _ = v.w.Write(data) // a reader who has left needs no answer
	return nil
}

// export gives all that the visitor sees of a kind, as a spec or, for quotas, as a table.
func (v *visit) export() error {
	kind := core.Kind(chi.URLParam(v.r, "kind"))
	format := chi.URLParam(v.r, "format")
	if !slices.Contains(kinds.All.Names(), kind) || format != "hcl" && (format != "csv" || !spec.HasTable(kind)) {
		return core.ErrAbsent
	}
	if err := v.requireOned(); err != nil {
		return err
	}
	export, err := v.app.Export(v.ctx, []core.Kind{kind}, nil, app.AsItIs)
	switch {
	case err != nil:
		return err
	case format == "csv":
		return v.attach(string(kind)+".csv", "text/csv", spec.CSVToEdit(export.Tables, kind, export.LeftOut()))
	}
	text := append(spec.Comments(export.LeftOut()), export.HCL()...)
	return v.attach(string(kind)+".hcl", "text/plain", text)
}
