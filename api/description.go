package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"oneplan/core"
	"oneplan/core/value"
)

// Description gives the API in OpenAPI.
var Description = sync.OnceValues(func() ([]byte, error) { return json.MarshalIndent(describe(), "", " ") })

func serveDescription(w http.ResponseWriter, _ *http.Request) {
	description, err := Description()
	if err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", jsonType)
	_, _ = w.Write(description) // a caller who has left needs no answer
}

// valueSchema stands for value.Value, which writes its own JSON.
type valueSchema struct{}

// Schema implements huma.SchemaProvider.
func (valueSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: `A string, null for none, an array of records, or {"secret": true}.`}
}

// messageSchema stands for core.Message.
type messageSchema struct {
	Code   string `json:"code"`
	Values []any  `json:"values,omitempty"`
}

// schemaName has the package in it, because two packages can have types of one name.
func schemaName(of reflect.Type, hint string) string {
	for of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	name := path.Base(of.PkgPath()) + "." + huma.DefaultSchemaNamer(of, hint)
	if strings.Contains(of.Name(), "[*") {
		// A generic type can be used with a type and with a pointer to it.
		return name + "OrNull"
	}
	return name
}

func describe() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[value.Value](), reflect.TypeFor[valueSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[core.Message](), reflect.TypeFor[messageSchema]())
	content := func(mediaType string, of reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(of, true, "")}}
	}
	description := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "oneplan", Version: fmt.Sprint("1.", Revision)},
		Components: &huma.Components{
			Schemas:         schemas,
			SecuritySchemes: map[string]*huma.SecurityScheme{"basic": {Type: "http", Scheme: "basic"}},
		},
		Security: []map[string][]string{{"basic": {}}},
	}
	zone := &huma.Param{
		Name:        "zone",
		In:          "query",
		Description: "The id of a zone. The default is that of the server's own endpoint.",
		Schema:      &huma.Schema{Type: huma.TypeInteger},
	}
	for _, op := range routes {
		result := &huma.Response{Description: "The result.", Content: content(jsonType, op.out)}
		if op.streams {
			result.Description = "A line for each event. The last has an error, or the result that is shown here."
			maps.Copy(result.Content, content(streamType, reflect.TypeFor[line]()))
		}
		if op == backUp.route {
			result.Content = map[string]*huma.MediaType{fileType: {}}
		}
		description.AddOperation(&huma.Operation{
			Method:      http.MethodPost,
			Path:        Prefix + op.name,
			OperationID: op.name,
			Summary:     op.doc,
			Parameters:  []*huma.Param{zone},
			RequestBody: &huma.RequestBody{Content: content(jsonType, op.in)},
			Responses: map[string]*huma.Response{
				"200":     result,
				"default": {Description: "An error.", Content: content(jsonType, reflect.TypeFor[line]())},
			},
		})
	}
	for _, schema := range schemas.Map() {
		// A key that is left out has its zero value.
		schema.Required = nil
		schema.PrecomputeMessages()
	}
	return description
}
