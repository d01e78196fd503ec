// Command picture stages some changes in the demo's terminal UI, and prints its preview screen as SVG.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"

	"oneplan/internal/demo"
	"oneplan/internal/tuitest"
	"oneplan/ui"
)

// script alternates what to wait for and what to type.
var script = [][2]string{
	{"1 of 15", "/web-1<enter>e<tab><tab>4GB<enter>c"},
	{"ROLE", "jjjjjj<enter><ctrl+u>api<enter><esc>/build<enter>sj<enter>2"},
	{"alice", "e<tab><tab><tab>2<enter>p"},
	{"Press c to allow", "c"},
	{"Plan: (?s:.*)a apply", ""},
}

func main() {
	if err := draw(); err != nil {
		log.Fatal(err)
	}
}

func draw() (err error) {
	cloud, err := demo.Start(context.Background())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cloud.Close()) }()
	terminal, err := tuitest.Start(ui.Options{Engine: cloud.Engine, Cloud: cloud.Cloud, Demo: true, Getenv: func(string) string { return "" }}, 100, 22)
	if err != nil {
		return err
	}
	defer terminal.Close()
	for _, step := range script {
		if err := cmp.Or(terminal.Await(step[0]), terminal.Type(step[1])); err != nil {
			return err
		}
	}
	_, err = fmt.Print(terminal.SVG())
	return err
}
