-- +goose Up

-- What format 1 has stored stays as it is, and is converted when it is read.

-- The format of plan files that the body has, and core.Request as JSON. A plan of format 1 has no request.
ALTER TABLE plans ADD COLUMN format INTEGER NOT NULL DEFAULT 1;
ALTER TABLE plans ADD COLUMN request TEXT;

-- A run's beginning (attempt 0), and each resume. The status of a run is that of its last attempt.
CREATE TABLE attempts (
    run_id          TEXT NOT NULL REFERENCES runs (id),
    attempt         INTEGER NOT NULL,
    user_id         INTEGER NOT NULL,
    user            TEXT NOT NULL,
    origin          TEXT NOT NULL,
    at              INTEGER NOT NULL,
    status          TEXT NOT NULL, -- '' where format 1 has kept only that of a later attempt
    finished        INTEGER,
    cancelled       INTEGER,
    cancelled_by_id INTEGER NOT NULL DEFAULT 0,
    cancelled_by    TEXT NOT NULL DEFAULT '', -- '' if the program was stopped
    outputs         TEXT NOT NULL DEFAULT 'null', -- core.OutputValues as JSON
    -- While its status is running: running, waiting or paused. Then when it may run, and a core.Message as JSON, or ''.
    live_status     TEXT NOT NULL DEFAULT 'running',
    window_start    INTEGER,
    window_end      INTEGER,
    why             TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (run_id, attempt)
) STRICT, WITHOUT ROWID;
INSERT INTO attempts (run_id, attempt, user_id, user, origin, at, status, finished)
SELECT run_id, turn, user_id, user, origin, at, iif(is_last, status, ''), iif(is_last, finished, NULL)
FROM (SELECT *, turn = max(turn) OVER (PARTITION BY run_id) AS is_last FROM actors) JOIN runs ON runs.id = run_id;
DROP TABLE actors;
ALTER TABLE runs DROP COLUMN finished;
CREATE INDEX attempts_by_user ON attempts (user);
CREATE INDEX attempts_by_user_id ON attempts (user_id, attempt);
CREATE INDEX runs_by_name ON runs (name);
CREATE INDEX runs_by_status ON runs (status);

-- A row with an attempt has core.Message as JSON, or '', for its message and warning. A row of format 1 has sentences.
ALTER TABLE journal ADD COLUMN attempt INTEGER;

-- open marks the objects that a run is changing, or may have left half changed. Planning reads only their runs.
ALTER TABLE plan_objects ADD COLUMN open INTEGER NOT NULL DEFAULT 0;
CREATE INDEX plan_objects_by_plan ON plan_objects (plan_id);
CREATE INDEX plan_objects_by_name ON plan_objects (name);
CREATE INDEX plan_objects_by_id ON plan_objects (id);
CREATE INDEX open_plan_objects ON plan_objects (open) WHERE open = 1;
UPDATE plan_objects SET open = 1 WHERE plan_id IN (
    SELECT plan_id FROM runs
    WHERE status NOT IN ('succeeded', 'partial')
       OR status = 'partial' AND id IN (SELECT run_id FROM attempts WHERE attempt > 0)
);

-- Plans that are kept for reading and review, whether or not they ever run.
CREATE TABLE saved_plans (
    seq       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE, -- the plan's
    cloud     TEXT NOT NULL,
    digest    TEXT NOT NULL,
    title     TEXT NOT NULL, -- core.Message as JSON
    totals    TEXT,          -- core.Totals as JSON
    summary   TEXT NOT NULL, -- the sentence that format 1 has in place of totals, or ''
    runnable  INTEGER NOT NULL,
    uploaded  INTEGER NOT NULL,
    attempts  INTEGER NOT NULL, -- for an undo: how often its run and that run's undos had been set going
    author_id INTEGER NOT NULL,
    author    TEXT NOT NULL,
    saved     INTEGER NOT NULL,
    format    INTEGER NOT NULL, -- these three are as in plans
    body      TEXT NOT NULL,
    request   TEXT
) STRICT;
INSERT INTO saved_plans
SELECT seq, id, cloud, digest, json_object('code', 'text', 'values', json_array(title)), NULL, summary,
       runnable, uploaded, turns, author_id, author, filed, 1, body, NULL
FROM filings;
CREATE INDEX saved_plans_by_author ON saved_plans (author_id);

CREATE TABLE decisions (
    plan_id  TEXT NOT NULL REFERENCES saved_plans (id),
    decision TEXT NOT NULL,
    digest   TEXT NOT NULL,
    user_id  INTEGER NOT NULL,
    user     TEXT NOT NULL,
    comment  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    PRIMARY KEY (plan_id, decision)
) STRICT, WITHOUT ROWID;
-- Format 1 has an author's withdrawal as a rejection.
INSERT INTO decisions
SELECT plan_id, iif(decision = 'rejected' AND user_id = author_id, 'withdrawn', decision),
       reviews.digest, user_id, user, comment, at
FROM reviews JOIN filings ON filings.id = plan_id;
DROP TABLE reviews;
DROP TABLE filings;
ALTER TABLE decisions RENAME TO reviews;

-- Users and groups are the same in every zone, so their keys name none.
UPDATE OR REPLACE secret_fields
SET object = substr(object, 1, instr(object, '@') - 1) || substr(object, instr(object, '/'))
WHERE object GLOB 'user@*' OR object GLOB 'group@*';

-- A claim counts only while its run's lock file is locked. It comes before the run's own row.
CREATE TABLE federation_claims (
    cloud  TEXT NOT NULL, -- the same for all zones of a federation
    object TEXT NOT NULL,
    run_id TEXT NOT NULL,
    user   TEXT NOT NULL,
    origin TEXT NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (cloud, object)
) STRICT, WITHOUT ROWID;

INSERT OR IGNORE INTO federation_claims SELECT cloud, object, run_id, user, origin, at FROM claims;
DROP TABLE claims;
ALTER TABLE federation_claims RENAME TO claims;

-- What people have told a live run, from any process: pause, continue or cancel.
CREATE TABLE signals (
    seq     INTEGER PRIMARY KEY,
    run_id  TEXT NOT NULL REFERENCES runs (id),
    attempt INTEGER NOT NULL,
    signal  TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    user    TEXT NOT NULL,
    origin  TEXT NOT NULL,
    at      INTEGER NOT NULL
) STRICT;
CREATE INDEX signals_by_run ON signals (run_id, attempt);

-- How long each sort of step has lately taken, for the estimate in a preview.
CREATE TABLE timings (
    cloud  TEXT NOT NULL,
    kind   TEXT NOT NULL,
    op     TEXT NOT NULL,
    micros INTEGER NOT NULL,
    PRIMARY KEY (cloud, kind, op)
) STRICT, WITHOUT ROWID;

-- The observations of one zone by those who see the same things. The viewer is -1 for the admins.
CREATE TABLE series (
    id     INTEGER PRIMARY KEY,
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    viewer INTEGER NOT NULL,
    UNIQUE (cloud, zone, viewer)
) STRICT;

CREATE TABLE observations (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    series  INTEGER NOT NULL REFERENCES series (id),
    at      INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    user    TEXT NOT NULL,
    origin  TEXT NOT NULL,
    unread  TEXT NOT NULL -- a JSON array of the kinds that it could not read
) STRICT;
CREATE INDEX observations_by_time ON observations (series, at);

-- How an object was from one observation until another, which found it changed or gone.
CREATE TABLE object_states (
    series INTEGER NOT NULL REFERENCES series (id),
    kind   TEXT NOT NULL,
    id     INTEGER NOT NULL,
    since  INTEGER NOT NULL,
    until  INTEGER NOT NULL,
    state  TEXT NOT NULL
) STRICT;
CREATE INDEX object_states_by_object ON object_states (series, kind, id, since);
CREATE INDEX object_states_by_end ON object_states (series, kind, until, since);

-- Where a zone differs from the watched specs, as far as people have been told.
CREATE TABLE drift (
    cloud TEXT NOT NULL,
    zone  INTEGER NOT NULL,
    place TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, place)
) STRICT, WITHOUT ROWID;

-- The filters that users have given names, for the lists of both UIs.
CREATE TABLE saved_filters (
    cloud   TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    list    TEXT NOT NULL,
    name    TEXT NOT NULL,
    filter  TEXT NOT NULL,
    PRIMARY KEY (cloud, user_id, list, name)
) STRICT, WITHOUT ROWID;


-- A large plan also has each of its changes by itself, with the findings about that object, as JSON.
CREATE TABLE large_plans (
    id      TEXT PRIMARY KEY REFERENCES plans (id),
    zone    INTEGER NOT NULL,
    changes INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE excerpts (
    plan_id  TEXT NOT NULL REFERENCES large_plans (id),
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    body     TEXT NOT NULL,
    PRIMARY KEY (plan_id, position)
) STRICT;

CREATE INDEX excerpts_by_name ON excerpts (plan_id, name);
DROP INDEX journal_by_run;
CREATE INDEX journal_by_step ON journal (run_id, step);
