package web

import (
	"errors"
	"net/http"
	"strings"

	"oneplan/api"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/web/templates"
)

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

	name := strings.TrimSpace(v.r.PostForm.Get("username"))
	password := v.r.PostForm.Get("password")
	address := api.AddressOf(v.ctx)
	if name == "" || password == "" || strings.Contains(name, ":") {
		return v.showLogin(http.StatusUnauthorized,
			"Give your user name, which has no colon, and your password or a login token.")
	}
	credentials := api.Credentials(name, password)
	var cloud app.Cloud
	var site core.Site
	err := s.door.Try(v.w, v.r, name, func() (err error) {
		// A client that hangs up must not get an uncounted try.
		cloud, site, err = s.connect(s.ctx, credentials, core.NoID)
		return err
	})
	switch {
	case errors.Is(err, api.ErrTooManySignIns):
		return v.showLogin(http.StatusTooManyRequests, "Too many sign-ins have failed. Try again in a minute.")
	case errors.Is(err, core.ErrUnauthenticated):
		// Without the name: that is where passwords are typed by mistake.
		s.Log.Warn("sign-in refused", "address", address)
		return v.showLogin(http.StatusUnauthorized,
			"OpenNebula refused these credentials: a wrong password, an expired token or a disabled user.")
	case err != nil:
		s.Log.Error("sign-in failed", "error", err.Error())
		return v.showLogin(http.StatusServiceUnavailable,
			"OpenNebula cannot be asked who you are. "+sentence(err.Error()))
	}
	if status, problem := v.checkSecondFactor(site); problem != "" {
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

// checkSecondFactor gives the problem with the one-time code, if the user needs one.
func (v *visit) checkSecondFactor(site core.Site) (status int, problem string) {
	switch err := v.server.door.CheckCode(v.w, v.r, site, v.r.PostForm.Get("code")); {
	case err == nil:
		return http.StatusOK, ""
	case errors.Is(err, api.ErrNeedsCode):
		return http.StatusUnauthorized, "This account has a second factor. Give your password again, with the " +
			"one-time code from your authenticator."
	case errors.Is(err, api.ErrTooManyCodes):
		return http.StatusTooManyRequests, "Too many one-time codes were wrong. Try again in a minute."
	case !errors.Is(err, api.ErrWrongCode):
		v.server.Log.Error("sign-in failed", "error", err.Error())
		return http.StatusServiceUnavailable, "The one-time code cannot be checked at present. Try again later."
	}
	v.server.Log.Warn("one-time code refused", "user", site.Caller.Name)
	return http.StatusUnauthorized,
		"The one-time code is wrong, or has been used. Give your password again, with the next code."
}

func (v *visit) signOut() error {
	v.server.endSession(v.session, "signed out")
	cookie := v.server.cookie(v.r, "")
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	return v.redirect("/login")
}
