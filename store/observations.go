package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// stillHolds is the end of a state that still holds.
const stillHolds = math.MaxInt64

const selectSeries = `(SELECT id FROM series WHERE cloud = ?1 AND zone = ?2 AND viewer = ?3)`

// hasRead holds for an observation that has read the kind of the fourth argument.
const hasRead = `replace(unread, '"' || CAST(?4 AS TEXT) || '"', '') = unread`

// inSeries gives the arguments of a query that has selectSeries.
func inSeries(series history.Series, more ...any) []any {
	return append([]any{series.Cloud, series.Zone, series.Viewer}, more...)
}

// AddObservation records the states of the kinds that an observation has read, and gives it its number. Only what
// differs from the observation before is stored; that is what it counts.
func (s *Store) AddObservation(
	ctx context.Context, o *history.Observation, seen map[core.Kind]history.States,
) (differing int, err error) {
	err = s.transact(ctx, func(tx *transaction) error {
		tx.exec(`INSERT INTO series (cloud, zone, viewer) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`,
			inSeries(o.Series)...)
		var series, later int64
		err := tx.row(`SELECT id, (SELECT count(*) FROM observations WHERE series = id AND at > ?4)
			FROM series WHERE id = `+selectSeries, inSeries(o.Series, micros(o.By.At))...).Scan(&series, &later)
		if err != nil || later > 0 {
			// Another observer has read the cloud since, and has been quicker.
			return err
		}
		err = tx.row(`INSERT INTO observations (series, at, user_id, "user", origin, unread) VALUES (?, ?, ?, ?, ?, ?)
			RETURNING seq`, series, micros(o.By.At), o.By.UserID, o.By.User, o.By.From,
			jsonList(o.Unread)).Scan(&o.Number)
		for kind, states := range seen {
			count, failure := replaceStates(tx, series, o.Number, kind, states)
			differing += count
			err = cmp.Or(err, failure)
		}
		return err
	})
	return differing, err
}

func replaceStates(
	tx *transaction, series, number int64, kind core.Kind, states history.States,
) (differing int, _ error) {
	same := map[core.ID]bool{}
	var ended []core.ID
	err := eachState(tx.ctx, tx, func(id core.ID, state sql.RawBytes) {
		same[id] = string(states[id]) == string(state)
		if !same[id] {
			ended = append(ended, id)
		}
	}, `SELECT id, state FROM object_states WHERE series = ? AND kind = ? AND until = ?`, series, kind, stillHolds)
	for _, id := range ended {
		tx.exec(`UPDATE object_states SET until = ? WHERE series = ? AND kind = ? AND id = ? AND until = ?`,
			number, series, kind, id, stillHolds)
		if states[id] == "" {
			differing++
		}
	}
	for id, state := range core.Sorted(states) {
		if !same[id] {
			differing++
			tx.exec(`INSERT INTO object_states (series, kind, id, since, until, state) VALUES (?, ?, ?, ?, ?, ?)`,
				series, kind, id, number, stillHolds, state)
		}
	}
	return differing, err
}

// eachState visits rows of an id and a state. The state is valid only during its visit.
func eachState(ctx context.Context, from querier, visit func(core.ID, sql.RawBytes), query string, args ...any) error {
	_, err := selectAll(ctx, from, func(rows *sql.Rows) (_ struct{}, err error) {
		var id core.ID
		var state sql.RawBytes
		if err = rows.Scan(&id, &state); err == nil {
			visit(id, state)
		}
		return struct{}{}, err
	}, query, args...)
	return err
}

// ObservationNear gives the last observation up to a time that has read a kind, or else the first that has.
// It is nil if there is none.
func (s *Store) ObservationNear(
	ctx context.Context, series history.Series, kind core.Kind, at time.Time,
) (found *history.Observation, err error) {
	scan := func(rows *sql.Rows) (*history.Observation, error) {
		o := &history.Observation{Series: series}
		var unread []byte
		err := rows.Scan(&o.Number, moment{&o.By.At}, &o.By.UserID, &o.By.User, &o.By.From, &unread)
		return o, cmp.Or(err, json.Unmarshal(unread, &o.Unread))
	}
	const query = `SELECT seq, at, user_id, "user", origin, unread FROM observations
		WHERE series = ` + selectSeries + ` AND ` + hasRead + ` AND `
	err = s.read(ctx, func(db *database) error {
		for _, which := range []string{`at <= ?5 ORDER BY at DESC LIMIT 1`, `at > ?5 ORDER BY at LIMIT 1`} {
			all, err := selectAll(ctx, db, scan, query+which, inSeries(series, kind, micros(at))...)
			if err != nil || len(all) > 0 {
				found = cmp.Or(all...)
				return err
			}
		}
		return nil
	})
	return found, err
}

// States gives how an observation has found the objects of a kind. With another, it has only those that may have
// been different at that one.
func (s *Store) States(ctx context.Context, kind core.Kind, o, other *history.Observation) (history.States, error) {
	query := `SELECT id, state FROM object_states WHERE series = ` + selectSeries +
		` AND kind = ?4 AND since <= ?5 AND until > ?5`
	args := inSeries(o.Series, kind, o.Number)
	if other != nil {
		query += ` AND (since > ?6 OR until <= ?6)`
		args = append(args, other.Number)
	}
	states := history.States{}
	return states, s.read(ctx, func(db *database) error {
		keep := func(id core.ID, state sql.RawBytes) { states[id] = history.EncodedState(state) }
		return eachState(ctx, db, keep, query, args...)
	})
}

// Revisions gives the latest states of an object, newest first.
func (s *Store) Revisions(
	ctx context.Context, series history.Series, object core.Ref, limit int,
) (all []history.Revision, err error) {
	scan := func(rows *sql.Rows) (r history.Revision, err error) {
		err = rows.Scan(moment{&r.Seen}, moment{&r.Before}, &r.State)
		return r, err
	}
	err = s.read(ctx, func(db *database) error {
		all, err = selectAll(ctx, db, scan, `SELECT
				(SELECT min(at) FROM observations WHERE series = o.series AND seq >= since),
				(SELECT at FROM observations WHERE series = o.series AND seq < since ORDER BY seq DESC LIMIT 1),
				state
			FROM object_states o WHERE series = `+selectSeries+` AND kind = ?4 AND id = ?5
			ORDER BY since DESC LIMIT ?6`,
			inSeries(series, object.Kind, object.ID, limit)...)
		return err
	})
	return all, err
}

// RevisionsAfter gives, oldest first, the states of a kind's objects that came after one observation, up to another.
// The last revision of an object that was deleted in that time has no state.
func (s *Store) RevisionsAfter(
	ctx context.Context, kind core.Kind, first, last *history.Observation,
) (map[core.ID][]history.Revision, error) {
	type row struct {
		id core.ID
		history.Revision
	}
	scan := func(rows *sql.Rows) (r row, err error) {
		err = rows.Scan(&r.id, moment{&r.Seen}, moment{&r.Before}, &r.State)
		return r, err
	}
	all := map[core.ID][]history.Revision{}
	return all, s.read(ctx, func(db *database) error {
		found, err := selectAll(ctx, db, scan, `WITH
			looks AS (
				SELECT seq, at, lag(at) OVER (ORDER BY seq) AS before FROM observations
				WHERE series = `+selectSeries+` AND seq BETWEEN ?5 AND ?6 AND `+hasRead+`),
			own AS (SELECT * FROM object_states WHERE series = `+selectSeries+` AND kind = ?4),
			events AS (
				SELECT id, since AS seq, state FROM own WHERE since > ?5 AND since <= ?6
				UNION ALL
				SELECT id, until, '' FROM own WHERE until > ?5 AND until <= ?6)
			SELECT id, at, before, max(state) FROM events JOIN looks USING (seq)
			GROUP BY seq, id, at, before ORDER BY seq`,
			inSeries(first.Series, kind, first.Number, last.Number)...)
		for _, r := range found {
			all[r.id] = append(all[r.id], r.Revision)
		}
		return err
	})
}

// Prune deletes the observations of a series that came before one, with the states that only they have seen.
func (s *Store) Prune(ctx context.Context, kept *history.Observation) (count int, err error) {
	args := inSeries(kept.Series, kept.Number)
	err = s.transact(ctx, func(tx *transaction) error {
		const older = ` FROM observations WHERE series = ` + selectSeries + ` AND seq < ?4`
		err := tx.row(`SELECT count(*)`+older, args...).Scan(&count)
		tx.exec(`DELETE`+older, args...)
		tx.exec(`DELETE FROM first_states WHERE series = `+selectSeries+` AND at < ?4`,
			inSeries(kept.Series, micros(kept.By.At))...)
		tx.exec(`DELETE FROM object_states WHERE series = `+selectSeries+` AND until <= ?4`, args...)
		return err
	})
	return count, err
}

// ReplaceDrift remembers the places at which a zone differs from its specs, and gives those that are new.
func (s *Store) ReplaceDrift(ctx context.Context, series history.Series, places []string) (added []string, err error) {
	args := []any{series.Cloud, series.Zone, jsonList(places)}
	err = s.transact(ctx, func(tx *transaction) error {
		tx.exec(`DELETE FROM drift WHERE cloud = ? AND zone = ?
			AND place NOT IN (SELECT value FROM json_each(?))`, args...)
		added, err = selectAll(ctx, tx, scanOne[string],
			`INSERT INTO drift (cloud, zone, place)
			SELECT ?, ?, value FROM json_each(?) WHERE true ON CONFLICT DO NOTHING RETURNING place`, args...)
		return err
	})
	return added, err
}

// ForgetDrift makes places new again for ReplaceDrift.
func (s *Store) ForgetDrift(ctx context.Context, series history.Series, places []string) error {
	return s.transact(ctx, func(tx *transaction) error {
		for _, place := range places {
			tx.exec(`DELETE FROM drift WHERE cloud = ? AND zone = ? AND place = ?`, series.Cloud, series.Zone, place)
		}
		return nil
	})
}
