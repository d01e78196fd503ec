package web

import (
	"fmt"
	"slices"

	"github.com/go-chi/chi/v5"

	"oneplan/core"
	"oneplan/core/browse"
)

func (v *visit) attach(name, mediaType string, data []byte) error {
	v.w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	v.w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name))
	_, _ = v.w.Write(data) // a reader who has left needs no answer
	return nil
}

// export gives all that the visitor sees of a kind, as a spec or, for quotas, as a table.
func (v *visit) export() error {
	kind, format := core.Kind(chi.URLParam(v.r, "kind")), chi.URLParam(v.r, "format")
	if _, areOwners := core.DefaultsOf[kind]; !slices.Contains(browse.ExportedKinds, kind) || format != "hcl" && (format != "csv" || !areOwners) {
		return core.ErrAbsent
	}
	if err := v.requireOned(); err != nil {
		return err
	}
	draft, _, err := browse.Export(v.ctx, v.server.Engine, v.cloud, []core.Kind{kind}, nil)
	switch {
	case err != nil:
		return err
	case format == "csv":
		return v.attach(string(kind)+".csv", "text/csv", draft.CSV(kind))
	}
	return v.attach(string(kind)+".hcl", "text/plain", draft.HCL())
}
