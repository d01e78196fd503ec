package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

	"oneplan/core"
)

// SavePlan keeps a saved plan, unless there is one with its id.
func (s *Store) SavePlan(ctx context.Context, f *core.SavedPlan) error {
	body, err := json.Marshal(f.Plan)
	if err != nil {
		return err
	}
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO filings (id, cloud, digest, title, summary, runnable, uploaded, turns, author_id, author, filed, body)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
			f.ID, f.Cloud, f.Digest, f.Title, f.Summary, f.Runnable, f.Uploaded, f.Turns, f.Author.ID, f.Author.Name, micros(f.Saved), string(body))
		return nil
	})
}

// AddReview adds to a saved plan's reviews. Of two like decisions, the first stands.
func (s *Store) AddReview(ctx context.Context, plan core.PlanID, r core.Review) error {
	return s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO reviews (plan_id, decision, digest, user_id, user, comment, at) VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
			plan, r.Decision, r.Digest, r.By.ID, r.By.Name, r.Comment, micros(r.At))
		return nil
	})
}

// SavedPlans gives the selected saved plans, newest first.
func (s *Store) SavedPlans(ctx context.Context, filter core.SavedPlanFilter) (savedPlans []*core.SavedPlan, err error) {
	if !s.exists() {
		return nil, nil
	}
	err = s.with(ctx, func(db *sql.DB) error {
		err := eachRow(ctx, db, func(rows *sql.Rows) error {
			var f core.SavedPlan
			var savedAt sql.NullInt64
			var body []byte
			err := rows.Scan(&f.ID, &f.Cloud, &f.Digest, &f.Title, &f.Summary, &f.Runnable, &f.Uploaded, &f.Turns, &f.Author.ID, &f.Author.Name, &savedAt, &f.Run, &body)
			f.Saved, savedPlans = fromMicros(savedAt), append(savedPlans, &f)
			return cmp.Or(err, json.Unmarshal(body, &f.Plan))
		}, `SELECT f.id, cloud, digest, title, summary, runnable, uploaded, turns, author_id, author, filed, coalesce(runs.id, ''), iif(?1 = '', 'null', body)
			FROM filings f LEFT JOIN runs ON runs.plan_id = f.id AND f.digest = (SELECT digest FROM plans WHERE id = f.id)
			WHERE ?1 IN ('', f.id) AND ?2 IN ('', cloud) AND (?3 IS NULL OR author_id = ?3)
			  AND (NOT ?4 OR runs.status IS NOT 'succeeded' AND (SELECT group_concat(decision) FROM reviews WHERE plan_id = f.id) = 'submitted')
			ORDER BY f.seq DESC LIMIT ?5 OFFSET ?6`,
			filter.ID, filter.Cloud, filter.Author, filter.Waiting, cmp.Or(filter.Limit, noLimit), filter.Offset)
		for _, saved := range savedPlans {
			err = cmp.Or(err, loadReviews(ctx, db, saved))
			if saved.Plan != nil {
				saved.Plan.MaskSecrets(s.SecretKeys, saved.Digest)
			}
		}
		return err
	})
	return savedPlans, err
}

func loadReviews(ctx context.Context, db *sql.DB, saved *core.SavedPlan) error {
	return eachRow(ctx, db, func(rows *sql.Rows) error {
		var r core.Review
		var at sql.NullInt64
		err := rows.Scan(&r.Decision, &r.Digest, &r.By.ID, &r.By.Name, &r.Comment, &at)
		r.At = fromMicros(at)
		saved.Reviews = append(saved.Reviews, r)
		return err
	}, `SELECT decision, digest, user_id, user, comment, at FROM reviews WHERE plan_id = ? ORDER BY at`, saved.ID)
}
