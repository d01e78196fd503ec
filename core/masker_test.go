package core_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/secret"
	"oneplan/core/value"
)

func contextKey(key string) core.Field {
	return core.Field{Section: core.SectionContext, Key: core.Key(key)}
}

func newMasker(keys string, vm core.Object) *core.Masker {
	return core.NewMasker(&core.Site{SecretKeys: secret.ParseKeys(keys)}, nil, core.Ref{Kind: model.KindVM}, vm)
}

func TestWhichKeysAreSecret(t *testing.T) {
	const secretKeys = `DB_PASS MYSQL_PWD ROOT_PW ROOTPW AWS_ACCESS_KEY AWS_SECRET_ACCESS_KEY S3_CREDENTIALS
		VPN_PSK TLS_PRIVKEY PASSWORD_BASE64 DB_PASS_BASE64 LICENSE_KEY SIM_PIN db_pass DB_PASS2 VAULT_UNSEAL JOIN_CODE`
	const ordinaryKeys = `SSH_PUBLIC_KEY KEYMAP BYPASS PROXY_BYPASS KEY KEYBOARD SORT_KEY PASSAGE PINNED VAULT`
	for keys, want := range map[string]bool{secretKeys: true, ordinaryKeys: false} {
		for key := range strings.FieldsSeq(keys) {
			masked := newMasker("vault_*, JOIN_CODE", nil).Mask(contextKey(key), value.Plain("hunter2"))
			if masked.IsSecret() != want {
				t.Errorf("%s is shown as %s", key, masked)
			}
		}
	}
}

// secretsInTexts gives each text as people may see it. The secret is always hunter2.
var secretsInTexts = map[string]string{
	"postgres://app:hunter2@db/x":                   "postgres://app:(secret)@db/x",
	"amqp://app:p@hunter2@mq:5672":                  "amqp://app:(secret)@mq:5672",
	"Server=db;Password=hunter2;User=app":           "Server=db;Password=(secret);User=app",
	"#cloud-config\npassword: hunter2\nhostname: a": "#cloud-config\npassword: (secret)\nhostname: a",
	"chpasswd:\n  list: |\n    root:hunter2\n":      "chpasswd:\n  list: |\n    root:(secret)\n",
	"token: |\n  hunter2\n  more\nnext: 1":          "token: |\n  (secret)\nnext: 1",
	"#!/bin/sh\nexport DB_PASS='hunter2'\nrun":      "#!/bin/sh\nexport DB_PASS='(secret)'\nrun",
	"curl -X POST \\\n  -uadmin:hunter2 x":          "curl -X POST \\\n  -uadmin:(secret) x",
	`echo "{\"password\": \"hunter2\"}"`:            `echo "{\"password\": \"(secret)\"}"`,
	"chpasswd:\n  list:\n  - \"root:hunter2\"":      "chpasswd:\n  list:\n  - \"root:(secret)\"",
	`{"pin_pw":2222,"token":hunter2}`:               `{"pin_pw":(secret),"token":(secret)}`,
	"password:\n  hunter2\nnext: 1":                 "password:\n  (secret)\nnext: 1",
	"'password' => 'hunter2',":                      "'password' => '(secret)',",
	"DB_PASS=\"one\nhunter2\" run":                  "DB_PASS=\"(secret)\" run",
	"password: 'it''s hunter2'":                     "password: '(secret)'",
	"Server=db;Password=two hunter2;":               "Server=db;Password=(secret);",
	"app:hunter2@tcp(db:3306)/x":                    "app:(secret)@tcp(db:3306)/x",
	"echo root:hunter2 | chpasswd":                  "echo root:(secret) | chpasswd",
	"mysql -u root -phunter2 shop":                  "mysql -u root -p(secret) shop",
	`{"user": "app", "api_key": "hunter2"}`:         `{"user": "app", "api_key": "(secret)"}`,
	"curl -H 'Authorization: Bearer hunter2' x":     "curl -H 'Authorization: Bearer (secret)' x",
	"-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY---": "-----BEGIN PRIVATE KEY-----\n(secret)\n" +
		"-----END PRIVATE KEY---",
}

func TestASecretWithinATextIsMaskedAndNotStored(t *testing.T) {
	for text, want := range secretsInTexts {
		masked := newMasker("", nil).Mask(contextKey("DATA"), value.Plain(text))
		if masked.String() != want || masked.Reveal() != text {
			t.Errorf("%q is shown as %q", text, masked)
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(text))
		for _, form := range []string{text, encoded, "echo " + encoded + " | base64 -d"} {
			stored, err := json.Marshal(newMasker("", nil).Mask(contextKey("DATA"), value.Plain(form)))
			if err != nil || strings.Contains(string(stored), "hunter2") ||
				strings.Contains(string(stored), encoded[:len(encoded)-4]) {
				t.Errorf("%q is stored as %s, %v", form, stored, err)
			}
		}
	}
}

func TestWhatOnlyLooksLikeASecretIsShown(t *testing.T) {
	for _, text := range []string{
		"https://example.org:8443/a@b", "ops ALL=(ALL) NOPASSWD:ALL", "PasswordAuthentication: no",
		`mysql -p"$DB_PASS" shop`,
		"password: ${ROOT_PW}", "PASSWORD_FILE=/run/pw", "ssh_pwauth: true", "secrets:\n  - name: db",
		"git@example.org:team/repo",
	} {
		if masked := newMasker("", nil).Mask(contextKey("DATA"), value.Plain(text)); masked.IsSecret() {
			t.Errorf("%q is shown as %q", text, masked)
		}
	}
}

func TestAVMsOwnSecretsAreMaskedInItsOtherValues(t *testing.T) {
	vm := &model.VM{
		Tags: value.Attrs{
			"UNLOCK":      "open-sesame",
			"DB_PASSWORD": "hunter2",
			"DSN":         "db hunter2 5432",
			"LOGIN":       "open-sesame",
			"ROLE":        "web",
		},
		Inputs: map[core.Key]model.Input{"UNLOCK": {Type: model.InputPassword}},
	}
	for key, want := range map[core.Key]string{
		"UNLOCK": "(secret)",
		"LOGIN":  "(secret)",
		"DSN":    "db (secret) 5432",
		"ROLE":   "web",
	} {
		if got := newMasker("", vm).Stored(core.Field{Section: core.SectionTags, Key: key}); got.String() != want {
			t.Errorf("%s is shown as %q, want %q", key, got, want)
		}
	}
}

func TestAValueThatDescribesASecretIsNotLookedForElsewhere(t *testing.T) {
	vm := &model.VM{Tags: value.Attrs{"TOKEN_LIFETIME": "3600", "TIMEOUT": "3600"}}
	if got := newMasker("", vm).Stored(core.Field{Section: core.SectionTags, Key: "TIMEOUT"}); got.IsSecret() {
		t.Error("the timeout is masked")
	}
}

func BenchmarkMaskingManyAssignments(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "pw=$A;pw=secret%d;b=", i)
		}
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			for b.Loop() {
				plan.Edit{Field: contextKey("DATA"), After: value.Plain(text.String())}.Masked(newMasker("", nil))
			}
		})
	}
}
