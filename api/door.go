package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5/middleware"
	"github.com/go-chi/httprate"
	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
)

// How many sign-ins from one address may fail in a minute: for one name, and for all.
const failuresPerName, failuresPerAddress = 5, 30

// codePeriod is how long each of Sunstone's one-time codes lasts.
const codePeriod = 30 * time.Second

// Door limits sign-ins. The dashboard and the API share one, so that neither gives further tries.
type Door struct {
	// turn lets one sign-in be tried at a time, so that each is counted before the next begins.
	turn              chan struct{}
	byName, byAddress *httprate.RateLimiter

	// mu lets one code be checked at a time, and history knows which have been used.
	mu      sync.Mutex
	history *app.App
}

// NewDoor gives one at which nobody has failed yet.
func NewDoor(history *app.App) *Door {
	limiter := func(failures int) *httprate.RateLimiter {
		return httprate.NewRateLimiter(failures, time.Minute, httprate.WithResponseHeaders(httprate.ResponseHeaders{}))
	}
	return &Door{
		turn:      make(chan struct{}, 1),
		byName:    limiter(failuresPerName),
		byAddress: limiter(failuresPerAddress),
		history:   history,
	}
}

// Why somebody is not let in.
var (
	ErrTooManySignIns = Refusal{http.StatusTooManyRequests, "too many sign-ins have failed; try again in a minute"}
	ErrTooManyCodes   = Refusal{http.StatusTooManyRequests, "too many one-time codes were wrong; try again in a minute"}
	ErrNeedsCode      = Refusal{http.StatusUnauthorized, "this account has a second factor; sign in with onetui login"}
	ErrWrongCode      = Refusal{http.StatusUnauthorized, "the one-time code is wrong, or has been used; give the next"}
)

// Credentials gives them as OpenNebula takes them.
func Credentials(name, password string) value.Value {
	// The server takes no blank in a name, and its LDAP driver reads this in place of one.
	return value.Secret(strings.ReplaceAll(name, " ", "%20") + ":" + password)
}

// AddressOf gives the address by which the failures of a request are counted.
func AddressOf(ctx context.Context) string {
	return httprate.CanonicalizeIP(middleware.GetClientIP(ctx))
}

func (d *Door) checkOpen(w http.ResponseWriter, r *http.Request, name string) error {
	address := AddressOf(r.Context())
	// Counters in memory give no error.
	_, forName, _ := d.byName.Status(address + " " + name)
	_, forAddress, _ := d.byAddress.Status(address)
	if forName >= failuresPerName || forAddress >= failuresPerAddress {
		w.Header().Set("Retry-After", "60")
		return ErrTooManySignIns
	}
	return nil
}

// Try lets signIn ask OpenNebula, unless too many tries have failed. It counts core.ErrUnauthenticated as a failure.
func (d *Door) Try(w http.ResponseWriter, r *http.Request, name string, signIn func() error) error {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	if err := d.checkOpen(w, r, name); err != nil {
		return err
	}
	err := signIn()
	if errors.Is(err, core.ErrUnauthenticated) {
		address := AddressOf(r.Context())
		d.byName.OnLimit(w, r, address+" "+name)
		d.byAddress.OnLimit(w, r, address)
	}
	return err
}

// CheckCode checks the one-time code of a user who has a second factor in Sunstone. oned itself asks for none.
// Wrong codes are counted for the account, from whichever address: whoever gets this far has the password.
func (d *Door) CheckCode(w http.ResponseWriter, r *http.Request, site core.Site, typed string) error {
	user := site.Caller
	d.mu.Lock()
	defer d.mu.Unlock()
	code := strings.Join(strings.Fields(typed), "")
	account := "code of " + user.ID.String()
	_, failures, _ := d.byName.Status(account)
	switch {
	case user.SecondFactor.IsAbsent():
		return nil
	case code == "":
		return ErrNeedsCode
	case failures >= failuresPerName:
		return ErrTooManyCodes
	}
	isAccepted, err := d.acceptsCode(r.Context(), site, code)
	if err != nil || isAccepted {
		return err
	}
	d.byName.OnLimit(w, r, account)
	return ErrWrongCode
}

// acceptsCode takes a code once, in its own period or the one before or after.
func (d *Door) acceptsCode(ctx context.Context, site core.Site, code string) (bool, error) {
	now := time.Now().Truncate(codePeriod)
	for _, period := range []time.Time{now.Add(-codePeriod), now, now.Add(codePeriod)} {
		// A code of another length, or a damaged key, is an error and no match.
		matches, _ := totp.ValidateCustom(code, site.Caller.SecondFactor.Reveal(), period,
			totp.ValidateOpts{Digits: otp.DigitsSix})
		if matches {
			return d.history.UseCode(ctx, site, period)
		}
	}
	return false, nil
}
