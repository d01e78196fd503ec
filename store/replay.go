package store

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// journalRow is a step's result, with the attempt that it belongs to.
type journalRow struct {
	result history.StepResult
	// attempt is not valid for a row of format 1.
	attempt sql.Null[int]
	seq     int64
}

const selectJournal = `SELECT seq, attempt, step, status, started, finished, void, message, warning, made, assumed,
	proof FROM journal WHERE `

func scanJournalRow(rows *sql.Rows) (row journalRow, err error) {
	var message, warning string
	r := &row.result
	err = rows.Scan(&row.seq, &row.attempt, &r.Step, &r.Status, moment{&r.Started}, moment{&r.Finished}, &r.Void,
		&message,
		&warning, &r.Made, &r.IsAssumed, &r.Proof)
	if err != nil || !row.attempt.Valid {
		r.Message = core.Verbatim(message)
		r.Warning = core.Verbatim(warning)
		return row, err
	}
	r.Message, err = decodeMessage(message)
	if err == nil {
		r.Warning, err = decodeMessage(warning)
	}
	return row, err
}

// loadJournal gives a run its results, attempt by attempt as they happened.
func loadJournal(ctx context.Context, db *database, run *history.Run) error {
	where := &conditions{}
	where.addIf(true, `run_id = ?`, run.ID)
	if run.Plan.Omitted > 0 {
		var ids []core.StepID
		for _, change := range run.Plan.Changes {
			for _, step := range change.Steps {
				ids = append(ids, step.ID)
			}
		}
		where.addIf(true, `step IN (SELECT CAST(value AS BIGINT) FROM json_each(?))`, jsonList(ids))
	}
	rows, err := selectAll(ctx, db, scanJournalRow,
		selectJournal+where.String()+` ORDER BY seq`, where.args...)
	attempts := run.Attempts
	numberRowsOfFormat1(rows, attempts)
	for n := range attempts {
		run.Attempts = attempts[:n+1]
		for len(rows) > 0 && rows[0].attempt.V <= n {
			run.Record(rows[0].result)
			rows = rows[1:]
		}
		if attempts[n].Status != history.RunRunning {
			closeStartedSteps(run)
		}
	}
	return err
}

// closeStartedSteps is for an attempt that has ended: nobody knows what became of a step that it left under way.
func closeStartedSteps(run *history.Run) {
	for _, result := range run.Results {
		if result.Status == history.StepStarted {
			result.Status = history.StepUnknown
			run.Record(result)
		}
	}
}

// numberRowsOfFormat1 goes by the times. Rows without one are what an attempt wrote first.
func numberRowsOfFormat1(rows []journalRow, attempts []history.Attempt) {
	n := 0
	var previous time.Time
	for i, row := range rows {
		if row.attempt.Valid {
			return
		}
		at := cmp.Or(row.result.Finished, row.result.Started)
		if at.IsZero() && !previous.IsZero() {
			n = min(n+1, len(attempts)-1)
		}
		for n+1 < len(attempts) && !at.Before(attempts[n+1].By.At) {
			n++
		}
		rows[i].attempt.V = n
		previous = at
	}
}

// ResultsAfter gives, oldest first, what the last attempt of a run has recorded after a place in the journal, and the
// place up to which that goes. The first place is 0.
func (s *Store) ResultsAfter(
	ctx context.Context, run core.RunID, place int64,
) (results []history.StepResult, _ int64, err error) {
	err = s.read(ctx, func(db *database) error {
		rows, err := selectAll(ctx, db, scanJournalRow, selectJournal+`run_id = ?1 AND seq > ?2
			AND attempt = (SELECT max(attempt) FROM attempts WHERE run_id = ?1) ORDER BY seq`, run, place)
		for _, row := range rows {
			results = append(results, row.result)
			place = row.seq
		}
		return err
	})
	return results, place, err
}
