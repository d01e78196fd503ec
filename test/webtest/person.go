package webtest

import (
	"bytes"
	"html"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"oneplan/test/onetest"
)

// Person makes bare requests with the cookies of one browser, follows redirects, and waits out the page for waiting.
type Person struct {
	t      testing.TB
	base   string
	Client *http.Client
	// Header goes with every request.
	Header http.Header
}

// NewPerson gives somebody who has not signed in.
func NewPerson(t testing.TB, base string) *Person {
	jar, _ := cookiejar.New(nil) // which has no error
	return &Person{t, base, &http.Client{Jar: jar, Transport: onetest.HTTP.Transport}, http.Header{}}
}

// Page is an answer.
type Page struct {
	by     *Person
	Status int
	Header http.Header
	// Path is where the redirects have led, with its query.
	Path, Body string
}

func (p *Person) send(method, path, contentType string, body io.Reader) Page {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.base+path, body)
	if err != nil {
		p.t.Fatal(err)
	}
	maps.Copy(request.Header, p.Header)
	request.Header.Set("Content-Type", contentType)
	request.Host = p.Header.Get("Host")
	response, err := p.Client.Do(request)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		p.t.Fatal(err)
	}
	page := Page{p, response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(data)}
	if strings.HasPrefix(page.Path, "/wait/") && strings.Contains(page.Body, `id="poll"`) {
		time.Sleep(20 * time.Millisecond)
		return p.Get(page.Path)
	}
	return page
}

// Get asks for a page.
func (p *Person) Get(path string) Page {
	p.t.Helper()
	return p.send(http.MethodGet, path, "", nil)
}

// Post sends a form, given as names and values in turn.
func (p *Person) Post(path string, pairs ...string) Page {
	p.t.Helper()
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return p.send(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// Upload sends files, given as names and contents in turn.
func (p *Person) Upload(pairs ...string) Page {
	p.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	// Nothing that writes to a buffer fails.
	for i := 0; i < len(pairs); i += 2 {
		file, _ := form.CreateFormFile("files", pairs[i])
		_, _ = io.WriteString(file, pairs[i+1])
	}
	_ = form.Close()
	return p.send(http.MethodPost, "/plans", form.FormDataContentType(), &body)
}

// SignIn takes "user:password".
func (p *Person) SignIn(credentials string) *Person {
	p.t.Helper()
	name, password, _ := strings.Cut(credentials, ":")
	p.Post("/login", "username", name, "password", password, "next", "/staged").Shows("Sign out")
	return p
}

// Await asks for a page until its text matches.
func (p *Person) Await(path, pattern string) Page {
	p.t.Helper()
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		if page := p.Get(path); regexp.MustCompile(pattern).MatchString(page.Text()) || time.Since(began) > patience {
			return page.Shows(pattern)
		}
	}
}

var tags = regexp.MustCompile(`<[^>]*>`)

// Text gives the page without its markup, on one line.
func (p Page) Text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(p.Body, " "))), " ")
}

// fillsIn matches a page that a browser would ask for again in a moment, because more of it is on its way.
var fillsIn = regexp.MustCompile(`hx-trigger="(every 1s|load delay:)`)

// Shows fails the test unless the text matches each pattern. It follows a page that is still filling in.
func (p Page) Shows(patterns ...string) Page {
	p.by.t.Helper()
	began := time.Now()
	for _, pattern := range patterns {
		for !regexp.MustCompile(pattern).MatchString(p.Text()) {
			if !fillsIn.MatchString(p.Body) || time.Since(began) > patience {
				p.by.t.Fatalf("%s (%d) does not show %s:\n%.3000s", p.Path, p.Status, pattern, p.Text())
			}
			time.Sleep(20 * time.Millisecond)
			p = p.by.Get(p.Path)
		}
	}
	return p
}

// Lacks fails the test if any of the texts is anywhere in the body.
func (p Page) Lacks(texts ...string) Page {
	p.by.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.Body, text) {
			p.by.t.Errorf("%s holds %q:\n%.3000s", p.Path, text, p.Text())
		}
	}
	return p
}

// Is fails the test for any other status.
func (p Page) Is(status int) Page {
	p.by.t.Helper()
	if p.Status != status {
		p.by.t.Fatalf("%s gives %d, want %d:\n%.3000s", p.Path, p.Status, status, p.Text())
	}
	return p
}

// Digest gives the first that the page has.
func (p Page) Digest() string { return regexp.MustCompile(`sha256:\w{64}`).FindString(p.Body) }

// Apply confirms the plan or the resume on the page, with more fields if it needs them.
func (p Page) Apply(pairs ...string) Page {
	p.by.t.Helper()
	return p.by.Post(p.Path+"/apply", append(pairs, "digest", p.Digest())...)
}

// Decide submits, approves or rejects the plan on the page.
func (p Page) Decide(decision, comment string) Page {
	p.by.t.Helper()
	return p.by.Post(p.Path+"/review", "digest", p.Digest(), "decision", decision, "comment", comment)
}

// Arrives waits while the page is one of work that goes on.
func (p Page) Arrives() Page {
	p.by.t.Helper()
	for began := time.Now(); strings.HasPrefix(p.Path, "/wait/") && strings.Contains(p.Body, `id="poll"`) &&
		time.Since(began) < patience; time.Sleep(100 * time.Millisecond) {
		p = p.by.Get(p.Path)
	}
	return p
}

// Ends waits until the run on the page has that status.
func (p Page) Ends(status string) Page {
	p.by.t.Helper()
	return p.by.Await(p.Shows(`History / run \w+`).Path, `/ run \w+ `+status)
}
