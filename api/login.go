package api

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/value"
)

// tokenPrefix starts a token that the server has issued.
const tokenPrefix = "oneplan-token."

// loginLasts is how long such a token holds.
const loginLasts = 12 * time.Hour

// issuedToken is sealed, so it proves that its user has given a one-time code here. Text is a token of OpenNebula's.
// The key that names it is one that no other sealed value has.
type issuedToken struct {
	User core.ID `json:"issued_to"`
	Text string  `json:"issued_token"`
}

// openToken gives the zero token for a password, or for a token of OpenNebula's own.
func (s *Server) openToken(password string) (issued issuedToken, _ error) {
	sealed, isIssued := strings.CutPrefix(password, tokenPrefix)
	if isIssued && (s.Key.Open(sealed, &issued) != nil || issued.Text == "") {
		return issuedToken{}, fmt.Errorf("%w: this server has not issued that token; use onetui login",
			core.ErrUnauthenticated)
	}
	return issued, nil
}

// Login is a token that takes the place of a user's password and one-time code.
type Login struct {
	Token   string    `json:"token"`
	Expires time.Time `json:"expires"`
}

type loginInput struct {
	Code string `json:"code,omitzero"`
	// Replaces is an earlier token, which is revoked.
	Replaces string `json:"replaces,omitzero"`
}

var logIn = define(route{name: "login", doc: "Takes a one-time code, and issues a token for 12 hours.", writes: true},
	func(ctx context.Context, c *call, in loginInput) (Login, error) {
		user := c.site.Caller
		if err := c.server.Door.CheckCode(c.w, c.r, c.site, in.Code); err != nil {
			return Login{}, err
		}
		if former, _ := c.server.openToken(in.Replaces); former.Text != "" {
			// It may have ended already, and otherwise will.
			_ = c.Cloud.RevokeToken(ctx, value.Secret(former.Text))
		}
		issued := issuedToken{User: user.ID, Text: rand.Text() + rand.Text()}
		expires := time.Now().Add(loginLasts).UTC().Truncate(time.Second)
		sealed, err := c.server.Key.Seal(issued)
		if err != nil {
			return Login{}, err
		}
		if err := c.Cloud.AddToken(ctx, value.Secret(issued.Text), expires); err != nil {
			return Login{}, err
		}
		return Login{tokenPrefix + sealed, expires}, nil
	})

// LogIn gives a token for the user of the settings. It revokes an earlier one, unless that is empty.
func LogIn(ctx context.Context, settings Settings, code, replaces string) (Login, error) {
	client, err := newClient(settings)
	if err != nil {
		return Login{}, err
	}
	return logIn.call(ctx, client, loginInput{code, replaces})
}
