package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Span is the place of a secret in a text: text[Start:End].
type Span struct{ Start, End int }

// Find gives the places of the secrets in a text, in order and without overlaps. known are secrets from elsewhere.
func (k Keys) Find(text string, known []string) []Span {
	spans := append(findKnown(text, known), k.findEncoded(text, known)...)
	// Most values are one word or one number. Every form and every assignment has one of these bytes.
	if strings.ContainsAny(text, "=:$ \t\n\r\f") {
		spans = slices.Concat(spans, findForms(text), k.findAssigned(text))
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	var merged []Span
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
			continue
		}
		merged = append(merged, span)
	}
	return merged
}

// Short secrets occur in other texts by chance. Below shortestAnywhere they count only as a whole word,
// and below shortestAsWord only as the whole text.
const (
	shortestAnywhere = 6
	shortestAsWord   = 4
)

func findKnown(text string, known []string) (spans []Span) {
	for _, secret := range known {
		if secret == "" || isSwitch(secret) || len(secret) < shortestAsWord && secret != text {
			continue
		}
		for from := 0; ; {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			span := Span{from + at, from + at + len(secret)}
			isWord := !isNameByteAt(text, span.Start-1) && !isNameByteAt(text, span.End)
			if isWord || len(secret) >= shortestAnywhere {
				spans = append(spans, span)
			}
			from = span.End
		}
	}
	return spans
}

// forms are the well-known ways to write a secret, which is each pattern's first group. A pattern is tried only
// on a text that has its hint, because a search for that is many times faster.
var forms = []struct {
	hint    string
	pattern *regexp.Regexp
}{
	{"://", regexp.MustCompile(`://[^\s:/@]*:([^\s@]*[^\s@/](?:@[^\s@/]+)*)@`)},
	{"PRIVATE KEY", regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----\s*(.+?)\s*(?:-----END |$)`)},
	{"$", regexp.MustCompile(`(\$(?:1|2[aby]|5|6|y|apr1|argon2id?)\$[\w./=,+$-]{20,})`)},
	{"chpasswd", regexp.MustCompile(`(?m)^[ \t-]*["']?[a-z_][\w.-]*:(\S+?)["']?[ \t]*$`)},
	{
		"chpasswd",
		regexp.MustCompile(`[\s"'][a-z_$][\w.{}-]*:([^\s"'][^\n]*?)["']?[ \t]*\|[ \t]*(?:sudo )?[\w/]*chpasswd`),
	},
	{"chpasswd", regexp.MustCompile(`chpasswd[ \t]*<<<[ \t]*["']?[\w.-]+:([^\s"']+)`)},
	{"@tcp(", regexp.MustCompile(`\w:([^\s:]+)@tcp\(`)},
	{"uthorization", authorization},
	{"AUTHORIZATION", authorization},
	{"curl", regexp.MustCompile(`curl\b(?:\\\n|[^\n])*?\s(?:-u *|--user[ =]+)["']?[^\s:]+:([^\s"']+)`)},
	{"mysql", mysqlPassword},
	{"mariadb", mysqlPassword},
	{"redis-cli", regexp.MustCompile(`redis-cli\b[^\n|;&]*?\s-a +("[^"\n]+"|'[^'\n]+'|\S+)`)},
	{"=", regexp.MustCompile(`[?&](?:key|auth)=([^\s&#"']+)`)},
	{"sshpass", regexp.MustCompile(`sshpass +-p *("[^"\n]+"|'[^'\n]+'|\S+)`)},
	{"--", regexp.MustCompile(`--[a-z-]*(?:password|passwd|token|secret|api-key) +("[^"\n]+"|'[^'\n]+'|[^\s-]\S*)`)},
	{" '", regexp.MustCompile(`(?i)(?:IDENTIFIED BY|PASSWORD) +'([^'\n]+)'`)},
}

var (
	authorization = regexp.MustCompile(`(?i)authorization: *(?:Bearer|Basic|Token) +([^\s"']+)`)
	mysqlPassword = regexp.MustCompile(`(?:mysql|mariadb)\w*\b(?:\\\n|[^\n])*?\s["']?-p("[^"\n]+"|'[^'\n]+'|\S+)`)
)

func findForms(text string) (spans []Span) {
	for _, form := range forms {
		if !strings.Contains(text, form.hint) {
			continue
		}
		for _, match := range form.pattern.FindAllStringSubmatchIndex(text, -1) {
			span := Span{match[2], match[3]}
			if found := text[span.Start:span.End]; !isReference(found) && !portAndPath.MatchString(found) {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// portAndPath is what only looks like a password in an address such as https://host:8443/@scope.
var portAndPath = regexp.MustCompile(`^\d{2,5}/`)

// reference is a variable or a command's output, which stands for a secret and is none.
var reference = regexp.MustCompile(`^"?(\$[A-Z_][A-Z0-9_]*(\[[^\]]*\])?|\$\{\w+\}|\$\(.*|\{\{.*)"?$`)

func isReference(text string) bool { return reference.MatchString(text) }

// findEncoded gives each run of base64 whose text holds a secret.
func (k Keys) findEncoded(text string, known []string) (spans []Span) {
	const shortestRun = 16
	start := 0
	for end := 0; end <= len(text); end++ {
		if end < len(text) && isBase64Byte(text[end]) {
			continue
		}
		if end-start >= shortestRun {
			decoded, err := base64.RawStdEncoding.DecodeString(text[start:end])
			if err == nil && utf8.Valid(decoded) && len(k.Find(string(decoded), known)) > 0 {
				spans = append(spans, Span{start, end})
			}
		}
		start = end + 1
	}
	return spans
}

// Decode gives the text that a whole value is the base64 of, if it is that.
func Decode(value string) (string, bool) {
	const shortest = 8
	if len(value) < shortest || !isBase64Byte(value[0]) {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err != nil || !utf8.Valid(decoded) || slices.Contains(decoded, 0) {
		return "", false
	}
	return string(decoded), true
}

func isLetterOrDigit(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9'
}

func isBase64Byte(b byte) bool { return isLetterOrDigit(b) || b == '+' || b == '/' }

func isNameByteAt(text string, at int) bool {
	return at >= 0 && at < len(text) && (isLetterOrDigit(text[at]) || text[at] == '_' || text[at] == '-')
}
