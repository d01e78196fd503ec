package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/policy"
	"oneplan/core/preview"
	"oneplan/web/templates"
)

// visit is one request. Once it is known to be signed in, it has a session, and the session's cloud as of then.
type visit struct {
	server *Server
	w      http.ResponseWriter
	r      *http.Request
	ctx    context.Context

	session *session
	app     app.Service
	site    core.Site
}

// handler answers a visit, or gives an error for a page about that.
type handler func(*visit) error

// refusal is an error with its own status.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func (s *Server) open(maxBody int64, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{server: s, w: w, r: r, ctx: r.Context()}
		v.serve(maxBody, h)
	}
}

func (s *Server) signedIn(maxBody int64, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{server: s, w: w, r: r, ctx: r.Context()}
		if !v.resumeSession() {
			// A form that cannot be read is only not kept.
			_ = v.readForm(largestKeptForm)
			v.toLogin()
			return
		}
		v.serve(maxBody, h)
	}
}

func (v *visit) serve(maxBody int64, h handler) {
	err := v.readForm(maxBody)
	if err == nil {
		err = h(v)
	}
	if err != nil {
		v.fail(err)
	}
}

func (v *visit) readForm(maxBody int64) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxBody)
	err := v.r.ParseForm()
	if err == nil {
		// With all of the body allowed in memory, no upload reaches the disk.
		err = v.r.ParseMultipartForm(maxBody)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal{
			http.StatusRequestEntityTooLarge,
			fmt.Sprintf("this is more than the %g MB that can be sent here", float64(maxBody*100>>20)/100),
		}
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return refusal{http.StatusBadRequest, "the address or the form cannot be read"}
	}
	return nil
}

// value gives a field of the request, with the line ends that were typed: a browser sends each as CR LF.
func (v *visit) value(name string) string {
	return strings.ReplaceAll(v.r.Form.Get(name), "\r\n", "\n")
}

// paging gives the requested page of so many items, or the nearest that there is.
func (v *visit) paging(total, size int) templates.Paging {
	page, _ := strconv.Atoi(v.value("page"))
	return templates.NewPaging(v.r.URL, page, size, total)
}

// frame takes the notice out of the session: it is shown once.
func (v *visit) frame() templates.Frame {
	frame := v.frameWithoutNotice()
	if v.session != nil && !isPoll(v.r) {
		v.session.with(func(state *state) {
			frame.Notice = state.notice
			state.notice = browse.Remark{}
		})
	}
	return frame
}

func (v *visit) frameWithoutNotice() templates.Frame {
	s := v.server
	frame := templates.Frame{
		Site:     v.site,
		Here:     v.r.URL.RequestURI(),
		Outage:   v.outage(),
		ReadOnly: s.ReadOnly,
		Demo:     s.DemoLogins != "",
		HasDrift: s.Watch != nil && v.site.Caller.IsAdmin(),
		Stopping: s.isStopping(),
	}
	if v.session != nil {
		v.session.with(func(state *state) {
			frame.SignedIn = true
			frame.Staged = state.draft.Len()
		})
		frame.Typed = v.keptFields()
	}
	return frame
}

func (v *visit) render(status int, page templ.Component) error {
	templ.Handler(page, templ.WithStatus(status)).
		ServeHTTP(v.w, v.r.WithContext(templates.InZone(v.r.Context(), v.site.Zone)))
	return nil
}

func (v *visit) redirect(path string) error {
	if isPoll(v.r) {
		v.w.Header().Set("HX-Redirect", path)
	} else {
		http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	}
	return nil
}

// tell shows a line on the next page.
func (v *visit) tell(notice browse.Remark) {
	v.session.with(func(state *state) { state.notice = notice })
}

var ownPath = regexp.MustCompile(`^/([a-z][!-\[\]-~]*)?$`)

// wayBack gives the page of this site that a parameter names, or else fallback.
func (v *visit) wayBack(name, fallback string) string {
	if path := v.value(name); ownPath.MatchString(path) {
		return path
	}
	return fallback
}

// cameFrom gives the page of this site that the visitor was on, or else the overview.
func (v *visit) cameFrom() string {
	from, err := url.Parse(v.r.Referer())
	if err == nil && from.Host == v.r.Host && ownPath.MatchString(from.RequestURI()) {
		return from.RequestURI()
	}
	return "/"
}

var downloadPath = regexp.MustCompile(`^/export/|/download/`)

func (v *visit) toLogin() {
	path := "/login"
	next := v.r.URL.RequestURI()
	// After a download, the browser would stay on the sign-in page.
	if v.isPost() || downloadPath.MatchString(v.r.URL.Path) {
		next = v.backToForm()
	}
	if next != "/" {
		path += "?" + url.Values{"next": {next}}.Encode()
	}
	if v.r.Header.Get("HX-Request") != "" {
		v.w.Header().Set("HX-Redirect", path)
		return
	}
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
}

func (v *visit) fail(err error) {
	status := http.StatusInternalServerError
	text := err.Error()
	own, isOwn := errors.AsType[refusal](err)
	_, byReview := errors.AsType[app.ReviewError](err)
	_, byPolicy := errors.AsType[policy.DeniedError](err)
	_, isOfWindow := errors.AsType[app.WindowError](err)
	switch {
	case isOwn:
		status = own.status
	case byReview, byPolicy, errors.Is(err, app.ErrReadOnly):
		status = http.StatusForbidden
	case errors.Is(err, app.ErrWrongAnswer), errors.Is(err, app.ErrNoProbing), isOfWindow:
		status = http.StatusUnprocessableEntity
	case errors.Is(err, app.ErrStopping):
		status = http.StatusServiceUnavailable
	case errors.Is(err, core.ErrUnauthenticated) && v.session != nil:
		v.server.endSession(v.session, "credentials refused")
		v.toLogin()
		return
	case errors.Is(err, core.ErrAbsent):
		status = http.StatusNotFound
		text = "there is nothing at this address that you may see"
	case errors.Is(err, core.ErrForbidden):
		status = http.StatusForbidden
	case errors.Is(err, core.ErrUnavailable):
		status = http.StatusServiceUnavailable
		v.noteContact(err)
	case v.ctx.Err() != nil:
		status = http.StatusServiceUnavailable
		text = "this took too long"
	default:
		v.server.Log.Error("request failed", "path", v.r.URL.Path, "error", text)
	}
	if isPoll(v.r) {
		v.w.Header().Set("HX-Refresh", "true")
		return
	}
	// Which has no error.
	_ = v.render(status, templates.Failure(v.frame(), http.StatusText(status), sentence(text), v.backToForm()))
}

// sentence makes an error's text fit for a page.
func sentence(text string) string {
	text = preview.Safe(text)
	if text != "" && 'a' <= text[0] && text[0] <= 'z' && !startsWithAName.MatchString(text) {
		text = string(text[0]-'a'+'A') + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

var startsWithAName = regexp.MustCompile(`^\S*[:.]|^(vm|oned) `)
