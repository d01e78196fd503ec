// Package api is the service over HTTP: the handlers that a server mounts, and the client that the terminal uses.
// Each operation is declared once, and its handler, its call and its OpenAPI description follow from that.
package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"oneplan/core/history"
	"oneplan/core/planfile"
	"oneplan/core/policy"
)

// Prefix starts the path of every operation.
const Prefix = "/api/v1/"

// Revision changes whenever a client and a server could misunderstand each other: with a new operation, kind or field.
// Each side sends its own in revisionHeader.
const Revision = 1

const revisionHeader = "Oneplan-Revision"

// The limits on the body of a request.
const (
	usualLimit = 2 << 20
	// planLimit is for a plan file, or for what specs ask for.
	planLimit = planfile.MaxSize
)

// The media types of replies.
const (
	jsonType   = "application/json"
	streamType = "application/x-ndjson"
	fileType   = "application/vnd.sqlite3"
)

// route is what the server and the description know of an operation.
type route struct {
	name, doc string
	in, out   reflect.Type
	limit     int64
	// writes says that it goes by the caller's rights as they are now, and outdates what has been read.
	writes bool
	// isShared says that a caller who allows it may get the reply to an earlier call of the same user.
	isShared bool
	// streams says that its reply is a line for each event, and then one for the result.
	streams bool
	// handle decodes a request's body, and gives the result.
	handle func(ctx context.Context, c *call, body []byte) (any, error)
}

// routes holds every operation.
var routes []*route

// operation is a route with the types that its caller has.
type operation[In, Out any] struct{ *route }

// nothing is the input or the result of an operation that has none.
type nothing struct{}

// define declares an operation. traits has its name, its doc and whatever else is not the usual.
func define[In, Out any](traits route, serve func(context.Context, *call, In) (Out, error)) operation[In, Out] {
	traits.in = reflect.TypeFor[In]()
	traits.out = reflect.TypeFor[Out]()
	traits.limit = cmp.Or(traits.limit, usualLimit)
	traits.handle = func(ctx context.Context, c *call, body []byte) (any, error) {
		var in In
		if err := decodeInput(body, &in); err != nil {
			return nil, err
		}
		if own, hasPolicies := any(in).(interface{ ownPolicies() []policy.File }); hasPolicies {
			c.OwnPolicies = own.ownPolicies()
		}
		return serve(ctx, c, in)
	}
	routes = append(routes, &traits)
	return operation[In, Out]{&traits}
}

// decodeInput refuses an unknown key: a misspelt window must not mean "now".
func decodeInput(body []byte, into any) error {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil && decoder.More() {
		err = errors.New("there is more text after the object")
	}
	if err != nil {
		return Refusal{http.StatusBadRequest, fmt.Sprintf("the request cannot be read: %.200s", err)}
	}
	return nil
}

// line is one of a streamed reply. Each has one of these, and only the last has a Result or an Error.
type line struct {
	// Waiting tells of an object that planning waits for.
	Waiting *history.Event `json:"waiting,omitzero"`
	// Listing is a part of a list. Only the first has the Cloud.
	Listing *listing        `json:"listing,omitzero"`
	Result  json.RawMessage `json:"result,omitzero"`
	Error   *failure        `json:"error,omitzero"`
}
