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

	"oneplan/core/app"
)

// Variable holds the address where a command line, which others can read, should not.
const Variable = "ONEPLAN_NOTIFY"

const (
	// patience is how long one post may take, and lastPatience how long the end of the program waits for them all.
	patience     = 10 * time.Second
	lastPatience = 2 * time.Second
	mostWaiting  = 100
)

// Webhook posts one notice after the other, in the background. Its address is a secret, and is in no error.
type Webhook struct {
	address         string
	complain        func(error)
	waiting         chan string
	closing, closed chan struct{}
}

// Open checks the address. complain hears of each notice that does not arrive.
func Open(address string, complain func(error)) (*Webhook, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("--notify takes an address that starts with https:// or http://")
	}
	w := &Webhook{address, complain, make(chan string, mostWaiting), make(chan struct{}), make(chan struct{})}
	go w.postAll()
	return w, nil
}

// Notify never waits.
func (w *Webhook) Notify(notice app.Notice) {
	select {
	case w.waiting <- textOf(notice):
	default:
		w.complain(errors.New("a notice was dropped, because the webhook is too slow"))
	}
}

// Close gives the notices that are left a moment to arrive.
func (w *Webhook) Close() {
	close(w.closing)
	select {
	case <-w.closed:
	case <-time.After(lastPatience):
		w.complain(errors.New("a notice may not have arrived: the webhook does not answer"))
	}
}

func (w *Webhook) postAll() {
	defer close(w.closed)
	for {
		select {
		case text := <-w.waiting:
			if err := w.post(text); err != nil {
				w.complain(fmt.Errorf("a notice did not arrive: %w", err))
			}
		case <-w.closing:
			if len(w.waiting) == 0 {
				return
			}
		}
	}
}

var client = &http.Client{
	Timeout:       patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (w *Webhook) post(text string) error {
	body, _ := json.Marshal(map[string]string{"text": text}) // a map of texts always encodes
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, w.address, bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's address is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		// The error has the address in it.
		return errors.New("the webhook cannot be reached")
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answers with the status %d", response.StatusCode)
	}
	return nil
}
