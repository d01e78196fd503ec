package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"oneplan/api"
	"oneplan/cmd/shared/setup"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
	"oneplan/internal/clouds"
	"oneplan/one"
	"oneplan/ui/cli"
)

// remote is the way to one server.
type remote struct {
	settings api.Settings
	// unread is why the settings have no credentials.
	unread error
	logins loginFile
}

func throughServer(target cli.Target, places setup.Places) (cli.Backend, error) {
	if len(target.ZoneEndpoints) > 0 {
		return cli.Backend{}, errors.New("a server reaches the zones itself; give --zone-endpoint to oneweb")
	}
	address, err := api.CleanAddress(target.Getenv(clouds.ServerVariable))
	if err != nil {
		return cli.Backend{}, err
	}
	ofCloud, err := one.LoadServer(target.Getenv)
	r := &remote{settings: api.Settings{Address: address, Roots: ofCloud.Roots}, logins: loginFileFor(places, address)}
	r.settings.Credentials, r.unread = one.LoadCredentials(target.Getenv, places.Settings...)

	return cli.Backend{Connect: r.connect, LogIn: r.logIn, Close: func() error { return nil }}, err
}

// user is empty if there are no credentials.
func (r *remote) user() string {
	name, _, _ := strings.Cut(r.settings.Credentials.Reveal(), ":")
	return name
}

// connect signs in with the token that login has kept or, if there is none or it is refused, with the credentials.
func (r *remote) connect(ctx context.Context, readOnly bool) (app.Service, error) {
	settings := r.settings
	settings.ReadOnly = readOnly
	if r.unread != nil && !errors.Is(r.unread, one.ErrNoCredentials) {
		return nil, r.unread
	}
	if kept, isKept := r.logins.find(r.user()); isKept {
		withToken := settings
		withToken.Credentials = value.Secret(kept.User + ":" + kept.Token)
		client, err := api.Connect(ctx, withToken)
		if !errors.Is(err, core.ErrUnauthenticated) {
			return client, err
		}
		if err := r.logins.put(keptLogin{User: kept.User}); err != nil {
			return nil, err
		}
	}
	if r.unread != nil {
		return nil, fmt.Errorf("%w, or use onetui login", r.unread)
	}
	return api.Connect(ctx, settings)
}

func (r *remote) logIn(ctx context.Context, ask cli.Prompter) (user string, until time.Time, _ error) {
	if errors.Is(r.unread, one.ErrNoCredentials) {
		r.settings.Credentials, r.unread = askForCredentials(ask)
	}
	if r.unread != nil {
		return "", until, r.unread
	}
	former, _ := r.logins.find(r.user())
	login, err := api.LogIn(ctx, r.settings, "", former.Token)
	if errors.Is(err, api.ErrNeedsCode) {
		var code string
		if code, err = ask("One-time code", false); err == nil {
			login, err = api.LogIn(ctx, r.settings, code, former.Token)
		}
	}
	if err != nil {
		return "", until, err
	}
	return r.user(), login.Expires, r.logins.put(keptLogin{r.user(), login})
}

func askForCredentials(ask cli.Prompter) (value.Value, error) {
	name, err := ask("User name", false)
	if err != nil {
		return value.Value{}, err
	}
	password, err := ask("Password", true)
	return api.Credentials(strings.TrimSpace(name), password), err
}
