package main

import (
	"cmp"

	"oneplan/cmd/shared/demo"
	"oneplan/core/app"
	"oneplan/test/tuitest"
	"oneplan/ui"
)

// script alternates what to wait for and what to type.
var script = [][2]string{
	{"Overview", "1"},
	{"1 of 15", "/web-1<enter>e<tab><tab>4GB<enter>c"},
	{"ROLE", "jjjjjj<enter><ctrl+u>api<enter><esc>/build<enter>sj<enter>2"},
	{"alice", "e<tab><tab><tab>2<enter>p"},
	{"Press c to allow", "c"},
	{"Plan: (?s:.*)a apply", ""},
}

// drawTerminal stages some changes in the terminal UI, and gives its preview screen as SVG.
func drawTerminal(cloud *demo.Demo) ([]byte, error) {
	terminal, err := tuitest.Start(ui.Options{
		Place:  ui.Place{Service: app.Session{App: cloud.App, Cloud: cloud.Cloud}},
		Demo:   true,
		Getenv: func(string) string { return "" },
	}, 100, 22)
	if err != nil {
		return nil, err
	}
	defer terminal.Close()
	for _, step := range script {
		if err := cmp.Or(terminal.Await(step[0]), terminal.Type(step[1])); err != nil {
			return nil, err
		}
	}
	return []byte(terminal.SVG()), nil
}
