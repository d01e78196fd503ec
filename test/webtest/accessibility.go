package webtest

import (
	"context"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Prefer has pages drawn in a colour scheme, "light" or "dark".
func (b *Browser) Prefer(scheme string) {
	b.do(func(ctx context.Context, t *chromedp.Target) (chromedp.Void, error) {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := cdp.Call(ctx, t, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return chromedp.Void{}, err
	})
}

// Resize gives the window another size.
func (b *Browser) Resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }

const runAxe = `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
	.filter(({impact}) => ["serious", "critical"].includes(impact))
	.map(({id, nodes}) => id + " at " + nodes[0].html + ": " + nodes[0].failureSummary))`

// Barriers gives the serious findings of axe-core, whose source it is given, on the page.
func (b *Browser) Barriers(axe string) (findings []string) {
	b.Address()
	if b.Err == nil {
		script := fmt.Sprintf("if (!window.axe) { %s\n}; %s", axe, runAxe)
		findings, b.Err = chromedp.Run(b.ctx, chromedp.Evaluate[[]string](script, chromedp.EvalAwaitPromise))
	}
	return findings
}
