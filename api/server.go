package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

// longestCall ends a call. Planning can wait for VMs that are between states.
const longestCall = 30 * time.Minute

// Options are what the API works with.
type Options struct {
	App *app.App
	// As gives the zones for "user:password".
	As   func(credentials value.Value) app.Connector
	Door *Door
	// Key seals the tokens that it issues.
	Key      app.Key
	ReadOnly bool
	// SignedIn, if set, is told the user of each request, and Changed of each call that may have changed something.
	SignedIn func(r *http.Request, user string)
	Changed  func()
}

// Server answers the requests below Prefix. They must have the client's address from chi's middleware.
type Server struct {
	Options
	http.Handler
	proposals proposals
	replies   sharedReplies

	mu       sync.Mutex
	accounts map[value.Value]*account
}

// call is one request of a caller who has signed in.
type call struct {
	app.Session
	server      *Server
	w           http.ResponseWriter
	r           *http.Request
	credentials value.Value
	site        core.Site
	// reply takes the lines of a streamed reply.
	reply *reply
}

// New gives the API of a server.
func New(options Options) *Server {
	s := &Server{Options: options, accounts: map[value.Value]*account{}}
	r := chi.NewRouter()
	r.Use(middleware.SetHeader(revisionHeader, strconv.Itoa(Revision)))
	r.Use(middleware.Compress(1, jsonType, streamType, fileType))
	r.Get(Prefix+"openapi.json", serveDescription)
	for _, op := range routes {
		r.Post(Prefix+op.name, func(w http.ResponseWriter, r *http.Request) {
			if err := s.serve(w, r, op); err != nil {
				refuse(w, err)
			}
		})
	}
	unknown := func(w http.ResponseWriter, r *http.Request) {
		text := "there is no such operation; each takes a POST, and " + Prefix + "openapi.json lists them"
		refuse(w, cmp.Or[error](checkRevision(r), Refusal{http.StatusNotFound, text}))
	}
	r.NotFound(unknown)
	r.MethodNotAllowed(unknown)
	s.Handler = r
	return s
}

// Outdate has everything read anew, after a change that has not come through the API.
func (s *Server) Outdate() { s.replies.outdate() }

func refuse(w http.ResponseWriter, err error) {
	own, status := failureOf(err)
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(line{Error: own}) // a caller who has left needs no answer
}

// checkRevision lets a program through that names none: it goes by the description.
func checkRevision(r *http.Request) error {
	named := r.Header.Get(revisionHeader)
	theirs, _ := strconv.Atoi(named) // what is no number counts as older than any
	if named == "" || theirs == Revision {
		return nil
	}
	return Refusal{http.StatusConflict, revisionsDiffer(theirs, Revision).Error()}
}

func revisionsDiffer(client, server int) error {
	if client < server {
		return errors.New("this onetui is older than the server, and the two cannot work together; upgrade onetui")
	}
	return errors.New("the server is older than this onetui, and the two cannot work together; upgrade oneweb")
}

// serve gives an error only if it has written no reply.
func (s *Server) serve(w http.ResponseWriter, r *http.Request, op *route) error {
	if err := checkRevision(r); err != nil {
		return err
	}
	zone, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("zone"), core.NoID.String()))
	if err != nil {
		return Refusal{http.StatusBadRequest, "zone must be the id of a zone"}
	}
	c, err := s.signIn(w, r, op, core.ID(zone))
	if err != nil {
		return err
	}
	if s.SignedIn != nil {
		s.SignedIn(r, c.site.Caller.Name)
	}
	// A browser sends this type to another site only after asking it.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != jsonType {
		return Refusal{http.StatusUnsupportedMediaType, "a request must have the Content-Type " + jsonType}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, op.limit))
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		text := fmt.Sprintf("this is more than the %d MB that can be sent here; split the spec", op.limit>>20)
		return Refusal{http.StatusRequestEntityTooLarge, text}
	}
	if err != nil {
		return Refusal{http.StatusBadRequest, "the request has broken off"}
	}
	// A writer that takes no deadline has none either.
	deadlines := http.NewResponseController(w)
	_ = deadlines.SetReadDeadline(time.Time{})
	_ = deadlines.SetWriteDeadline(time.Now().Add(longestCall))
	if op == backUp.route {
		if err := decodeInput(body, &nothing{}); err != nil {
			return err
		}
		return c.sendBackup(r.Context())
	}
	s.replyTo(c, op, body).sendTo(r.Context(), w)
	return nil
}

// replyTo begins the work on a call, unless the caller takes the reply to an earlier one.
func (s *Server) replyTo(c *call, op *route, body []byte) *reply {
	ctx := c.r.Context()
	c.reply = newReply()
	if op.isShared && c.r.Header.Get("Cache-Control") == allowsRecent {
		key := replyKey{c.credentials, c.site.Zone, op, string(body)}
		if earlier := s.replies.share(key, c.reply, s.App.Queue.LastChange()); earlier != nil {
			return earlier
		}
		// Others may be waiting for it after this caller has left.
		ctx = context.WithoutCancel(ctx)
	}
	work := func() {
		ctx, stop := context.WithTimeout(ctx, longestCall)
		defer stop()
		var result any
		err := panics.Catch(func() (err error) {
			result, err = op.handle(ctx, c, body)
			return err
		})
		if op.writes {
			s.Outdate()
		}
		if op.writes && s.Changed != nil {
			s.Changed()
		}
		c.reply.end(result, err, op.streams)
	}
	if op.streams {
		go work()
	} else {
		work()
	}
	return c.reply
}

// IsPoll tells a terminal that keeps itself up to date from a person's command.
func IsPoll(r *http.Request) bool {
	return r.URL.Path == Prefix+progress.name || r.Header.Get("Cache-Control") == allowsRecent
}
