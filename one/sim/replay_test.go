package sim_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/antchfx/xmlquery"

	"oneplan/one/sim"
	"oneplan/test/onetest"
)

// line is one line of a recording; testdata/README.md describes them.
type line struct {
	Call, Read, Await, As string
	Args, Driver          []any
	Code                  int
	ID                    *int
	See                   map[string]any
	Has                   map[string]bool
}

func TestRecordingsOfRealServersReplay(t *testing.T) {
	for _, release := range sim.Releases {
		paths, _ := filepath.Glob(filepath.Join("testdata", release, "*.jsonl"))
		if len(paths) != 16 {
			t.Fatalf("%d recordings of %s, want 16", len(paths), release)
		}
		for _, path := range paths {
			t.Run(path, func(t *testing.T) {
				t.Parallel()
				replay(t, onetest.StartSim(t, sim.Options{Release: release, Latency: 2 * time.Millisecond}), path)
			})
		}
	}
}

func replay(t *testing.T, server onetest.Server, path string) {
	recording, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for number, text := range bytes.Split(bytes.TrimSpace(recording), []byte("\n")) {
		var l line
		if err := json.Unmarshal(text, &l); err != nil {
			t.Fatal(err)
		}
		if err := l.check(server.As(cmp.Or(l.As, sim.AdminSession))); err != nil {
			t.Fatalf("line %d: %s\n%v", number+1, text, err)
		}
	}
}

func (l line) check(server onetest.Server) error {
	switch {
	case l.Driver != nil:
		_, err := server.Call("sim.driver", integers(l.Driver)...)
		return err
	case l.Call != "":
		result, err := server.Call(l.Call, integers(l.Args)...)
		if refusal, refused := errors.AsType[*onetest.Refusal](err); refused && refusal.Code == l.Code {
			return nil
		}
		if err != nil || l.Code != 0 || l.ID != nil && result != strconv.Itoa(*l.ID) {
			return fmt.Errorf("got %q, error: %w", result, err)
		}
	case l.Read != "":
		return l.compare(server, l.Read)
	case l.Await != "":
		return onetest.Eventually(20*time.Second, func() error { return l.compare(server, l.Await) })
	}
	return nil
}

func (l line) compare(server onetest.Server, method string) error {
	root, err := server.Read(method, integers(l.Args)...)
	if err != nil {
		return err
	}
	for path, want := range l.See {
		if got := project(root, path); !reflect.DeepEqual(got, want) {
			return fmt.Errorf("%s is %#v", path, got)
		}
	}
	for path, want := range l.Has {
		if node := root.SelectElement(path); (node != nil && node.InnerText() != "") != want {
			return fmt.Errorf("%s has text: %v", path, !want)
		}
	}
	return nil
}

// project gives what stands at a path in the shape that recordings use.
func project(root *xmlquery.Node, path string) any {
	var values []any
	for _, node := range root.SelectElements(path) {
		vector := map[string]any{}
		for _, child := range node.SelectElements("*") {
			vector[child.Data] = project(node, child.Data)
		}
		if len(vector) > 0 {
			values = append(values, vector)
		} else {
			values = append(values, node.InnerText())
		}
	}
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	return values
}

// integers turns JSON's numbers back into the ints that were sent.
func integers(args []any) []any {
	converted := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case float64:
			converted[i] = int(arg)
		case []any:
			converted[i] = integers(arg)
		default:
			converted[i] = arg
		}
	}
	return converted
}
