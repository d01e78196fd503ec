package core_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"

	"oneplan/core"
)

func TestAMessageIsStoredAsItsCodeAndValues(t *testing.T) {
	inner := core.DefineMessage("test.inner", "at most %.3s")
	outer := core.DefineMessage("test.outer", "%q has %s")
	stored, err := json.Marshal(outer.With("web", inner.With("12345")))
	want := `{"code":"test.outer","values":["web",{"code":"test.inner","values":["123"]}]}`
	if err != nil || string(stored) != want {
		t.Fatalf("got %s, %v", stored, err)
	}
	for text, want := range map[string]string{
		want: `"web" has at most 123`,
		`{"code":"of-a-newer-release","values":["a","b"]}`: "of-a-newer-release: a, b",
	} {
		var read core.Message
		if err := json.Unmarshal([]byte(text), &read); err != nil || read.String() != want {
			t.Errorf("got %q, %v", read, err)
		}
	}
}

// A message that is given too few or too many values shows as its code, and not as its sentence.
func TestEveryMessageIsGivenAsManyValuesAsItTakes(t *testing.T) {
	files := token.NewFileSet()
	takes := map[string]int{}
	given := map[*ast.CallExpr]string{}
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		for node := range ast.Preorder(file) {
			if name, count, isWording := wordingOf(node); isWording {
				takes[filepath.Join(filepath.Dir(path), name)] = count
			}
			if call, name := callOfWith(node); call != nil {
				given[call] = filepath.Join(filepath.Dir(path), name)
			}
		}
		return err
	})
	if err != nil || len(takes) == 0 {
		t.Fatal("no wording was found: ", err)
	}
	for call, name := range given {
		if count, isWording := takes[name]; isWording && len(call.Args) != count {
			t.Errorf("%s: %d values, want %d", files.Position(call.Pos()), len(call.Args), count)
		}
	}
}

var verb = regexp.MustCompile(`%[.\d]*[sqdv]`)

// wordingOf gives the name of a variable that is set by DefineMessage or DefineFinding, and counts its verbs.
func wordingOf(node ast.Node) (name string, count int, isWording bool) {
	variable, isVariable := node.(*ast.ValueSpec)
	if !isVariable || len(variable.Values) != 1 {
		return "", 0, false
	}
	for part := range ast.Preorder(variable.Values[0]) {
		switch part := part.(type) {
		case *ast.Ident:
			isWording = isWording || part.Name == "DefineMessage" || part.Name == "DefineProblem"
		case *ast.BasicLit:
			count += len(verb.FindAllString(part.Value, -1))
		}
	}
	return variable.Names[0].Name, count, isWording
}

// callOfWith gives a call of the form NAME.With(...), or nil.
func callOfWith(node ast.Node) (call *ast.CallExpr, name string) {
	call, isCall := node.(*ast.CallExpr)
	if !isCall || call.Ellipsis.IsValid() {
		return nil, ""
	}
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod || method.Sel.Name != "With" {
		return nil, ""
	}
	if receiver, isName := method.X.(*ast.Ident); isName {
		return call, receiver.Name
	}
	return nil, ""
}
