package sim

import (
	"errors"
	"strings"
)

// call is a request whose caller is known and whose parameters have the right types.
type call struct {
	caller *user
	params []any
}

// param gives a parameter, or fallback for an optional one that was left out.
func param[T any](c *call, index int, fallback T) T {
	if index < len(c.params) {
		return c.params[index].(T)
	}
	return fallback
}

func (c *call) int(index int) int     { return param(c, index, 0) }
func (c *call) text(index int) string { return param(c, index, "") }
func (c *call) bool(index int) bool   { return param(c, index, false) }

// method is a handler with its parameters after the session: i, s, b, a (array of int) and
// n (any number). Those after a bar are optional.
type method struct {
	signature string
	handle    func(*Server, *call) (any, error)
}

func (m method) accepts(params []any) bool {
	required, optional, _ := strings.Cut(m.signature, "|")
	if len(params) < len(required) {
		return false
	}
	for i, kind := range required + optional {
		if i < len(params) && !strings.ContainsRune(kindsOf(params[i]), kind) {
			return false
		}
	}
	return true
}

func kindsOf(value any) string {
	switch value := value.(type) {
	case int:
		return "in"
	case float64:
		return "n"
	case string:
		return "s"
	case bool:
		return "b"
	case []any:
		for _, item := range value {
			if _, isInt := item.(int); !isInt {
				return ""
			}
		}
		return "a"
	}
	return ""
}

// Call runs a method without HTTP. The first parameter is the session, the result is an int or a
// string, and an error is a *Refusal.
func (s *Server) Call(name string, params ...any) (any, error) {
	found, known := methods[name]
	if !known {
		return nil, refuse(faultMethod, "Method '%s' not defined", name)
	}
	if len(params) == 0 || kindsOf(params[0]) != "s" || !found.accepts(params[1:]) {
		return nil, refuse(faultType, "Parameters of %s are missing or of the wrong type", name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hasCrashed {
		return nil, refuse(codeInternal, "The real oned would have crashed by now.")
	}
	var result any
	caller, err := s.authenticate(params[0].(string))
	if err == nil {
		result, err = found.handle(s, &call{caller, params[1:]})
	}
	if err == nil {
		return result, nil
	}
	code := codeInternal
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		code = refusal.Code
	}
	return nil, refuse(code, "[%s] %s", name, err)
}
