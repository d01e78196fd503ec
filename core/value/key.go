package value

import "strings"

// Key names a field within its section.
type Key string

// ServerName is the key's name in a template.
func (k Key) ServerName() string { return strings.ToUpper(string(k)) }

// IsStorable reports whether a template can have the key.
func (k Key) IsStorable() bool {
	for i, c := range k {
		isDigit := '0' <= c && c <= '9'
		if (c < 'A' || c > 'Z') && c != '_' && (!isDigit || i == 0) {
			return false
		}
	}
	return k != "" && !strings.HasPrefix(string(k), "XML")
}
