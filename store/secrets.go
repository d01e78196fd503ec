package store

import (
	"context"
	"database/sql"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// SecretFields gives the fields of a zone into which the last write may have put a secret. Users and groups are the
// same in every zone, and each zone may have a name of its own here, so theirs come from all clouds.
func (s *Store) SecretFields(ctx context.Context, cloud string, zone core.ID) (core.SecretFields, error) {
	fields := core.SecretFields{}
	scan := func(rows *sql.Rows) (place core.Place, err error) {
		err = rows.Scan(&place.Object, &place.Field)
		return place, err
	}
	err := s.read(ctx, func(db *database) error {
		places, err := selectAll(ctx, db, scan, `SELECT object, field FROM secret_fields
			WHERE cloud = ? AND zone = ? OR object LIKE 'user/%' OR object LIKE 'group/%'`, cloud, zone)
		for _, place := range places {
			fields[place] = true
		}
		return err
	})
	return fields, err
}

// MarkSecret adds some places to the SecretFields of a zone.
func (s *Store) MarkSecret(ctx context.Context, cloud string, zone core.ID, places []core.Place) error {
	return s.transact(ctx, func(tx *transaction) error {
		for _, place := range places {
			tx.exec(rememberPlace, cloud, zone, place.Object, place.Field)
		}
		return nil
	})
}

const rememberPlace = `INSERT INTO secret_fields (cloud, zone, object, field) VALUES (?, ?, ?, ?)
	ON CONFLICT DO NOTHING`

// editedPlaces gives the place of each text that the plan sets and that passes the test.
func editedPlaces(run *history.Run, test func(plan.Step, plan.Edit) bool) (places []core.Place) {
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			edits := slices.Clip(step.Sets)
			for _, field := range step.Conceals {
				edits = append(edits, plan.Edit{Field: field, After: value.Sealed()})
			}
			for _, edit := range edits {
				if edit.Field.HoldsText() && test(step, edit) {
					places = append(places, core.SecretPlaceOf(run.Existing(change.Object), edit.Field))
				}
			}
		}
	}
	return places
}

func execForPlaces(tx *transaction, plan *plan.Plan, query string, places ...core.Place) {
	for _, place := range places {
		tx.exec(query, plan.Cloud, plan.Zone, place.Object, place.Field)
	}
}

func rememberSecretFields(tx *transaction, run *history.Run) {
	places := editedPlaces(run, func(_ plan.Step, edit plan.Edit) bool { return edit.After.IsWhollySecret() })
	execForPlaces(tx, run.Plan, rememberPlace, places...)
}

const forgetPlace = `DELETE FROM secret_fields WHERE cloud = ? AND zone = ? AND object = ? AND field = ?`

// forgetSecretsByName drops the places that stood in for those of new objects until their ids were known.
func forgetSecretsByName(tx *transaction, run *history.Run) {
	places := editedPlaces(&history.Run{Plan: run.Plan}, func(step plan.Step, edit plan.Edit) bool {
		return edit.After.IsSecret() && run.Results[step.ID].Made != nil
	})
	execForPlaces(tx, run.Plan, forgetPlace, places...)
}

func forgetOverwrittenSecrets(tx *transaction, run *history.Run) {
	places := editedPlaces(run, func(step plan.Step, edit plan.Edit) bool {
		// An earlier part of a resumed run may have been overwritten since.
		result := run.Results[step.ID]
		isRecent := !result.Sent.Before(run.LastAttempt().By.At)
		return edit.Before.IsSecret() && !edit.After.IsWhollySecret() && result.Status == history.StepSucceeded &&
			isRecent
	})
	for _, place := range places {
		execForPlaces(tx, run.Plan, rememberPlace, place.Former())
		execForPlaces(tx, run.Plan, forgetPlace, place)
	}
}

// rememberCopiedSecrets gives each object that the run has made from another the secret fields of that one.
// The original may lose them later.
func rememberCopiedSecrets(tx *transaction, run *history.Run) {
	for _, change := range run.Plan.Changes {
		made := run.Existing(change.Object)
		if original := change.Steps[0].Original(made.Kind); original != nil && made.ID != core.NoID {
			tx.exec(`INSERT INTO secret_fields (cloud, zone, object, field)
				SELECT cloud, zone, ?, field FROM secret_fields WHERE cloud = ? AND zone = ? AND object = ?
				ON CONFLICT DO NOTHING`,
				made.Key(), run.Plan.Cloud, run.Plan.Zone, run.Existing(*original).Key())
		}
	}
}
