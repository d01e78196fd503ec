package web

import (
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"oneplan/core"
)

// codePeriod is how long each of Sunstone's one-time codes lasts.
const codePeriod = 30 * time.Second

// acceptsCode checks the one-time code of a user who has a second factor in Sunstone. oned itself asks for none.
// A code is good once, in its own period or the one before or after. The caller must have the door's turn.
func (d *door) acceptsCode(user core.Caller, typed string) bool {
	code := strings.Join(strings.Fields(typed), "")
	now := time.Now().Truncate(codePeriod)
	for _, period := range []time.Time{now.Add(-codePeriod), now, now.Add(codePeriod)} {
		// A code of another length, or a damaged key, is an error and no match.
		matches, _ := totp.ValidateCustom(code, user.SecondFactor.Reveal(), period,
			totp.ValidateOpts{Digits: otp.DigitsSix})
		if matches && period.After(d.lastCode[user.ID]) {
			d.lastCode[user.ID] = period
			return true
		}
	}
	return false
}
