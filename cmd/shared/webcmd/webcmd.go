// Package webcmd is oneweb's command line, and puts the dashboard together from it.
package webcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"time"

	"github.com/spf13/cobra"

	"oneplan/cmd/shared/demo"
	"oneplan/cmd/shared/setup"
	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/internal/clouds"
	"oneplan/internal/probe"
	"oneplan/internal/sealing"
	"oneplan/notify"
	"oneplan/one"
	"oneplan/specfiles"
	"oneplan/store"
	"oneplan/web"
)

type flags struct {
	web.Options
	web.Address
	watch                      string
	zones, probeNetworks       []string
	webhook                    string
	cloudName, observer        string
	observeEvery, lease        time.Duration
	sealingKey, metricsAddress string
	demo, requireReview        bool
	policies                   []string
	executor, operators        string
}

// Command gives the command.
func Command() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:           "oneweb",
		Short:         "Serve the dashboard and the API for an OpenNebula cloud",
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		Version:       setup.Version(),
		Long: "oneweb serves a dashboard on which people sign in with their OpenNebula accounts, stage changes, " +
			"review\n" +
			"plans and apply them. It finds the endpoint where the official CLI does, and needs no credentials of " +
			"its own.\n" +
			"It is also the server for onetui --server: it has the history, and carries out the runs.\n\n" +
			"It reads ONE_XMLRPC, ONE_XMLRPC_TIMEOUT, ONE_CERT_DIR, ONEPLAN_CLOUD, ONEPLAN_ZONES and ONEPLAN_DB, as " +
			"onetui does.",
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), f) },
	}
	set := cmd.Flags()
	set.StringVar(&f.Listen, "listen", "127.0.0.1:8080",
		"the `ADDRESS`; one that is not loopback needs TLS or --behind-proxy")
	set.StringVar(&f.CertFile, "tls-cert", "", "serve https with the certificate chain in this PEM `FILE`")
	set.StringVar(&f.KeyFile, "tls-key", "", "the PEM `FILE` with its key")
	set.BoolVar(&f.BehindProxy, "behind-proxy", false,
		"browsers come by https through one proxy, which sets X-Forwarded-For")
	set.BoolVar(&f.requireReview, "require-review", false,
		"apply nothing that an admin other than its author has not approved")
	set.StringArrayVar(&f.policies, "policy", nil, "hold every plan to the policies in this `DIR`; may be repeated")
	set.StringVar(&f.executor, "executor", "",
		"let operators plan, and apply what is approved, as the admin whose credentials are in `AUTH_FILE`")
	set.StringVar(&f.operators, "operators", "", "with --executor: the `GROUP` whose members are operators")
	cmd.MarkFlagsRequiredTogether("executor", "operators")
	set.BoolVar(&f.ReadOnly, "read-only", false, "browse, stage and preview, but apply and review nothing")
	set.StringVar(&f.watch, "watch", "", "show admins how the cloud differs from the specs in this `DIR`")
	set.StringArrayVar(&f.zones, "zone-endpoint", nil,
		"reach another zone, given as `NAME=URL`; may be repeated, and adds to ONEPLAN_ZONES")
	set.StringSliceVar(&f.probeNetworks, "probe-network", nil,
		"let health checks connect to guests within this `CIDR`; may be repeated")
	set.StringVar(&f.webhook, "notify", "", "post notices to this Slack or Mattermost `URL`; or set "+notify.Variable)
	set.StringVar(&f.observer, "observer", "",
		"record how the cloud is, as the user whose credentials are in `AUTH_FILE`")
	set.DurationVar(&f.observeEvery, "observe-every", 15*time.Minute, "the pause between two observations")
	set.StringVar(&f.cloudName, "cloud", "", "serve the cloud of this `NAME`; onetui clouds lists them")
	set.DurationVar(&f.IdleTimeout, "idle-timeout", web.DefaultIdleTimeout, "how long a session lasts without a click")
	set.StringVar(&f.sealingKey, "key-file", "",
		"the `FILE` with the key that seals what queued runs need; by default beside an SQLite history")
	set.DurationVar(&f.lease, "lease", store.DefaultLease,
		"with PostgreSQL: how long a server that no longer answers keeps its runs")
	set.StringVar(&f.metricsAddress, "metrics-listen", "", "serve /metrics at this `ADDRESS`, without a sign-in")
	set.BoolVar(&f.demo, "demo", false, "use a built-in simulated cloud and history, which start afresh each time")
	cmd.MarkFlagsMutuallyExclusive("demo", "cloud")
	return cmd
}

func run(ctx context.Context, f flags) (err error) {
	if f.IdleTimeout <= 0 || f.observeEvery <= 0 {
		return errors.New("--idle-timeout and --observe-every must be more than 0")
	}
	if f.lease < time.Second {
		return errors.New("--lease must be at least 1s")
	}
	if f.observer != "" {
		if _, err := readCredentials("observer", f.observer); err != nil {
			return err
		}
	}
	if f.watch != "" {
		if _, err := os.ReadDir(f.watch); err != nil {
			return fmt.Errorf("--watch: %w", err)
		}
		f.Watch = func() ([]spec.File, spec.Access, error) {
			files, err := specfiles.Read(os.Stdin, f.watch)
			return files, specfiles.Access(os.Getenv), err
		}
	}
	var networks probe.Networks
	for _, text := range f.probeNetworks {
		network, err := netip.ParsePrefix(text)
		if err != nil {
			return fmt.Errorf("--probe-network takes addresses such as 192.0.2.0/24, and %q is none", text)
		}
		networks = append(networks, network)
	}
	listener, url, err := f.Open(ctx, f.BehindProxy)
	if err != nil {
		return err
	}
	open := openCloud
	if f.demo {
		open = openDemo
	}
	closeBackend, err := open(ctx, &f)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer func() { err = errors.Join(err, closeBackend()) }()
	if err := f.setRules(ctx); err != nil {
		return errors.Join(err, listener.Close())
	}
	f.App.From = "oneweb as " + setup.WhereFrom()
	f.TLS = f.CertFile != ""
	f.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	slog.SetDefault(f.Log)
	if networks != nil && !f.demo {
		f.App.Engine.Prober = networks
	}
	if !f.demo {
		f.webhook = cmp.Or(f.webhook, os.Getenv(notify.Variable))
	}
	if f.webhook != "" {
		webhook, err := notify.Open(f.webhook, func(err error) { f.Log.Warn(err.Error()) })
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		defer webhook.Close()
		f.App.Notify = webhook.Notify
		go repeat(ctx, time.Minute, f.Log, "missed runs cannot be looked for", func() error {
			return f.App.NotifyOfMissed(ctx)
		})
	}
	metrics, err := listenForMetrics(ctx, f.metricsAddress)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	server, err := web.New(ctx, f.Options)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer serveMetrics(metrics, server, f.observer)()
	if f.observer != "" {
		go repeat(ctx, f.observeEvery, f.Log, "the cloud cannot be observed", func() error {
			credentials, err := readCredentials("observer", f.observer)
			if err != nil {
				return errors.Join(err, server.RecordTask(ctx, core.TaskObserver, err))
			}
			return server.Observe(ctx, credentials)
		})
	}
	if f.Watch != nil {
		go repeat(ctx, f.observeEvery, f.Log, "the watched folder cannot be checked", func() error {
			return server.CheckWatched(ctx)
		})
	}
	fmt.Printf("The dashboard for %s is at %s\n", f.Cloud, url)
	if f.demo {
		fmt.Println(f.DemoLogins)
	}
	if metrics != nil {
		fmt.Printf("The metrics are at http://%s/metrics\n", metrics.Addr())
	}
	f.Log.Info("listening", "url", url, "cloud", f.Cloud, "require_review", f.requireReview, "read_only", f.ReadOnly)
	return server.Serve(ctx, listener)
}

func openCloud(ctx context.Context, options *flags) (func() error, error) {
	named, err := clouds.Choose(os.Getenv, options.cloudName)
	if err != nil {
		return nil, err
	}
	if named.Name != "" && named.Endpoint == "" {
		return nil, fmt.Errorf("the cloud %s has only a server, and oneweb needs its endpoint", named.Name)
	}
	options.ReadOnly = options.ReadOnly || named.ReadOnly
	getenv := named.Getenv(os.Getenv)
	places, err := setup.FindPlaces(getenv)
	if err != nil {
		return nil, err
	}
	settings, err := one.LoadServer(getenv, places.Settings...)
	if err := cmp.Or(err, settings.AddZones(options.zones...)); err != nil {
		return nil, err
	}
	client, err := one.New(settings)
	if err != nil {
		return nil, err
	}
	if store.IsPostgres(places.History) && options.sealingKey == "" {
		return nil, errors.New("with PostgreSQL, give --key-file; all servers that share the history need the same key")
	}
	history := setup.OpenHistory(places)
	history.SetLease(options.lease)
	options.App = setup.NewApp(history)
	options.Cloud = cmp.Or(settings.Cloud, client.Endpoint())
	options.As = setup.Connectors(client)
	if err := history.Open(ctx); err != nil {
		return nil, err
	}
	if options.Key, err = sealing.Load(cmp.Or(options.sealingKey, places.History+".key")); err != nil {
		return nil, errors.Join(fmt.Errorf("--key-file: %w", err), history.Close())
	}
	return history.Close, nil
}

func openDemo(ctx context.Context, options *flags) (func() error, error) {
	d, err := demo.Start(ctx)
	if err != nil {
		return nil, err
	}
	options.App = d.App
	options.As = setup.Connectors(d.Cloud)
	options.Cloud = demo.Name
	options.DemoLogins = demo.Logins
	options.Key, err = sealing.New()
	return d.Close, err
}

// Main is the whole program.
func Main() {
	ctx := setup.UntilInterrupted("A VM may be left stopped until a server goes on with its run.")
	if err := Command().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", preview.Safe(err.Error()))
		os.Exit(1)
	}
}
