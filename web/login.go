package web

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-chi/httprate"

	"oneplan/core"
	"oneplan/core/value"
	"oneplan/web/templates"
)

// How many sign-ins from one address may fail in a minute: for one name, and for all.
const failuresPerName, failuresPerAddress = 5, 30

// door limits sign-ins. It lets one be tried at a time, so that each is counted before the next begins.
type door struct {
	turn              chan struct{}
	byName, byAddress *httprate.RateLimiter
	// lastCode holds, for each user, the period of the last one-time code that was accepted.
	lastCode map[core.ID]time.Time
}

func newDoor() *door {
	limiter := func(failures int) *httprate.RateLimiter {
		return httprate.NewRateLimiter(failures, time.Minute, httprate.WithResponseHeaders(httprate.ResponseHeaders{}))
	}
	return &door{make(chan struct{}, 1), limiter(failuresPerName), limiter(failuresPerAddress), map[core.ID]time.Time{}}
}

func (d *door) isShut(address, name string) bool {
	// Counters in memory give no error.
	_, forName, _ := d.byName.Status(address + " " + name)
	_, forAddress, _ := d.byAddress.Status(address)
	return forName >= failuresPerName || forAddress >= failuresPerAddress
}

func (v *visit) loginPage() error {
	if v.server.findSession(v.r) != nil {
		return v.redirect(v.wayBack("next", "/"))
	}
	if _, err := v.r.Cookie(v.server.cookie(v.r, "").Name); err == nil {
		return v.showLogin(http.StatusOK,
			"Your session has ended, and what it had staged is gone. Its plans and runs are still here.")
	}
	return v.showLogin(http.StatusOK, "")
}

func (v *visit) showLogin(status int, problem string) error {
	return v.render(status, templates.Login(templates.LoginPage{
		Cloud:      v.server.Cloud,
		DemoLogins: v.server.DemoLogins,
		Next:       v.wayBack("next", "/"),
		Name:       v.r.PostForm.Get("username"),
		Problem:    problem,
	}))
}

func (v *visit) signIn() error {
	s := v.server
	door := v.server.door
	name := strings.TrimSpace(v.r.PostForm.Get("username"))
	password := v.r.PostForm.Get("password")
	address := httprate.CanonicalizeIP(middleware.GetClientIP(v.ctx))
	if name == "" || password == "" || strings.Contains(name, ":") {
		return v.showLogin(http.StatusUnauthorized,
			"Give your user name, which has no colon, and your password or a login token.")
	}
	select {
	case door.turn <- struct{}{}:
		defer func() { <-door.turn }()
	case <-v.ctx.Done():
		return v.ctx.Err()
	}
	if door.isShut(address, name) {
		v.w.Header().Set("Retry-After", "60")
		return v.showLogin(http.StatusTooManyRequests, "Too many sign-ins have failed. Try again in a minute.")
	}
	// The server takes no blank in a name, and its LDAP driver reads this in place of one.
	credentials := value.Secret(strings.ReplaceAll(name, " ", "%20") + ":" + password)
	// A client that hangs up must not get an uncounted try.
	cloud, site, err := s.connect(s.ctx, credentials, core.NoID)
	switch {
	case errors.Is(err, core.ErrUnauthenticated):
		door.byName.OnLimit(v.w, v.r, address+" "+name)
		door.byAddress.OnLimit(v.w, v.r, address)
		// Without the name: that is where passwords are typed by mistake.
		s.Log.Warn("sign-in refused", "address", address)
		return v.showLogin(http.StatusUnauthorized,
			"OpenNebula refused these credentials: a wrong password, an expired token or a disabled user.")
	case err != nil:
		s.Log.Error("sign-in failed", "error", err.Error())
		return v.showLogin(http.StatusServiceUnavailable,
			"OpenNebula cannot be asked who you are. "+sentence(err.Error()))
	}
	if status, problem := v.checkSecondFactor(site.Caller); problem != "" {
		return v.showLogin(status, problem)
	}
	if earlier := s.findSession(v.r); earlier != nil {
		s.endSession(earlier, "signed in anew")
	}
	v.adopt(s.beginSession(credentials, cloud, site))
	http.SetCookie(v.w, s.cookie(v.r, v.session.token))
	s.Log.Info("signed in", "user", site.Caller.Name, "admin", site.Caller.IsAdmin(), "address", address)
	return v.redirect(v.wayBack("next", "/"))
}

// checkSecondFactor gives the problem with the one-time code, if the user needs one. Wrong codes are counted for
// the account, from whichever address: whoever gets this far has the password.
func (v *visit) checkSecondFactor(user core.Caller) (status int, problem string) {
	door := v.server.door
	code := v.r.PostForm.Get("code")
	account := "code of " + user.ID.String()
	_, failures, _ := door.byName.Status(account)
	switch {
	case user.SecondFactor.IsAbsent():
	case strings.TrimSpace(code) == "":
		return http.StatusUnauthorized, "This account has a second factor. Give your password again, with the " +
			"one-time code from your authenticator."
	case failures >= failuresPerName:
		return http.StatusTooManyRequests, "Too many one-time codes were wrong. Try again in a minute."
	case !door.acceptsCode(user, code):
		door.byName.OnLimit(v.w, v.r, account)
		v.server.Log.Warn("one-time code refused", "user", user.Name)
		return http.StatusUnauthorized,
			"The one-time code is wrong, or has been used. Give your password again, with the next code."
	}
	return http.StatusOK, ""
}

func (v *visit) signOut() error {
	v.server.endSession(v.session, "signed out")
	cookie := v.server.cookie(v.r, "")
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	return v.redirect("/login")
}
