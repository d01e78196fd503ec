package specworker_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"oneplan/core/spec"
	"oneplan/specfiles/specworker"
)

var (
	limits = specworker.Limits{Memory: 512 << 20, Time: 2 * time.Second, TimePerMB: 4 * time.Second, Blocks: 50_000}
	access = spec.Access{
		Getenv:   func(name string) string { return "value of " + name },
		ReadFile: func(_, path string) ([]byte, error) { return []byte("text of " + path), nil },
	}
)

func withTag(expression string) []spec.File {
	return []spec.File{{Name: "a.hcl", Data: fmt.Appendf(nil, `vm "a" { tags = { A = %s } }`, expression)}}
}

func nested(times int, format, innermost string) string {
	for range times {
		innermost = fmt.Sprintf(format, innermost)
	}
	return innermost
}

var endless = nested(8, "[for x in [0,1,2,3,4,5,6,7,8,9] : %s]", "x")

func TestWhatNeedsTooMuchIsRefused(t *testing.T) {
	for name, files := range map[string][]spec.File{
		"a wide format":   withTag(`format("%9999999999s", "a")`),
		"nested replace":  withTag(nested(10, `replace(%s, "a", "aaaaaaaaaaaaaaaa")`, `"a"`)),
		"nested for":      withTag(endless),
		"a huge number":   withTag(`"x${1e99999999}"`),
		"too many blocks": {{Name: "a.hcl", Data: []byte(strings.Repeat("vm \"a\" { cpu = 1 }\n", 750_000))}},
		"too many cells":  {{Name: "a.csv", Data: []byte("user,vms\n" + strings.Repeat(",", 15_000_000))}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			request, faults, err := specworker.Load(t.Context(), files, access, limits)
			if err != nil || len(request.Blocks) > 0 || len(faults) != 1 ||
				!strings.Contains(faults[0].Message.String(), " than ") {
				t.Errorf("got %+v, %v", faults, err)
			}
		})
	}
}

func TestTheWorkerGivesWhatTheSpecSays(t *testing.T) {
	files := []spec.File{{Name: "a.hcl", Data: []byte(`vm "a" {
		cpu  = 0.5
		tags = { A = env("X"), B = file("b.txt"), C = null, D = "", E = join("", [for x in ["e", "f"] : upper(x)]) }
		wait_for {
			ready = false
			delay = "0s"
		}
	}`)}}
	request, faults, err := specworker.Load(t.Context(), files, access, limits)
	if err != nil || len(faults) > 0 {
		t.Fatal(faults, err)
	}
	inProcess, _ := spec.Load(files, access)
	if !reflect.DeepEqual(request, inProcess) {
		t.Errorf("got\n%+v\nwant\n%+v", request, inProcess)
	}
}

func TestReadingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancelling := spec.Access{Getenv: func(string) string {
		cancel()
		return "x"
	}}
	_, faults, err := specworker.Load(ctx, withTag(`[env("X"), `+endless+`]`), cancelling, limits)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", faults, err)
	}
}
