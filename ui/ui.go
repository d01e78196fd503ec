// Package ui is the terminal UI. A key only ever stages: the cloud changes after a preview and a typed yes.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
)

// Options are what a session works with.
type Options struct {
	Engine *engine.Engine
	// Cloud is the zone to begin in, and Connect the way to others.
	Cloud   engine.Cloud
	Connect engine.Connector
	// From names this account and machine in the history.
	From           string
	ReadOnly, Demo bool
	Getenv         func(string) string
	// Review, if set, is previewed first.
	Review *Source
	// Refresh is the pause between two readings of a list; by default five seconds.
	Refresh time.Duration
}

// Session is the UI on one terminal.
type Session struct {
	*tea.Program
	model *model
	stop  context.CancelFunc
}

// Open reaches the cloud, so that a wrong address or password is told before the screen is taken over.
func Open(ctx context.Context, options Options, program ...tea.ProgramOption) (*Session, error) {
	site, err := options.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	m := newModel(ctx, options, site)
	return &Session{tea.NewProgram(m, append(program, tea.WithContext(ctx), tea.WithoutSignalHandler())...), m, stop}, nil
}

// Run shows the UI until the user quits or the context of Open ends. A run that is still going is
// then cancelled and seen through, and told of on out.
func (s *Session) Run(out io.Writer) error {
	_, err := s.Program.Run()
	if s.stop(); errors.Is(err, context.Canceled) {
		err = nil
	}
	live := s.model.live
	if live == nil || live.told {
		return err
	}
	fmt.Fprintln(out, "Cancelling the run: nothing new starts, and stopped VMs are brought back. Press Ctrl-C twice to leave at once.")
	if <-live.ended; live.run != nil {
		fmt.Fprint(out, preview.Conclusion(live.run, preview.Unpainted))
		if !live.run.Succeeded() {
			return errors.Join(err, live.err, fmt.Errorf("the run did not finish; to go on, use onetui resume %s", live.run.ID))
		}
	}
	return errors.Join(err, live.err)
}

func fieldOf(key core.Key) core.Field { return core.Field{Key: key} }
