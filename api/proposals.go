package api

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
)

// The limits on the proposals that the server keeps. Beyond them, the same user's oldest give way.
const (
	proposalsAreKeptFor = 2 * time.Hour
	proposalsPerUser    = 256
	changesPerUser      = 100_000
)

// keptProposal may hold secrets, so it lives in memory only.
type keptProposal struct {
	*app.Proposal
	id          string
	credentials value.Value
	user, zone  core.ID
}

// proposals are those that callers may still confirm. A caller sends back only an id, so what runs is what the server
// has planned.
type proposals struct {
	mu  sync.Mutex
	all []*keptProposal
}

// keep gives a proposal as its caller gets it.
func (c *call) keep(proposal *app.Proposal, err error) (*app.Proposal, error) {
	if err != nil {
		return nil, err
	}
	kept := &keptProposal{proposal, rand.Text(), c.credentials, c.site.Caller.ID, c.site.Zone}
	sent := *proposal
	sent.ID = kept.id
	sent.Request = proposal.Storable().Request
	c.server.proposals.add(kept)
	return &sent, nil
}

func (p *proposals) add(kept *keptProposal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	count, changes := 0, 0
	p.all = slices.DeleteFunc(slices.Insert(p.all, 0, kept), func(other *keptProposal) bool {
		if other.user != kept.user {
			return false
		}
		count++
		changes += len(other.Plan.Changes) + len(other.Plan.Findings)
		return other != kept && (count > proposalsPerUser || changes > changesPerUser)
	})
	id := kept.id
	time.AfterFunc(proposalsAreKeptFor, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.all = slices.DeleteFunc(p.all, func(other *keptProposal) bool { return other.id == id })
	})
}

// OfProposal names one in a request.
type OfProposal struct {
	Proposal string `json:"proposal"`
}

func idOf(p *app.Proposal) OfProposal { return OfProposal{p.ID} }

func (id OfProposal) proposalID() string { return id.Proposal }

// onProposal gives the handler of an operation whose input names one of the caller's proposals.
func onProposal[In interface{ proposalID() string }, Out any](
	serve func(context.Context, *call, *app.Proposal, In) (Out, error),
) func(context.Context, *call, In) (Out, error) {
	return func(ctx context.Context, c *call, in In) (none Out, _ error) {
		all := &c.server.proposals
		all.mu.Lock()
		at := slices.IndexFunc(all.all, func(kept *keptProposal) bool {
			return kept.id == in.proposalID() && kept.credentials == c.credentials && kept.zone == c.site.Zone
		})
		if at < 0 {
			all.mu.Unlock()
			return none, ErrProposalGone
		}
		proposal := all.all[at].Proposal
		all.mu.Unlock()
		return serve(ctx, c, proposal, in)
	}
}
