package spec

import (
	"bytes"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"oneplan/core"
)

// Format gives a spec in the usual layout, with the line ends that it has. One that is so already stays byte for byte.
// The findings are the errors in its syntax.
func Format(file File) ([]byte, []core.Finding) {
	d := newLoading(Access{}).open(newNamespace(), file)
	for range d.bodies {
		continue
	}
	if d.findings != nil || d.source == nil {
		return file.Data, d.findings
	}
	text := bytes.TrimSuffix(d.source, []byte("\n"))
	formatted := hclwrite.Format(text)
	switch {
	case bytes.Equal(formatted, text):
		return file.Data, nil
	case bytes.Contains(file.Data, []byte("\r\n")):
		return bytes.ReplaceAll(formatted, []byte("\n"), []byte("\r\n")), nil
	}
	return formatted, nil
}
