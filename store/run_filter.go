package store

import (
	"cmp"
	"math"
	"strings"

	"oneplan/core/history"
)

// conditions gathers a WHERE clause. Only what is asked for is in it, so that SQLite can use its indexes.
type conditions struct {
	parts []string
	args  []any
}

// addIf takes a condition with ? for each of its arguments.
func (c *conditions) addIf(isAsked bool, condition string, args ...any) {
	if isAsked {
		c.parts = append(c.parts, "("+condition+")")
		c.args = append(c.args, args...)
	}
}

func (c *conditions) String() string { return cmp.Or(strings.Join(c.parts, " AND "), "true") }

// paged gives the arguments with those of LIMIT and OFFSET after them.
func (c *conditions) paged(limit, offset int) []any {
	return append(c.args, cmp.Or(max(limit, 0), math.MaxInt32), max(offset, 0))
}

// runConditions are for runs joined with their plans.
func runConditions(f history.RunFilter) *conditions {
	c := &conditions{}
	c.addIf(f.ID != "", `runs.id = ?`, f.ID)
	c.addIf(f.IDPrefix != "", `substr(runs.id, 1, ?) = ?`, len(f.IDPrefix), f.IDPrefix)
	c.addIf(f.Name != "", `name = ?`, f.Name)
	c.addIf(f.Cloud != "", `cloud = ?`, f.Cloud)
	c.addIf(f.Plan != "", `plan_id = ?`, f.Plan)
	c.addIf(f.Undoes != "", `undoes = ?`, f.Undoes)
	c.addIf(f.Unfinished, `status != ?`, history.RunSucceeded)
	c.addIf(f.Recorded != "", `status = ?`, f.Recorded)

	c.addIf(f.Undismissed, `NOT EXISTS (SELECT 1 FROM signals WHERE run_id = runs.id AND signal = ?
	AND attempt = (SELECT max(attempt) FROM attempts WHERE run_id = runs.id))`, history.SignalDismiss)
	objects := objectConditions(f)
	c.addIf(len(objects.parts) > 0, `plan_id IN (SELECT plan_id FROM plan_objects o WHERE `+objects.String()+`)`,
		objects.args...)
	c.addIf(f.AfterOnSame != "", `seq > (SELECT seq FROM runs WHERE id = ?) AND plan_id IN (
		WITH own AS (SELECT * FROM plan_objects WHERE plan_id = (SELECT plan_id FROM runs WHERE id = ?))
		SELECT other.plan_id FROM own JOIN plan_objects other USING (kind, name)
		UNION
		SELECT other.plan_id FROM own CROSS JOIN plan_objects other INDEXED BY plan_objects_by_id USING (kind, id)
		WHERE own.id != '-1')`, f.AfterOnSame, f.AfterOnSame)

	c.addIf(f.User != "", `runs.id IN (SELECT run_id FROM attempts WHERE "user" = ?)
		OR (plan_id, digest) IN (SELECT id, digest FROM saved_plans WHERE author = ?)`, f.User, f.User)
	c.addIf(f.Owner != nil, `runs.id IN (SELECT run_id FROM attempts WHERE user_id = ? AND attempt = 0)
		OR (plan_id, digest) IN (SELECT id, digest FROM saved_plans WHERE author_id = ?)`, f.Owner, f.Owner)

	c.addIf(!f.ActiveSince.IsZero(), `runs.id IN (SELECT run_id FROM attempts WHERE finished IS NULL OR finished >= ?)`,
		micros(f.ActiveSince))
	const begun = `(SELECT at FROM attempts WHERE run_id = runs.id AND attempt = 0)`
	c.addIf(!f.Since.IsZero(), begun+` >= ?`, micros(f.Since))
	c.addIf(!f.Before.IsZero(), begun+` < ?`, micros(f.Before))
	return c
}

func objectConditions(f history.RunFilter) *conditions {
	c := &conditions{}
	kinds := jsonList(f.Kind.WithStages())
	// With an object, the + keeps SQLite from going through all of the kind.
	c.addIf(f.Kind != "" && f.Object == "", `o.kind IN (SELECT value FROM json_each(?))`, kinds)
	c.addIf(f.Kind != "" && f.Object != "", `+o.kind IN (SELECT value FROM json_each(?))`, kinds)
	c.addIf(f.Object != "", `o.name = ? OR o.id = ?`, f.Object, f.Object)
	return c
}
