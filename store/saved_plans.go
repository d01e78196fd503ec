package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// SavePlan keeps a plan, unless there is one with its id.
func (s *Store) SavePlan(ctx context.Context, saved *history.SavedPlan) error {
	var plan storedPlan
	totals, err := json.Marshal(saved.Plan.Totals())
	if err := cmp.Or(err, plan.encode(saved.Plan)); err != nil {
		return err
	}
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO saved_plans
			(id, cloud, digest, title, totals, summary, runnable, uploaded, attempts, author_id, author, saved,
				format, body, request, window_end, link, secrets)
			VALUES (?, ?, ?, ?, ?, '', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
			saved.ID, saved.Cloud, saved.Digest, encodeMessage(saved.Title), string(totals), saved.Runnable,
			saved.Uploaded,
			saved.Attempts, saved.Author.ID, saved.Author.Name, micros(saved.Saved), plan.format, plan.body,
			plan.request, micros(saved.WindowEnd), saved.Link,
			sql.NullString{String: saved.Secrets, Valid: saved.IsOperators})
		return nil
	})
}

// AddNeeds adds to the approvals that a saved plan must have.
func (s *Store) AddNeeds(ctx context.Context, plan core.PlanID, needs []history.Need) error {
	if len(needs) == 0 {
		return nil
	}
	return s.transact(ctx, func(tx *transaction) error {
		for _, need := range needs {
			tx.exec(`INSERT INTO plan_needs (plan_id, policy, approvals, approvers) VALUES (?, ?, ?, ?)
				ON CONFLICT DO NOTHING`, plan, need.Policy, need.Approvals, need.Approvers)
		}
		return nil
	})
}

// AddContributors adds to those of a saved plan.
func (s *Store) AddContributors(ctx context.Context, plan core.PlanID, users []core.ID) error {
	if len(users) == 0 {
		return nil
	}
	return s.transact(ctx, func(tx *transaction) error {
		for _, user := range users {
			tx.exec(`INSERT INTO plan_contributors (plan_id, user_id) VALUES (?, ?) ON CONFLICT DO NOTHING`, plan, user)
		}
		return nil
	})
}

// EraseSecrets erases those of the operators' plans that are closed or have succeeded, and of those that were saved,
// and whose window has ended, before a time.
func (s *Store) EraseSecrets(ctx context.Context, before time.Time) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`UPDATE saved_plans SET secrets = '' WHERE secrets != '' AND (coalesce(window_end, saved) < ?
			OR id IN (SELECT plan_id FROM reviews WHERE decision NOT IN (?, ?))
			OR id IN (SELECT plan_id FROM runs WHERE status = ?))`,
			micros(before), history.Submitted, history.Approved, history.RunSucceeded)
		return nil
	})
}

// AddReview adds to a saved plan's reviews. Of two like decisions by one user, the first stands.
func (s *Store) AddReview(ctx context.Context, plan core.PlanID, r history.Review) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO reviews (plan_id, decision, digest, user_id, "user", comment, at, "groups")
			VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
			plan, r.Decision, r.Digest, r.By.ID, r.By.Name, r.Comment, micros(r.At), jsonList(r.Groups))
		return nil
	})
}

// SavedPlans gives the selected saved plans, newest first.
func (s *Store) SavedPlans(ctx context.Context, filter history.SavedPlanFilter) (all []*history.SavedPlan, err error) {
	where := &conditions{}
	where.addIf(filter.ID != "", `saved.id = ?`, filter.ID)
	where.addIf(filter.IDPrefix != "", `substr(saved.id, 1, ?) = ? OR substr(digest, length('sha256:') + 1, ?) = ?`,
		len(filter.IDPrefix), filter.IDPrefix, len(filter.IDPrefix), filter.IDPrefix)
	where.addIf(filter.Submitted, `saved.id IN (SELECT plan_id FROM reviews)`)
	where.addIf(filter.Cloud != "", `cloud = ?`, filter.Cloud)
	where.addIf(filter.Link != "", `link = ?`, filter.Link)
	where.addIf(filter.Author != nil, `author_id = ? OR saved.id IN (SELECT plan_id FROM reviews) AND saved.id IN (
		SELECT plan_id FROM plan_needs WHERE approvers IN (SELECT value FROM json_each(?)))`,
		filter.Author, jsonList(filter.Approvers))
	// An approved plan is open until it has a run. One that waits for a review may be for a run's resume.
	where.addIf(filter.Open, `saved.id IN (SELECT plan_id FROM reviews WHERE decision = ?)
		AND NOT EXISTS (SELECT 1 FROM reviews WHERE plan_id = saved.id
			AND (decision NOT IN (?, ?) OR decision = ? AND runs.id IS NOT NULL
				AND saved.id NOT IN (SELECT plan_id FROM plan_needs WHERE policy != '')))
		AND coalesce(runs.status, '') != ?`,
		history.Submitted, history.Submitted, history.Approved, history.Approved, history.RunSucceeded)
	where.addIf(filter.Open, `window_end IS NULL OR window_end > ? OR runs.id IS NOT NULL`, micros(time.Now()))
	err = s.read(ctx, func(db *database) error {
		all, err = selectAll(ctx, db, scanSavedPlan,
			`SELECT saved.id, cloud, digest, title, coalesce(totals, 'null'), summary,
				runnable, uploaded, attempts, author_id, author, saved, window_end, link, secrets, coalesce(runs.id, '')
			FROM saved_plans saved
			LEFT JOIN runs ON plan_id = saved.id AND digest = (SELECT digest FROM plans WHERE id = saved.id)
			WHERE `+where.String()+` ORDER BY saved.seq DESC LIMIT ? OFFSET ?`,
			where.paged(filter.Limit, filter.Offset)...)
		for _, saved := range all {
			err = cmp.Or(err, s.loadProgress(ctx, db, saved))
			if filter.WithSteps {
				err = cmp.Or(err, s.loadSteps(ctx, db, saved))
			}
		}
		return err
	})
	return all, err
}

func scanSavedPlan(rows *sql.Rows) (*history.SavedPlan, error) {
	var p history.SavedPlan
	var title string
	var totals []byte
	var secrets sql.NullString
	err := rows.Scan(&p.ID, &p.Cloud, &p.Digest, &title, &totals, &p.Summary,
		&p.Runnable, &p.Uploaded, &p.Attempts, &p.Author.ID, &p.Author.Name, moment{&p.Saved}, moment{&p.WindowEnd},
		&p.Link, &secrets, &p.Run)
	if err != nil {
		return nil, err
	}
	p.Secrets = secrets.String
	p.IsOperators = secrets.Valid
	p.Title, err = decodeMessage(title)
	return &p, cmp.Or(err, json.Unmarshal(totals, &p.Totals))
}

func selectReviews(ctx context.Context, db *database, plan core.PlanID) ([]history.Review, error) {
	scan := func(rows *sql.Rows) (history.Review, error) {
		var r history.Review
		var groups []byte
		err := rows.Scan(&r.Decision, &r.Digest, &r.By.ID, &r.By.Name, &r.Comment, moment{&r.At}, &groups)
		if r.Decision != history.Approved || err != nil {
			return r, err
		}
		return r, json.Unmarshal(groups, &r.Groups)
	}
	return selectAll(ctx, db, scan,
		`SELECT decision, digest, user_id, "user", comment, at, "groups" FROM reviews WHERE plan_id = ? ORDER BY at`,
		plan)
}

// loadProgress gives a saved plan its reviews, and the outcome of its run.
func (s *Store) loadProgress(ctx context.Context, db *database, saved *history.SavedPlan) (err error) {
	saved.Reviews, err = selectReviews(ctx, db, saved.ID)
	if err != nil {
		return err
	}
	scanID := func(rows *sql.Rows) (id core.ID, err error) {
		err = rows.Scan(&id)
		return id, err
	}
	saved.Contributors, err = selectAll(ctx, db, scanID,
		`SELECT user_id FROM plan_contributors WHERE plan_id = ? ORDER BY 1`, saved.ID)
	if err != nil {
		return err
	}
	scan := func(rows *sql.Rows) (need history.Need, err error) {
		err = rows.Scan(&need.Policy, &need.Approvals, &need.Approvers)
		return need, err
	}
	saved.Needs, err = selectAll(ctx, db, scan,
		`SELECT policy, approvals, approvers FROM plan_needs WHERE plan_id = ? ORDER BY 1, 2, 3`, saved.ID)
	if err != nil || saved.Run == "" {
		return err
	}
	run := &history.Run{ID: saved.Run}
	if err := s.loadOutcome(ctx, db, run); err != nil {
		return err
	}
	saved.Outcome = run.Result()
	return nil
}

func (s *Store) loadSteps(ctx context.Context, db *database, saved *history.SavedPlan) error {
	var stored storedPlan
	err := db.queryRow(ctx, `SELECT format, body, request FROM saved_plans WHERE id = ?`, saved.ID).
		Scan(&stored.format, &stored.body, &stored.request)
	if err != nil {
		return err
	}
	saved.Plan, err = stored.decode(saved.Digest)
	if err == nil {
		saved.Plan.MaskSecrets(s.SecretKeys)
	}
	return err
}
