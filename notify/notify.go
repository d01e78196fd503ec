// Package notify posts notices to a chat's webhook, in the form that Slack and Mattermost accept.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"

	"oneplan/core/app"
)

// Variable holds the address where a command line, which others can read, should not.
const Variable = "ONEPLAN_NOTIFY"

const (
	// patience is how long one post may take, and lastPatience how long the end of the program waits for them all.
	patience     = 10 * time.Second
	lastPatience = 2 * time.Second
	// A notice is tried again after firstPause, and then ever more slowly, until longestRetry has passed.
	firstPause   = 200 * time.Millisecond
	longestRetry = 15 * time.Minute
	mostWaiting  = 100
)

// Webhook posts one notice after the other, in the background. Its address is a secret, and is in no error.
type Webhook struct {
	address         string
	complain        func(error)
	waiting         chan message
	closing, closed chan struct{}
	// giveUp ends the post that is under way, and fails those after it.
	giveUp context.CancelFunc
}

type message struct {
	text string
	// lost may be nil.
	lost func()
}

// Open checks the address. complain hears of each notice that does not arrive.
func Open(address string, complain func(error)) (*Webhook, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("--notify takes an address that starts with https:// or http://")
	}
	ctx, giveUp := context.WithCancel(context.Background())
	w := &Webhook{
		address:  address,
		complain: complain,
		waiting:  make(chan message, mostWaiting),
		closing:  make(chan struct{}),
		closed:   make(chan struct{}),
		giveUp:   giveUp,
	}
	go w.postAll(ctx)
	return w, nil
}

// Notify never waits for the webhook.
func (w *Webhook) Notify(notice app.Notice) {
	m := message{textOf(notice), notice.Lost}
	select {
	case w.waiting <- m:
	default:
		w.lose(m, errors.New("the webhook is too slow, so it was dropped"))
	}
}

func (w *Webhook) lose(m message, cause error) {
	w.complain(fmt.Errorf("a notice did not arrive: %w", cause))
	if m.lost != nil {
		m.lost()
	}
}

// Close gives the notices that are left a moment to arrive.
func (w *Webhook) Close() {
	close(w.closing)
	timer := time.AfterFunc(lastPatience, w.giveUp)
	defer timer.Stop()
	defer w.giveUp()
	<-w.closed
}

func (w *Webhook) postAll(ctx context.Context) {
	defer close(w.closed)
	for {
		select {
		case m := <-w.waiting:
			if err := w.deliver(ctx, m.text); err != nil {
				w.lose(m, err)
			}
		case <-w.closing:
			if len(w.waiting) == 0 {
				return
			}
		}
	}
}

// deliver gives the last failure, if no try succeeds.
func (w *Webhook) deliver(ctx context.Context, text string) (failure error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = firstPause
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		failure = w.post(ctx, text)
		return struct{}{}, failure
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(longestRetry))
	if err == nil {
		return nil
	}
	return failure
}

var client = &http.Client{
	Timeout:       patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (w *Webhook) post(ctx context.Context, text string) error {
	body, _ := json.Marshal(map[string]string{"text": text}) // a map of texts always encodes
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address, bytes.NewReader(body))
	if err != nil {
		return backoff.Permanent(errors.New("the webhook's address is not valid"))
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		// The error has the address in it.
		return errors.New("the webhook cannot be reached, or does not answer")
	}
	defer response.Body.Close()
	refusal := fmt.Errorf("the webhook answers with the status %d", response.StatusCode)
	switch status := response.StatusCode; {
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return refusal
	case status >= http.StatusMultipleChoices:
		return backoff.Permanent(refusal)
	}
	return nil
}
