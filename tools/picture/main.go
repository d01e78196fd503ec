// Command picture draws the README's pictures from the demo, into the folder that it is given.
package main

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"

	"oneplan/cmd/shared/demo"
	"oneplan/cmd/shared/setup"
	"oneplan/internal/sealing"
	"oneplan/test/webtest"
	"oneplan/web"
)

func main() {
	if err := draw(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func draw(dir string) (err error) {
	cloud, err := demo.Start(context.Background())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cloud.Close()) }()
	for name, picture := range map[string]func(*demo.Demo) ([]byte, error){
		"preview.svg":   drawTerminal,
		"dashboard.png": drawDashboard,
	} {
		data, err := picture(cloud)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// drawDashboard gives the first screen, as the reviewer of the waiting plan sees it.
func drawDashboard(cloud *demo.Demo) ([]byte, error) {
	cloud.App.RequiresReview = true
	key, err := sealing.New()
	if err != nil {
		return nil, err
	}
	dashboard, err := web.New(context.Background(), web.Options{
		Cloud:      demo.Name,
		Key:        key,
		App:        cloud.App,
		As:         setup.Connectors(cloud.Cloud),
		DemoLogins: demo.Logins,
		Log:        slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	defer dashboard.Close()
	server := httptest.NewServer(dashboard)
	defer server.Close()
	b, err := webtest.StartBrowser(context.Background(), 1280, 800)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	b.SignIn(server.URL, "auditor", "auditor")
	b.See("waits for your review", "Stage the remedy", "outside", "addresses")
	png := b.Screenshot()
	return png, b.Err
}
