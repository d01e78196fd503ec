package one

import (
	"fmt"
	"slices"
	"testing"
)

func TestAServiceTemplateNamesItsTemplatesAndItsNetworks(t *testing.T) {
	const document = `<DOCUMENT><TEMPLATE><BODY><![CDATA[{
		"roles": [{"template_id": 4}, {"vm_template": "5"}],
		"networks": {"lan": "M|network|The LAN| |id:6", "asked": "M|network|Another| |"},
		"networks_values": [{"own": {"reserve_from": "7"}}]
	}]]></BODY></TEMPLATE></DOCUMENT>`
	var got []string
	err := walk([]byte(document), 1, func(template *node) {
		for _, reference := range serviceReferences(template) {
			got = append(got, fmt.Sprint(reference.Kind, " ", reference.To.ID))
		}
	})
	if want := []string{"template 4", "template 5", "network 6", "network 7"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}
