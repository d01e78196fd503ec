package one

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

func folderWith(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, namesAndTexts[i]), []byte(namesAndTexts[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSettingsComeFromWhereTheOfficialCLIFindsThem(t *testing.T) {
	home := folderWith(t, "one_auth", "\ufeffhome:pass:word\r\n", "one_endpoint", "http://home/RPC2\n")
	system := folderWith(t, "one_auth", "system:pw")
	named := filepath.Join(folderWith(t, "auth", "named:pw\n"), "auth")
	for want, test := range map[string]struct {
		env  environment
		dirs []string
	}{
		"home:pass:word http://home/RPC2 0s":      {nil, []string{home, system}},
		"system:pw http://localhost:2633/RPC2 0s": {nil, []string{t.TempDir(), system}},
		"named:pw https://env/RPC2 1m30s": {
			environment{"ONE_AUTH": named, "ONE_XMLRPC": "https://env/RPC2", "ONE_XMLRPC_TIMEOUT": "90"},
			[]string{home},
		},
	} {
		settings, err := LoadSettings(test.env.get, test.dirs...)
		equal(t, "error", err, nil)
		equal(t, "settings", fmt.Sprintf("%s %s %s", settings.Session.Reveal(), settings.Endpoint, settings.Timeout),
			want)
	}
}

func TestWrongSettingsAreNamedWithoutTheirSecrets(t *testing.T) {
	good := folderWith(t, "one_auth", "a:s3cret")
	for want, test := range map[string]struct {
		env environment
		dir string
	}{
		"no credentials":       {environment{"ONE_AUTH": "ann:s3cret"}, t.TempDir()},
		"no file at that path": {environment{"ONE_AUTH": "/no/such/file"}, good},
		"must hold one line":   {nil, folderWith(t, "one_auth", "s3cret")},
		"whole number":         {environment{"ONE_XMLRPC_TIMEOUT": "30s"}, good},
		"ONE_CERT_DIR":         {environment{"ONE_CERT_DIR": "/no/such/folder"}, good},
		"not an http":          {environment{"ONE_XMLRPC": "ann:s3cret@host:2633"}, good},
	} {
		settings, err := LoadSettings(test.env.get, test.dir)
		if err == nil {
			_, err = New(settings)
		}
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
