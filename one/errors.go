package one

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// The error codes of oned that mean the same in every release.
const (
	codeAuthentication = 256
	codeAuthorization  = 512
	codeNoExists       = 1024
	codeInternal       = 8192
)

// Refusal is the server's own "no".
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

var (
	noLeader = regexp.MustCompile(`Cannot process request, (no leader|oned cluster)`)
	// runningQuota may pass: oned gives running usage back only a moment after it shows a VM as off.
	runningQuota = regexp.MustCompile(`reached for RUNNING_\w+ quota`)
	// forwardLost matches the report of a follower, or of a slave zone, that it did not hear back.
	forwardLost = regexp.MustCompile(`(?i)federation master|libcurl|transport|timed out|timeout was reached`)
	// echo matches the part of a parse error that repeats the values sent, secrets among them.
	echo         = regexp.MustCompile(`(?s)Error parsing: .*`)
	methodPrefix = regexp.MustCompile(`^\[one\.[\w.]+\] (User \[\d+\] : )?`)
)

// Unwrap sorts the refusal into one of core's errors, if it is of such a kind.
func (r *Refusal) Unwrap() error {
	switch {
	case noLeader.MatchString(r.Message):
		return core.ErrUnavailable
	case r.Code == codeAuthentication:
		return core.ErrUnauthenticated
	case r.Code == codeAuthorization:
		return core.ErrForbidden
	case r.Code == codeNoExists:
		return core.ErrAbsent
	case r.Code == codeInternal && forwardLost.MatchString(r.Message):
		return core.ErrReplyLost
	}
	return nil
}

// mayPass reports whether a call that failed was not carried out, and may succeed in a moment.
func mayPass(err error) bool {
	refusal, refused := errors.AsType[*Refusal](err)
	return errors.Is(err, core.ErrUnavailable) || refused && runningQuota.MatchString(refusal.Message)
}

func withoutEcho(message string) string {
	return echo.ReplaceAllString(message, "the server could not parse a value")
}

func (c *Client) refusal(code int, message string) *Refusal {
	if code == codeAuthentication {
		user, _, _ := strings.Cut(c.session.Load().Reveal(), ":")
		return &Refusal{
			code,
			fmt.Sprintf("%s refused the credentials of %q: wrong password, expired token or disabled user", c.shown,
				user),
		}
	}
	message = withoutEcho(methodPrefix.ReplaceAllString(message, ""))
	// A fault may quote the request.
	return &Refusal{code, strings.ReplaceAll(message, c.session.Load().Reveal(), value.Masked)}
}

// failure is a call that got no answer from oned.
type failure struct {
	message string
	kind    error
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

func (c *Client) notOned(why string) error {
	return &failure{
		message: fmt.Sprintf("%s is not an OpenNebula XML-RPC endpoint (%s): check ONE_XMLRPC, which usually ends in "+
			":2633/RPC2", c.shown, why),
	}
}

func (c *Client) statusFailure(status int) error {
	answer := fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))
	if status == http.StatusBadGateway || status == http.StatusServiceUnavailable ||
		status == http.StatusGatewayTimeout {
		return &failure{fmt.Sprintf("cannot reach oned behind %s: %s", c.shown, answer), core.ErrUnavailable}
	}
	return c.notOned("it answered " + answer)
}

func (c *Client) transportFailure(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{
			message: fmt.Sprintf("cannot trust %s: %v; put its CA's certificate in ONE_CERT_DIR", c.shown,
				untrusted.Err),
		}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &failure{
			fmt.Sprintf("%s did not answer within %s (ONE_XMLRPC_TIMEOUT)", c.shown, c.settings.Timeout),
			core.ErrUnavailable,
		}
	case strings.Contains(err.Error(), "malformed HTTP"):
		return c.notOned("it does not speak HTTP")
	}
	return &failure{fmt.Sprintf("cannot reach %s: %v", c.shown, err), core.ErrUnavailable}
}
