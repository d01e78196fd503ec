package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"oneplan/cmd/shared/setup"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/value"
	"oneplan/internal/sealing"
	"oneplan/one"
	"oneplan/store"
	"oneplan/test/tuitest"
	"oneplan/ui"
	"oneplan/web"
	"oneplan/web/templates"
)

// aVM matches a row of the list of VMs.
const aVM = `vm-\d+ +(running|hold)`

// measureScreens runs both UIs within this program, so they have no memory of their own to show.
func (b *bench) measureScreens(size int) {
	history := store.At(filepath.Join(b.dir, "history.db"))
	defer func() { check(history.Close()) }()
	cloud := must(one.New(one.Settings{Endpoint: b.URL, Session: value.Secret(b.Session)}))
	b.measureTerminal(app.Session{App: app.New(history), Cloud: cloud}, size)
	if b.only.MatchString("dashboard") {
		b.measureDashboard(app.New(history), cloud, size)
	}
}

// measureTerminal times the way from the start of the UI to each screen.
func (b *bench) measureTerminal(session app.Session, size int) {
	reach := func(name string, keysAndPatterns ...string) {
		b.compare("terminal: "+name, size, func() cost {
			var terminal *tuitest.Terminal
			defer func() { terminal.Close() }()
			return timed(func() {
				options := ui.Options{Place: ui.Place{Service: session}, Getenv: func(string) string { return "" }}
				terminal = must(tuitest.Start(options, 160, 50))
				check(terminal.Await("Needs attention"))
				for i := 0; i < len(keysAndPatterns); i += 2 {
					check(terminal.Type(keysAndPatterns[i]))
					check(terminal.Await(keysAndPatterns[i+1]))
				}
			})
		}, nil)
	}
	reach("first screen")
	reach("first screen, filled in", "", fmt.Sprint(size, " VMs"))

	reach("first VMs", "1", aVM)
	reach("a VM's page", "1", aVM, "<enter>", "Addresses")
	for _, view := range browse.Views {
		reach("list "+view.Word(), ":"+view.Word()+"<enter>", `(?s)(^ 1 of \d|There are none).*space mark`)
	}
}

// measureDashboard times each list and the page of its first row, once what they show has been read.
func (b *bench) measureDashboard(program *app.App, cloud *one.Client, size int) {
	dashboard := newServer(program, cloud)
	defer dashboard.Close()
	front := httptest.NewServer(dashboard)
	defer front.Close()
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	name, password, _ := strings.Cut(b.Session, ":")
	ask := func(method, path string, form url.Values) string {
		request := must(http.NewRequest(method, front.URL+path, strings.NewReader(form.Encode())))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := browser.Do(request)
		check(err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			log.Panicf("%s: %s", response.Request.URL, response.Status)
		}
		return string(must(io.ReadAll(response.Body)))
	}
	get := func(path string) string { return ask(http.MethodGet, path, nil) }
	measure := func(name, path string) {
		b.compare("dashboard: "+name, size, func() cost { return timed(func() { get(path) }) }, nil)
	}
	credentials := url.Values{"username": {name}, "password": {password}, "next": {"/staged"}}
	ask(http.MethodPost, "/login", credentials)
	first := timed(func() { get("/") })
	b.compare("dashboard: first screen, once", size, func() cost { return first }, nil)
	for _, view := range browse.Views {
		path := templates.ListPath(view)
		row := regexp.MustCompile(`href="(` + path + `/\w*\d+)"`).FindStringSubmatch(get(path))
		measure(path, path)
		if row != nil {
			measure(path+"/ID", row[1])
		}
	}
	for _, path := range []string{"/", "/search?q=vm-1", "/vms/new", "/problems", "/plans", "/history"} {
		get(path)
		measure(path, path)
	}
}

func newServer(program *app.App, cloud *one.Client) *web.Server {
	return must(web.New(context.Background(), web.Options{
		App:   program,
		As:    setup.Connectors(cloud),
		Cloud: cloud.Endpoint(),
		Key:   must(sealing.New()),
		Log:   slog.New(slog.DiscardHandler),
	}))
}
