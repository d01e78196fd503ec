package preview

import (
	"oneplan/core"

	_ "embed"
	"html/template"
	"io"
)

// for the page

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"diffClass": func(line string) string {
		return map[core.Tone]string{core.Good: "added", core.Bad: "removed"}[diffTone(line)]
	},
}).Parse(pageSource))

// HTML writes the preview as one page that loads nothing and runs nothing.
func (p Preview) HTML(out io.Writer, facts []Fact) error {
	return page.Execute(out, struct {
		Preview
		Headline string
		Facts    []Fact
	}{p, p.Summary(Unpainted), facts})
}
