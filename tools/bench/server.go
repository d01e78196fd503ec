package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"oneplan/api"
	"oneplan/core/app"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/store"
	"oneplan/test/tuitest"
	"oneplan/ui"
)

// team is a server within this program, with a slow line to its terminals.
type team struct {
	*bench
	url string
	// calls counts those that the server has made to oned.
	calls atomic.Int64
}

// measureServer times the terminal's jobs through a server that is 20 ms away.
func (b *bench) measureServer(size int) {
	const latency = 20 * time.Millisecond
	if !b.only.MatchString("server") {
		return
	}
	t := &team{bench: b}
	oned := must(url.Parse(b.URL))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: oned.Scheme, Host: oned.Host})
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.calls.Add(1)
		proxy.ServeHTTP(w, r)
	}))
	defer counter.Close()
	history := store.At(filepath.Join(b.dir, "server.db"))
	defer func() { check(history.Close()) }()
	server := newServer(app.New(history), must(one.New(one.Settings{Endpoint: counter.URL + oned.Path})))
	defer server.Close()
	line := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		server.ServeHTTP(w, r)
	}))
	defer line.Close()
	t.url = line.URL

	b.write("one-team.hcl", "vms \"team\" {\nmatch = { tags = { TEAM = \"team-7\" } }\ntags = { A = 1 }\n}")
	for _, job := range [][]string{{"vm-0", "list", "vm"}, {"vm-0", "export", "vm"}, {"", "plan", "one-team.hcl"}} {
		through := b.job(job[0], append(job[1:], "--server", t.url)...)
		b.compare("server: "+job[1]+", beside the same without", size, through, b.job(job[0], job[1:]...))
	}
	t.measureTerminal(size)
	alone, many := t.callsFor(1), t.callsFor(50)
	fmt.Fprintf(b.table, "server: calls to oned in 30 s, of 50 terminals beside one\t%d\t%d\t%d\t%.2f\t\t\n", size,
		many,
		alone, float64(many)/float64(alone))
}

func (t *team) connect() *api.Client {
	return must(api.Connect(context.Background(), api.Settings{Address: t.url, Credentials: value.Secret(t.Session)}))
}

// measureTerminal times the screen, and so includes up to one frame of waiting for it to be drawn.
func (t *team) measureTerminal(size int) {
	open := func() *tuitest.Terminal {
		options := ui.Options{Place: ui.Place{Service: t.connect()}, Getenv: func(string) string { return "" }}
		terminal := must(tuitest.Start(options, 160, 50))
		check(terminal.Await(fmt.Sprint(size, " VMs")))
		return terminal
	}
	press := func(terminal *tuitest.Terminal, keys, pattern string) cost {
		return timed(func() {
			check(terminal.Type(keys))
			check(terminal.Await(pattern))
		})
	}
	t.compare("server: a list's first rows, once read", size, func() cost {
		terminal := open()
		defer terminal.Close()
		t.readList()
		return press(terminal, "1", aVM)
	}, nil)
	terminal := open()
	defer terminal.Close()
	press(terminal, "1", fmt.Sprint("1 of ", size, " *$"))
	row := 1
	t.compare("server: from a key to the screen", size, func() cost {
		row++
		return press(terminal, "j", fmt.Sprint(row, " of ", size))
	}, nil)
}

// readList asks for the VMs as a terminal's list does, and decodes nothing.
func (t *team) readList() {
	request := must(http.NewRequest(http.MethodPost, t.url+api.Prefix+"list", strings.NewReader(`{"kinds":["vm"]}`)))
	name, password, _ := strings.Cut(t.Session, ":")
	request.SetBasicAuth(name, password)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Cache-Control", "max-stale")
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	if must(io.Copy(io.Discard, response.Body)) == 0 || response.StatusCode != http.StatusOK {
		log.Panicf("the list: %s", response.Status)
	}
}

// callsFor counts what terminals cost oned that keep the list of VMs up to date, each at the pace of the real one.
func (t *team) callsFor(terminals int) int64 {
	const length, pause = 30 * time.Second, 5 * time.Second
	// What has been read before is too old by then.
	time.Sleep(2 * pause)
	t.calls.Store(0)
	end := time.Now().Add(length)
	var all sync.WaitGroup
	for i := range terminals {
		all.Go(func() {
			time.Sleep(pause * time.Duration(i) / time.Duration(terminals))
			for time.Now().Before(end) {
				took := timed(t.readList).time
				time.Sleep(min(max(pause, 5*took), time.Until(end)))
			}
		})
	}
	all.Wait()
	return t.calls.Load()
}
