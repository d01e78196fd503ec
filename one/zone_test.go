package one

import (
	"fmt"
	"testing"
)

func TestZoneListsAsPeopleTypeThem(t *testing.T) {
	const want = "map[a:http://a/RPC2?x=1 b 2:https://b]"
	for _, list := range []string{
		"a=http://a/RPC2?x=1,b 2=https://b", " a = http://a/RPC2?x=1 ;\n b 2=https://b,\r\n",
		"a=http://old a=http://a/RPC2?x=1 b 2=https://b",
	} {
		var settings Settings
		if err := settings.AddZones(zonePairs(list)...); err != nil || fmt.Sprint(settings.Zones) != want {
			t.Errorf("%q: %v, %v", list, settings.Zones, err)
		}
	}
	for _, list := range []string{"a", "a=", "=http://a", "http://a", "a=a:2633"} {
		if err := new(Settings).AddZones(zonePairs(list)...); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}
