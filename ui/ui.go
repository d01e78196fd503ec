// Package ui is the terminal UI. A key only ever stages: the cloud changes after a preview and a typed yes.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/preview"

	tea "charm.land/bubbletea/v2"
)

// Place is one zone of one cloud.
type Place struct {
	Service app.Service
	// Colour is that of the cloud's name, if it has one.
	Colour string
}

// Options are what the UI works with.
type Options struct {
	// Place is the one to begin in.
	Place
	// Clouds are the names that OpenCloud takes.
	Clouds    []string
	OpenCloud func(ctx context.Context, name string) (Place, error)
	Demo      bool
	Getenv    func(string) string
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
	site, err := options.Service.Site(ctx)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	m := newModel(ctx, options, site)
	program = append(program, tea.WithContext(ctx), tea.WithoutSignalHandler())
	// At the usual 60 frames a second, a key can wait 17 ms for the screen.
	program = append(program, tea.WithFPS(120))
	return &Session{tea.NewProgram(m, program...), m, stop}, nil
}

// Run shows the UI until the user quits or the context of Open ends. A run that is still going is
// then cancelled and seen through, unless a server has it. Either is told on out.
func (s *Session) Run(out io.Writer) error {
	_, err := s.Program.Run()
	s.stop()
	by := s.model.site.Caller.Named
	if errors.Is(err, context.Canceled) {
		by = core.Named{}
		err = nil
	}
	if !s.model.isRunning() {
		return err
	}
	if s.model.Service.Rules().HasQueue {
		return errors.Join(err, s.leaveRun(out))
	}
	fmt.Fprintln(out, "Cancelling the run: nothing new starts, and stopped VMs are brought back. Press Ctrl-C twice "+
		"to leave at once.")
	s.model.live.Cancel(by)
	run, runErr := s.model.live.Wait()
	if run != nil {
		fmt.Fprint(out, preview.Conclusion(run, preview.Unpainted))
		if !run.Succeeded() {
			return errors.Join(err, runErr,
				fmt.Errorf("the run did not finish; to go on, use onetui resume %s", run.ID))
		}
	}
	return errors.Join(err, runErr)
}

// leaveRun stops following the run that a server has.
func (s *Session) leaveRun(out io.Writer) error {
	s.model.live.Leave()
	run, err := s.model.live.Wait()
	if left, goesOn := errors.AsType[*app.LeftError](err); goesOn {
		fmt.Fprintf(out, "The %v.\n", left)
		return nil
	}
	if run != nil {
		fmt.Fprint(out, preview.Conclusion(run, preview.Unpainted))
	}
	return err
}
