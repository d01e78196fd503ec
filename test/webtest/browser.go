// Package webtest drives the dashboard, in headless Chromium or by bare requests,
// for the tests and the README's picture.
package webtest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"oneplan/test/onetest"
)

const patience = time.Minute

// ErrNoChromium is for a machine without the browser.
var ErrNoChromium = errors.New("there is no chromium, chromium-browser or google-chrome in PATH")

// Browser is one person's Chromium. After the first failure it does nothing more, and Err tells of that.
type Browser struct {
	Err       error
	ctx       context.Context
	close     func()
	downloads string

	mu         sync.Mutex
	complaints []string
}

// StartBrowser opens a window of that size.
func StartBrowser(ctx context.Context, width, height int64) (*Browser, error) {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		return nil, ErrNoChromium
	}
	// Its sandbox does not work for root in a container, and it is shown only the dashboard.
	allocator, release := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[found]), chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true))...)
	tab, closeTab := chromedp.NewContext(allocator)
	b := &Browser{ctx: tab, close: func() { closeTab(); release() }}
	messages := chromedp.Console(tab)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if slices.Contains([]chromedp.ConsoleType{"error", "warning", chromedp.ConsoleException}, message.Type) {
				b.mu.Lock()
				b.complaints = append(b.complaints, message.Text+" "+message.URL)
				b.mu.Unlock()
			}
		}
	}()
	b.do(chromedp.EmulateViewport(width, height))
	return b, b.Err
}

// Close ends the browser, and gives the errors and warnings that its console has had.
func (b *Browser) Close() []string {
	b.close()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.complaints
}

func (b *Browser) do(steps ...chromedp.Action[chromedp.Void]) {
	if b.Err == nil {
		b.Err = chromedp.Do(b.ctx, steps...)
	}
}

// helpers find things as a person does: by what they say.
const helpers = `const named = (kinds, name) => [...document.querySelectorAll(kinds)].find((e) =>
	e.checkVisibility() && [e.ariaLabel, e.labels?.[0]?.innerText, e.innerText]
		.some((text) => text?.trim().match(new RegExp("^" + name + "$", "s"))));`

// await gives what a script's body returns, once that is something. The body has helpers, and text.
func await[T any](b *Browser, what, body, text string) (result T) {
	quoted, _ := json.Marshal(text) // a string cannot fail
	script := fmt.Sprintf(`(() => { if (document.readyState !== "complete" || window.isLeaving) return null; const `+
		`text = %s; %s %s })() || null`, quoted, helpers, body)
	for began := time.Now(); b.Err == nil; time.Sleep(20 * time.Millisecond) {
		// An error is a page that went while it was asked.
		if found, err := chromedp.Run(b.ctx, chromedp.Evaluate[*T](script)); err == nil && found != nil {
			return *found
		}
		if time.Since(began) > patience {
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			b.Err = fmt.Errorf("there is no %s %q on %s", what, text, shown)
		}
	}
	return result
}

// Open goes to an address.
func (b *Browser) Open(url string) { b.do(chromedp.Navigate(url)) }

// Address gives the page's.
func (b *Browser) Address() string { return await[string](b, "page", `return location.href`, "") }

// See waits until the page's text matches each pattern.
func (b *Browser) See(patterns ...string) {
	for _, pattern := range patterns {
		await[bool](b, "text", `return new RegExp(text, "s").test(document.body.innerText)`, pattern)
	}
}

// Holds waits until a JavaScript expression is true.
func (b *Browser) Holds(expression string) {
	await[bool](b, "truth in", "return "+expression, expression)
}

func (b *Browser) click(kinds, name, then string, count int) {
	at := await[[2]float64](b, kinds,
		`const e = named("`+kinds+`", text); if (!e) return null; e.scrollIntoView({block: "center"}); `+then+
			`const box = e.getClientRects()[0]; return [box.x + box.width / 2, box.y + box.height / 2]`, name)
	for n := range count {
		b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(n+1)))
	}
}

// Click presses the button or link whose whole name matches. What follows waits for the next page.
func (b *Browser) Click(name string) { b.click("a, button", name, "window.isLeaving = true;", 1) }

// DoubleClick is Click for an impatient person.
func (b *Browser) DoubleClick(name string) { b.click("a, button", name, "window.isLeaving = true;", 2) }

// Tick clicks a checkbox.
func (b *Browser) Tick(name string) { b.click("input", name, "", 1) }

// Unfold opens a details element.
func (b *Browser) Unfold(name string) { b.click("summary", name, "", 1) }

// Choose picks an option of a menu, by typing its name.
func (b *Browser) Choose(label, option string) {
	await[bool](b, "menu", `const e = named("select", text); e?.focus(); return !!e`, label)
	b.Type(option)
}

// Fill types over what the field with that label holds.
func (b *Browser) Fill(label, text string) {
	b.click("input, textarea", label, `e.value = "";`, 1)
	b.Type(text)
}

// Attach chooses files for the field that a CSS selector finds.
func (b *Browser) Attach(selector string, paths ...string) {
	for i, path := range paths {
		absolute, err := filepath.Abs(path)
		paths[i] = absolute
		b.Err = cmp.Or(b.Err, err)
	}
	b.do(chromedp.SetUploadFiles(chromedp.CSS(selector), paths))
}

// DownloadTo has downloads saved in a folder.
func (b *Browser) DownloadTo(dir string) {
	b.do(func(ctx context.Context, t *chromedp.Target) (chromedp.Void, error) {
		_, err := cdp.Call(ctx, t, browser.SetDownloadBehavior,
			browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
		return chromedp.Void{}, err
	})
	b.downloads = dir
}

// Download presses a button, and waits until the folder of DownloadTo has a whole file.
func (b *Browser) Download(name string) {
	b.click("a, button", name, "", 1)
	b.Err = cmp.Or(b.Err, onetest.Eventually(patience, func() error {
		files, err := os.ReadDir(b.downloads)
		if len(files) == 0 || strings.HasSuffix(files[0].Name(), ".crdownload") {
			return cmp.Or(err, errors.New("nothing was downloaded"))
		}
		return nil
	}))
}

// Type presses keys.
func (b *Browser) Type(keys string) { b.do(chromedp.KeyEvent(keys)) }

// TypeWithCtrl presses keys while Ctrl is held.
func (b *Browser) TypeWithCtrl(keys string) {
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

// SignIn fills in the sign-in page, to which any address leads.
func (b *Browser) SignIn(url, name, password string) {
	b.Open(url)
	b.Fill("User name", name)
	b.Fill("Password or login token", password)
	b.Click("Sign in")
	b.See("Sign out")
}

// Screenshot gives the window as PNG.
func (b *Browser) Screenshot() (png []byte) {
	b.do(chromedp.MouseEvent("mouseMoved", 0, 0))
	if b.Err == nil {
		png, b.Err = chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	}
	return png
}

// Enter gives the entry with that label a value, whatever its control is. It ticks the box of that value in a set.
func (b *Browser) Enter(label, value string) {
	const script = `
		const [name, value] = JSON.parse(text);
				const labels = [...document.querySelectorAll("main label, main .entry > span")];
		const label = labels.find(e => e.textContent.trim() === name);
		const box = "input[value=" + JSON.stringify(value) + "]";
		const control = label?.control ?? label?.parentElement.querySelector(box);
		if (!control) return false;
		if (control.type === "checkbox") control.checked = true; else control.value = value;
		return control.type === "checkbox" || control.value === value;`
	both, _ := json.Marshal([]string{label, value}) // texts always encode
	await[bool](b, "entry", script, string(both))
}

// Find gives the first group of a pattern in the page's text.
func (b *Browser) Find(pattern string) string {
	return await[string](b, "text", `return document.body.innerText.match(new RegExp(text))?.[1]`, pattern)
}
