package app

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/policy"
	"oneplan/internal/panics"
)

// PolicyReader reads files of policies, and answers the questions that a function gives. Package specworker has one.
type PolicyReader func(context.Context, []policy.File, func() []policy.Question) (policy.Reply, error)

// WithPolicies gives a session that also asks the caller's own policies. They only add to those of a server.
func (s Session) WithPolicies(files []policy.File) Service {
	s.OwnPolicies = files
	return s
}

// policySet is the policies of the server, or those of the caller. Each has its own locals.
type policySet struct {
	files     []policy.File
	policies  []policy.Policy
	isServers bool
}

// judging is one asking of all policies.
type judging struct {
	Session
	sets    []policySet
	wanted  policy.Wanted
	verdict policy.Verdict
}

// readPolicies denies in the verdict if some cannot be read.
func (s Session) readPolicies(ctx context.Context, own []policy.File) *judging {
	j := &judging{Session: s}
	sets := []policySet{{isServers: true}, {files: own}}
	if s.Policies != nil {
		var err error
		if sets[0].files, err = s.Policies(); err != nil {
			j.verdict.AddUnread(core.Origin{}, err.Error())
		}
	}
	for _, set := range sets {
		if len(set.files) > 0 {
			set.policies = j.ask(ctx, set, policy.NoQuestions).Policies
			j.sets = append(j.sets, set)
		}
	}
	j.wanted = policy.WantedBy(j.all())
	return j
}

func (j *judging) ask(ctx context.Context, set policySet, gather func() []policy.Question) policy.Reply {
	if j.ReadPolicies == nil {
		j.verdict.AddUnread(core.Origin{}, "this program reads no policies")
		return policy.Reply{}
	}
	hasTurn := false
	defer func() {
		if hasTurn {
			<-j.ownPolicyTurns
		}
	}()
	// A turn is for the evaluation, and not for the reading of the cloud.
	reply, err := j.ReadPolicies(ctx, set.files, func() []policy.Question {
		questions := gather()
		if hasTurn = !set.isServers; hasTurn {
			j.ownPolicyTurns <- struct{}{}
		}
		return questions
	})
	if err != nil {
		j.verdict.AddUnread(core.Origin{}, err.Error())
	}
	for _, fault := range reply.Faults {
		j.verdict.AddUnread(fault.Origin, core.Sentences(fault.Message, fault.Remedy).String())
	}
	return reply
}

func (j *judging) all() (policies []policy.Policy) {
	for _, set := range j.sets {
		policies = append(policies, set.policies...)
	}
	return policies
}

// questions has those for each set of policies.
type questions []*policy.Questions

// newQuestions takes nil as ofPlan for objects that nothing changes.
func (j *judging) newQuestions(ofPlan policy.Object) (all questions) {
	for _, set := range j.sets {
		all = append(all, policy.NewQuestions(set.policies, ofPlan))
	}
	return all
}

func (all questions) add(subject policy.Subject) {
	for _, own := range all {
		own.Add(subject)
	}
}

// answer adds the answers of each set to the verdict. It calls gather once.
func (j *judging) answer(ctx context.Context, gather func() (questions, error)) error {
	gather = sync.OnceValues(gather)
	for i, set := range j.sets {
		reply := j.ask(ctx, set, func() []policy.Question {
			if all, err := gather(); err == nil {
				return all[i].All()
			}
			return nil
		})
		all, err := gather()
		if err != nil {
			return err
		}
		j.verdict.Add(set.policies, all[i], reply.Answers, set.isServers)
	}
	return nil
}

// verdict is what holds for a plan beside its own findings: what the policies say, and the review that a server asks
// of every plan.
type verdict struct {
	policy.Verdict
	// needs are all the approvals that it must have.
	needs []history.Need
}

// judge asks the policies about a plan, or the rest of one. cloud may hold what planning has read, or be nil.
// Its error is about the cloud or the history: whatever is wrong with a policy is in the verdict, and denies.
func (s Session) judge(ctx context.Context, p *plan.Plan, own []policy.File, cloud *core.Snapshot) (verdict, error) {
	if p.IsAutomatic {
		// The plan that it takes back has shown it.
		return verdict{}, nil
	}
	j, err := s.judgingOf(ctx, p, own)
	if err != nil {
		return verdict{}, err
	}
	var touched []*policy.Touched
	if len(j.all()) > 0 {
		err := j.answer(ctx, func() (questions, error) {
			touched = policy.TouchedBy(p)
			return j.questionsAboutPlan(ctx, p, touched, cloud)
		})
		if err != nil {
			return verdict{}, err
		}
	}
	// The limits hold also if an admin applies an operator's plan.
	runner, err := s.forPlan(ctx, p.ID)
	if err != nil {
		return verdict{}, err
	}
	if _, isLent := runner.Cloud.(lentCloud); isLent && len(p.Changes) > 0 {
		if err := j.checkLimits(ctx, p, cloud); err != nil {
			return verdict{}, err
		}
	}
	v := verdict{j.verdict, j.verdict.Needs}
	if s.Rules().RequiresReview && !v.AsksApprovalsFor(touched) {
		v.needs = append(slices.Clip(v.needs), history.AdminApproval)
	}
	return v, ctx.Err()
}

// judgingOf asks no policy about a plan that changes nothing.
func (s Session) judgingOf(ctx context.Context, p *plan.Plan, own []policy.File) (*judging, error) {
	switch {
	case len(p.Changes) == 0:
		return &judging{}, nil
	case s.ahead != nil:
		return s.ahead.judging()
	}
	return s.readPolicies(ctx, own), nil
}

func (j *judging) questionsAboutPlan(
	ctx context.Context, p *plan.Plan, touched []*policy.Touched, cloud *core.Snapshot,
) (_ questions, err error) {
	if cloud == nil {
		if cloud, err = j.newSnapshot(ctx); err != nil {
			return nil, err
		}
	}
	ofPlan, err := j.valuesOfPlan(ctx, p)
	if err != nil {
		return nil, err
	}
	read := func(cloud *core.Snapshot) ([]*policy.Touched, core.Needs) { return j.wanted.Read(p, touched, cloud) }
	asked, _, err := engine.Observe(ctx, j.Cloud, cloud, read)
	if err != nil {
		return nil, err
	}
	all, unread, err := j.questionsAbout(ctx, asked, touched, ofPlan)
	if err != nil {
		return nil, err
	}
	for _, object := range unread {
		at := slices.IndexFunc(j.all(), func(own policy.Policy) bool { return own.Kind == object.Kind })
		j.verdict.AddFailure(j.all()[at], object, "the object, or the one that it is made from, cannot be read")
	}
	return all, nil
}

// questionsAbout gathers the questions about some objects on all cores. It also gives those that could not be read.
func (j *judging) questionsAbout(
	ctx context.Context, asked, touched []*policy.Touched, ofPlan policy.Object,
) (questions, []core.Ref, error) {
	cores := runtime.GOMAXPROCS(0)
	shares := make([]questions, cores)
	unread := make([][]core.Ref, cores)
	group, _ := panics.NewGroup(ctx, cores)
	for i := range cores {
		shares[i] = j.newQuestions(ofPlan)
		group.Go(func() error {
			unread[i] = j.wanted.EachSubject(asked[i*len(asked)/cores:(i+1)*len(asked)/cores], touched, shares[i].add)
			return nil
		})
	}
	err := group.Wait()
	for _, share := range shares[1:] {
		for set, own := range share {
			shares[0][set].Join(own)
		}
	}
	return shares[0], slices.Concat(unread...), err
}

// valuesOfPlan gives the value plan. It lacks the groups of an author whom the caller cannot read, so that a policy
// which asks for those fails.
func (j *judging) valuesOfPlan(ctx context.Context, p *plan.Plan) (policy.Object, error) {
	saved, err := j.savedAs(ctx, p.ID)
	site, unread := j.Cloud.Site(ctx)
	if err := cmp.Or(err, unread); err != nil {
		return nil, err
	}
	author := cmp.Or(saved, &history.SavedPlan{Author: site.Caller.Named}).Author
	values := policy.Object{"author": author.Name, "deleted": p.Totals().Delete}
	if policy.AnyReads(j.all(), policy.Plan, "groups") {
		groups, err := j.groupsOf(ctx, author.ID)
		if err == nil {
			values["groups"] = groups
		} else if !errors.Is(err, core.ErrForbidden) && !errors.Is(err, core.ErrAbsent) {
			return nil, err
		}
	}
	if policy.AnyReads(j.all(), policy.Plan, "interrupted") {
		values["interrupted"], err = j.countInterrupted(ctx, p)
	}
	return values, err
}

// countInterrupted counts the guests that a plan interrupts, and those that other live runs have yet to finish with.
func (a *App) countInterrupted(ctx context.Context, p *plan.Plan) (int, error) {
	guests := map[string]bool{}
	for _, own := range append([]*plan.Plan{p}, p.Then...) {
		for _, change := range own.Changes {
			if policy.Interrupts(change) {
				guests[change.Object.Key()] = true
			}
		}
	}
	open, err := a.openRuns(ctx, p.Cloud)
	if err != nil {
		return 0, err
	}
	runs, err := open.load(ctx, func(object core.Ref) bool { return object.Kind.RunsGuests() })
	for _, run := range runs {
		if !run.Status.IsLive() || run.Status == history.RunWaiting || run.Plan.ID == p.ID {
			continue
		}
		for _, change := range run.Plan.Changes {
			if policy.Interrupts(change) && !run.Outcome(change).Status.IsGood() {
				guests[change.Object.Key()] = true
			}
		}
	}
	return len(guests), err
}

// groupsOf asks OpenNebula for the names of a user's groups. Only an admin can ask about another user.
func (s Session) groupsOf(ctx context.Context, user core.ID) (names []string, _ error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	account, err := s.Cloud.Read(ctx, site.RefTo(core.KindOfUsers, core.Named{ID: user}))
	if err != nil {
		return nil, err
	}
	snapshot := core.NewSnapshot(site)
	if err := s.Cloud.Observe(ctx, core.NeedLists(core.KindOfGroups), snapshot); err != nil {
		return nil, err
	}
	names = []string{}
	for _, id := range account.(core.InGroups).GroupIDs() {
		// A login token can be for fewer groups than its user has.
		if user != site.Caller.ID || slices.Contains(site.Caller.Groups, id) {
			names = append(names, snapshot.Pool(core.KindOfGroups).NameOf(id))
		}
	}
	return names, nil
}

// Check asks the policies about the objects that the caller sees, as they are.
func (s Session) Check(ctx context.Context) ([]core.Finding, error) {
	j := s.readPolicies(ctx, s.OwnPolicies)
	if len(j.sets) == 0 && j.verdict.Findings == nil {
		return nil, InputError("there is no policy to ask; give a folder of them with --policy")
	}
	var mu sync.Mutex
	var subjects []policy.Subject
	for of := range core.Sorted(j.wanted) {
		def := kinds.Of(of)
		snapshot, err := s.surroundings(ctx, []*kind.Def{def})
		if err != nil {
			return nil, err
		}
		err = s.eachWhole(ctx, def, snapshot, func(core.Ref) bool { return true }, func(item kind.Listed) {
			subject := j.wanted.AsItIs(item)
			mu.Lock()
			defer mu.Unlock()
			subjects = append(subjects, subject)
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(subjects, func(a, b policy.Subject) int { return cmp.Compare(a.Ref.ID, b.Ref.ID) })
	all := j.newQuestions(nil)
	for _, subject := range subjects {
		all.add(subject)
	}
	if err := j.answer(ctx, func() (questions, error) { return all, nil }); err != nil {
		return nil, err
	}
	isAboutRuns := func(finding core.Finding) bool { return finding.Code == core.CodePolicyNeeds }
	return slices.DeleteFunc(j.verdict.Findings, isAboutRuns), ctx.Err()
}
