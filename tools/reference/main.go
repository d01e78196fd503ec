// Command reference prints the manual's page of blocks and attributes, from the tables of the kinds.
package main

import (
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

const introduction = `# Reference

Every block and attribute of a [spec](spec.md). This page is made from the program's own tables.
`

func main() { fmt.Print(page()) }

func page() string {
	var text strings.Builder
	text.WriteString(introduction)
	firstWith := map[string]core.Kind{}
	for _, name := range kinds.All.Names() {
		def := kinds.Of(name)
		fmt.Fprintf(&text, "\n## %s\n\n%s\n\n", name, def.Doc)
		var table strings.Builder
		writeFields(&table, "", def.Fields)
		if same, isRepeated := firstWith[table.String()]; isRepeated {
			fmt.Fprintf(&text, "It takes the same as [%s](#%[1]s).\n", same)
			continue
		}
		firstWith[table.String()] = name
		text.WriteString("| Attribute | Takes | Means |\n|---|---|---|\n" + table.String())
		if def.Fleet != "" {
			writeFleet(&text, def)
		}
	}
	return text.String()
}

func writeFields(text *strings.Builder, prefix string, fields []kind.Field) {
	for _, field := range fields {
		if field.Internal || field.Command {
			continue
		}
		name := prefix + field.SpecName()
		fmt.Fprintf(text, "| `%s` | %s | %s |\n", name, field.Type.Takes(), field.Doc)
		switch t := field.Type.(type) {
		case kind.Part:
			writeFields(text, name+".", t.Fields)
			writeExtra(text, name, t.Extra)
		case kind.Records:
			writeFields(text, name+".", t.Fields)
			writeExtra(text, name, t.Extra)
		case kind.Texts:
			for _, block := range t.Blocks {
				takes := "blocks, each with a name"
				if block.Keys != nil {
					takes = "a block with any of " + core.List(block.Keys, "and") + ", and `extra` for other keys"
				}
				fmt.Fprintf(text, "| `%s` | %s | %s |\n", block.Name, takes, block.Doc)
			}
		}
	}
}

func writeExtra(text *strings.Builder, name string, extra *kind.Extra) {
	if extra != nil {
		fmt.Fprintf(text, "| `%s.%s` | a map of texts | Any key that has no attribute. |\n", name, kind.ExtraName)
	}
}

func writeFleet(text *strings.Builder, def *kind.Def) {
	var own, keys []string
	for _, field := range def.Fields {
		if field.OwnOnly {
			own = append(own, "`"+field.SpecName()+"`")
		}
	}
	for _, key := range def.Selects {
		keys = append(keys, "`"+key.Name+"`")
	}
	keys = append(keys, "`tags`")
	fmt.Fprintf(text, "\nA `%s` block takes the same, but for %s. It selects by %s.\n", def.Fleet,
		core.List(own, "and"), core.List(keys, "and"))
}
