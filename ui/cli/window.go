package cli

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/notify"
)

func (a *App) addWindow(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.at, "at", "", "wait until this `TIME`: RFC 3339, 02:00, or a length from now such as 90m")
	cmd.Flags().StringVar(&a.until, "until", "", "begin nothing new after this `TIME`")
}

func (a *App) addNotify(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.webhook, "notify", "",
		"post notices to this Slack or Mattermost `URL`; or set "+notify.Variable)
}

// takeTimesAndWebhook reads those flags, for a command that has them. done ends the notices.
func (a *App) takeTimesAndWebhook(cmd *cobra.Command, backend Backend) (done func(), err error) {
	a.window, err = plan.ParseWindow(a.at, a.until, time.Now())
	address := cmp.Or(a.webhook, a.Getenv(notify.Variable))
	// The demo tells nobody unless it is expressly asked to.
	if backend.Local == nil && a.webhook != "" {
		return func() {}, errors.New("a server posts the notifications of its runs itself; give --notify to oneweb")
	}
	if err != nil || backend.Local == nil || address == "" || cmd.Flags().Lookup("notify") == nil || a.demo &&
		a.webhook == "" {
		return func() {}, err
	}
	webhook, err := notify.Open(address, func(err error) { a.warn(err.Error() + ".") })
	if err != nil {
		return func() {}, err
	}
	backend.Local.Notify = webhook.Notify
	return webhook.Close, backend.Local.NotifyOfMissed(cmd.Context())
}

// amendments are those that the flags ask for.
func (a *App) amendments() app.Amendments {
	return app.Amendments{SkipBlocked: a.skipBlocked, Window: a.window}
}
