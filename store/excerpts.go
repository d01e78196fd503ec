package store

import (
	"context"
	"encoding/json"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// mostWithoutExcerpts is the number of changes up to which a plan is as quickly read as a part of it.
const mostWithoutExcerpts = 20

// excerpt is one change of a plan, with the findings about its object.
type excerpt struct {
	Change   plan.Change    `json:"change"`
	Findings []core.Finding `json:"findings,omitempty"`
}

// insertExcerpts stores each change of a large plan by itself too, so that a list of runs and the history of one
// object need not read the whole plan.
func insertExcerpts(tx *transaction, plan *plan.Plan) error {
	if len(plan.Changes) <= mostWithoutExcerpts || plan.Then != nil {
		return nil
	}
	findings := map[core.Ref][]core.Finding{}
	for _, finding := range plan.Findings {
		findings[finding.Object] = append(findings[finding.Object], finding)
	}
	tx.exec(`INSERT INTO large_plans (id, zone, changes) VALUES (?, ?, ?)`, plan.ID, plan.Zone, len(plan.Changes))
	for position, change := range plan.Changes {
		body, err := json.Marshal(excerpt{change, findings[change.Object]})
		if err != nil {
			return err
		}
		tx.exec(`INSERT INTO excerpts (plan_id, position, name, body) VALUES (?, ?, ?, ?)`,
			plan.ID, position, change.Object.Name, string(body))
	}
	return nil
}

// loadExcerpts gives a plan the changes that a filter asks about, and perhaps others of the same name.
// Until then, all its changes count as omitted.
func loadExcerpts(ctx context.Context, db *database, plan *plan.Plan, filter history.RunFilter) error {
	query := `SELECT body FROM excerpts WHERE plan_id = ?1 AND position = 0`
	args := []any{plan.ID}
	if filter.Object != "" {
		query = `SELECT body FROM excerpts INDEXED BY excerpts_by_name WHERE plan_id = ?1 AND name IN (
			SELECT CAST(?2 AS TEXT) UNION SELECT name FROM plan_objects INDEXED BY plan_objects_by_id WHERE id = ?2
				AND plan_id = ?1
		) ORDER BY position`
		args = append(args, filter.Object)
	}
	bodies, err := selectAll(ctx, db, scanOne[[]byte], query, args...)
	for _, body := range bodies {
		var own excerpt
		if err := json.Unmarshal(body, &own); err != nil {
			return err
		}
		plan.Changes = append(plan.Changes, own.Change)
		plan.Findings = append(plan.Findings, own.Findings...)
		plan.Omitted--
	}
	return err
}
