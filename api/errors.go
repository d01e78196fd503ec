package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/policy"
	"oneplan/internal/panics"
)

// Refusal is an error with an HTTP status of its own.
type Refusal struct {
	Status int
	Text   string
}

func (r Refusal) Error() string { return r.Text }

// ErrProposalGone is for a proposal that the server has not made, or no longer keeps.
var ErrProposalGone = errors.New("the server no longer has this preview, so nothing was written; plan again")

// failure is an error as a reply has it.
type failure struct {
	Message string `json:"message"`
	// Code tells programs what it is. Details are what some codes come with.
	Code    string          `json:"code"`
	Details json.RawMessage `json:"details,omitzero"`
}

// errorKind is one that callers can tell from others.
type errorKind struct {
	code   string
	status int
	// find gives the details of an error that is of the kind, and rebuild the error for those.
	find    func(error) (details any, isOfKind bool)
	rebuild func(details []byte) error
}

func sentinel(code string, status int, cause error) errorKind {
	return errorKind{
		code:    code,
		status:  status,
		find:    func(err error) (any, bool) { return nil, errors.Is(err, cause) },
		rebuild: func([]byte) error { return cause },
	}
}

func typed[E error](code string, status int) errorKind {
	return errorKind{
		code:   code,
		status: status,
		find:   func(err error) (any, bool) { return errors.AsType[E](err) },
		rebuild: func(details []byte) error {
			var cause E
			if err := json.Unmarshal(details, &cause); err != nil {
				return err
			}
			return cause
		},
	}
}

var errorKinds = []errorKind{
	typed[app.SpecErrors]("spec-errors", http.StatusUnprocessableEntity),
	typed[*app.MissingSecrets]("missing-secrets", http.StatusUnprocessableEntity),
	typed[app.InputError]("invalid", http.StatusUnprocessableEntity),
	typed[app.WindowError]("window", http.StatusUnprocessableEntity),
	typed[app.ReviewError]("review", http.StatusForbidden),
	typed[policy.DeniedError]("denied", http.StatusForbidden),
	typed[app.SignalError]("signal", http.StatusConflict),
	typed[*app.StaleError]("stale", http.StatusConflict),
	typed[*app.UndoneError]("undone", http.StatusConflict),
	typed[*app.DestroyedError]("destroyed", http.StatusConflict),
	typed[*history.HeldError]("held", http.StatusConflict),
	typed[*history.PlanUsedError]("plan-used", http.StatusConflict),
	sentinel("nothing-to-resume", http.StatusConflict, app.ErrNothingToResume),
	sentinel("not-observed", http.StatusConflict, app.ErrNotObserved),
	sentinel("deletes", http.StatusUnprocessableEntity, app.ErrDeletes),
	sentinel("wrong-answer", http.StatusUnprocessableEntity, app.ErrWrongAnswer),
	sentinel("read-only", http.StatusForbidden, app.ErrReadOnly),
	sentinel("stopping", http.StatusServiceUnavailable, app.ErrStopping),
	sentinel("proposal-gone", http.StatusGone, ErrProposalGone),
	sentinel("unauthenticated", http.StatusUnauthorized, core.ErrUnauthenticated),
	sentinel("needs-code", http.StatusUnauthorized, ErrNeedsCode),
	sentinel("absent", http.StatusNotFound, core.ErrAbsent),
	sentinel("forbidden", http.StatusForbidden, core.ErrForbidden),
	sentinel("cloud-unavailable", http.StatusServiceUnavailable, core.ErrUnavailable),
	sentinel("internal", http.StatusInternalServerError, panics.ErrInternal),
}

// failureOf gives an error for a reply, with the status of that.
func failureOf(err error) (*failure, int) {
	for _, kind := range errorKinds {
		details, isOfKind := kind.find(err)
		if !isOfKind {
			continue
		}
		own := &failure{Message: err.Error(), Code: kind.code}
		if details != nil {
			own.Details, _ = json.Marshal(details) // they are plain data
		}
		return own, kind.status
	}
	if refusal, isRefusal := errors.AsType[Refusal](err); isRefusal {
		return &failure{Message: err.Error(), Code: "refused"}, refusal.Status
	}
	return &failure{Message: err.Error(), Code: "failed"}, http.StatusUnprocessableEntity
}

// remoteError has the server's words, and a cause for errors.Is and errors.As.
type remoteError struct {
	message string
	causes  []error
}

func (e *remoteError) Error() string   { return e.message }
func (e *remoteError) Unwrap() []error { return e.causes }

func (f *failure) asError() error {
	remote := &remoteError{message: f.Message}
	for _, kind := range errorKinds {
		if kind.code == f.Code {
			remote.causes = []error{kind.rebuild(f.Details)}
		}
	}
	return remote
}

// unreachable also counts as core.ErrUnavailable, so that a list says that it is offline and tries again.
func unreachable(server string, cause any) error {
	return &remoteError{
		message: fmt.Sprintf("the server at %s cannot be reached: %v", server, cause),
		causes:  []error{app.ErrUnreachable, core.ErrUnavailable},
	}
}
