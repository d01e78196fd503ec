package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/value"
)

// reply is one that is being made. Several callers can be sent it, each from its beginning.
type reply struct {
	began time.Time

	mu sync.Mutex
	// status and mediaType are set with the first of the chunks.
	status    int
	mediaType string
	chunks    [][]byte
	size      int
	// took is zero until it has ended. grown is closed and replaced with each chunk.
	took      time.Duration
	hasFailed bool
	grown     chan struct{}
}

func newReply() *reply { return &reply{began: time.Now(), grown: make(chan struct{})} }

// add takes a line of a streamed reply. It is safe for concurrent use.
func (r *reply) add(event line) {
	chunk, err := json.Marshal(event)
	if err != nil {
		r.end(nil, err, true)
		return
	}
	r.put(chunk, http.StatusOK, streamType, false)
}

// end takes the result. A failure has its own status, unless lines have been sent already.
func (r *reply) end(result any, err error, streams bool) {
	var last line
	if err == nil {
		last.Result, err = json.Marshal(result)
	}
	chunk := []byte(last.Result)
	status := http.StatusOK
	mediaType := jsonType
	if err != nil {
		last.Error, status = failureOf(err)
	} else if streams {
		mediaType = streamType
	}
	if err != nil || streams {
		chunk, _ = json.Marshal(last) // its parts have been encoded already
	}
	r.put(chunk, status, mediaType, true)
}

func (r *reply) put(chunk []byte, status int, mediaType string, isLast bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.took > 0 {
		return
	}
	r.status = cmp.Or(r.status, status)
	r.mediaType = cmp.Or(r.mediaType, mediaType)
	r.chunks = append(r.chunks, append(chunk, '\n'))
	r.size += len(chunk)
	if isLast {
		r.took = max(time.Since(r.began), 1)
		r.hasFailed = status != http.StatusOK
	}
	close(r.grown)
	r.grown = make(chan struct{})
}

// sendTo returns when the reply has ended, or the caller has left.
func (r *reply) sendTo(ctx context.Context, w http.ResponseWriter) {
	for sent := 0; ; {
		r.mu.Lock()
		chunks, hasEnded, grown := r.chunks[sent:], r.took > 0, r.grown
		if sent == 0 && len(chunks) > 0 {
			w.Header().Set("Content-Type", r.mediaType)
			w.WriteHeader(r.status)
		}
		r.mu.Unlock()
		for _, chunk := range chunks {
			if _, err := w.Write(chunk); err != nil {
				return
			}
			sent++
			if !hasEnded || len(chunks) > 1 {
				_ = http.NewResponseController(w).Flush() // the next write fails too
			}
		}
		if hasEnded {
			return
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return
		}
	}
}

// allowsRecent is the Cache-Control of a request that takes the reply to an earlier call.
const allowsRecent = "max-stale"

// sharedBudget is the most bytes that shared replies may take.
const sharedBudget = 256 << 20

// replyKey has the credentials: what those may see is oned's to say, and a token can be for fewer groups than its user.
type replyKey struct {
	credentials value.Value
	zone        core.ID
	op          *route
	body        string
}

// sharedReplies lets the lists of all terminals of one user cost oned no more than one terminal's do.
type sharedReplies struct {
	mu      sync.Mutex
	all     map[replyKey]*reply
	changed time.Time
}

func (s *sharedReplies) outdate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed = time.Now()
}

// share gives an earlier reply that is recent enough and began after the last change. If there is none, it gives nil
// and keeps the new one for others.
func (s *sharedReplies) share(key replyKey, own *reply, changed time.Time) *reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := 0
	for other, earlier := range s.all {
		held, isRecent := earlier.measure()
		if !isRecent || earlier.began.Before(changed) || earlier.began.Before(s.changed) {
			delete(s.all, other)
		} else {
			size += held + len(other.body)
		}
	}
	if s.all == nil {
		s.all = map[replyKey]*reply{}
	}
	earlier := s.all[key]
	if earlier == nil && size < sharedBudget {
		s.all[key] = own
	}
	return earlier
}

// measure takes a reply for recent as long as one terminal would wait before it asks again.
func (r *reply) measure() (size int, isRecent bool) {
	const shortestPause = 5 * time.Second
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.size, r.took == 0 || !r.hasFailed && time.Since(r.began) < r.took+max(shortestPause, 5*r.took)
}
