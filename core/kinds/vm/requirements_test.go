package vm

import (
	"strings"
	"testing"
)

func TestRequirements(t *testing.T) {
	facts := map[string][]string{
		"NAME":        {"kvm/1"},
		"ID":          {"7"},
		"RACK":        {"r1"},
		"LOAD":        {"0.5"},
		"CURRENT_VMS": {"3", "4"},
	}
	for text, want := range map[string]string{
		``:                       "yes",
		`ID=7`:                   "yes",
		`ID="7"`:                 "yes",
		`ID != 7`:                "no",
		`NAME = "kvm*"`:          "yes",
		`"NAME" = "kvm/[!1]"`:    "no",
		`RACK = r1`:              "yes",
		`RACK = R1`:              "no",
		`LOAD < 0.6 & LOAD > -1`: "yes",
		`GPU = YES`:              "no",
		`GPU != YES`:             "no",
		`!(GPU = YES)`:           "yes",
		`RACK > 0`:               "no",
		`RACK != ""`:             "no",
		`CURRENT_VMS = 4`:        "yes", `CURRENT_VMS != 4`: "no", `CURRENT_VMS @> 3`: "yes",
		// From the left, & binds no closer than |.
		`ID = 7 | ID = 1 & ID = 2`: "no", `ID = 7 | (ID = 1 & ID = 2)`: "yes", `!ID = 1 & ID = 1`: "no",
		`ID`:                       "?",
		`ID = `:                    "?",
		`(ID = 7`:                  "?",
		`ID = 7)`:                  "?",
		`ID >= 7`:                  "?",
		`ID = 7 && ID = 7`:         "?",
		`"HOST_SHARE/MAX_MEM" > 1`: "?",
		strings.Repeat("(", 1e6):   "?",
	} {
		met, understood := meets(text, func(name string) []string { return facts[name] })
		got := "?"
		if understood && met {
			got = "yes"
		} else if understood {
			got = "no"
		}
		if got != want {
			t.Errorf("%.50s: got %s, want %s", text, got, want)
		}
	}
}
