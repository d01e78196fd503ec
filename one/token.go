package one

import (
	"context"
	"errors"
	"math"
	"time"

	"oneplan/core"
	"oneplan/core/value"
)

// AddToken lets the caller sign in with a token until a time. If the caller's own token is for one group, so is that.
func (c *Client) AddToken(ctx context.Context, token value.Value, until time.Time) error {
	// The server takes 0 to revoke, and less for a token that never ends.
	seconds := min(max(time.Until(until).Seconds(), 1), math.MaxInt32)
	return c.login(ctx, token, int(seconds))
}

// RevokeToken ends one token of the caller's.
func (c *Client) RevokeToken(ctx context.Context, token value.Value) error {
	return c.login(ctx, token, 0)
}

func (c *Client) login(ctx context.Context, token value.Value, seconds int) error {
	if token.Reveal() == "" {
		// The server would revoke all of the user's tokens.
		return errors.New("a token cannot be empty")
	}
	site, err := c.Site(ctx)
	if err != nil {
		return err
	}
	group := core.NoID
	if site.Caller.PrimaryGroup.Name == "" {
		group = site.Caller.PrimaryGroup.ID
	}
	_, err = c.write(ctx, "one.user.login", site.Caller.Name, token.Reveal(), seconds, int(group))
	return err
}
