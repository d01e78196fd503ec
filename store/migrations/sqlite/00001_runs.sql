-- +goose Up
-- Times are microseconds since 1970.

CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
) STRICT;

CREATE INDEX plans_by_undone_run ON plans (undoes);

CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    id      TEXT NOT NULL,
    PRIMARY KEY (kind, name, id, plan_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    name     TEXT NOT NULL,
    message  TEXT NOT NULL,
    status   TEXT NOT NULL,
    finished INTEGER
) STRICT;

-- Who began each run (turn 0), and who resumed it.
CREATE TABLE actors (
    run_id  TEXT NOT NULL REFERENCES runs (id),
    turn    INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    user    TEXT NOT NULL,
    origin  TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (run_id, turn)
) STRICT, WITHOUT ROWID;

-- Rows are only ever added; a step's last row is its result.
CREATE TABLE journal (
    seq      INTEGER PRIMARY KEY,
    run_id   TEXT NOT NULL REFERENCES runs (id),
    step     INTEGER NOT NULL,
    status   TEXT NOT NULL,
    started  INTEGER,
    finished INTEGER,
    void     INTEGER NOT NULL, -- 1 if the write is known to have changed nothing
    message  TEXT NOT NULL,
    warning  TEXT NOT NULL,
    made     INTEGER -- the id of the object that the step has created
) STRICT;

CREATE INDEX journal_by_run ON journal (run_id);

-- A claim counts only while its run's lock file is locked. It comes before the run's own row.
CREATE TABLE claims (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    run_id TEXT NOT NULL,
    user   TEXT NOT NULL,
    origin TEXT NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (cloud, zone, object)
) STRICT, WITHOUT ROWID;

-- Where runs have written secrets, so that a later plan masks the value that it finds there.
CREATE TABLE secret_fields (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    field  TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, object, field)
) STRICT, WITHOUT ROWID;

-- Plans that are kept for reading and review, whether or not they ever run.
CREATE TABLE filings (
    seq       INTEGER PRIMARY KEY,
    id        TEXT NOT NULL UNIQUE, -- the plan's
    cloud     TEXT NOT NULL,
    digest    TEXT NOT NULL,
    title     TEXT NOT NULL,
    summary   TEXT NOT NULL,
    runnable  INTEGER NOT NULL,
    uploaded  INTEGER NOT NULL,
    turns     INTEGER NOT NULL,
    author_id INTEGER NOT NULL,
    author    TEXT NOT NULL,
    filed     INTEGER NOT NULL,
    body      TEXT NOT NULL -- as in plans
) STRICT;

CREATE TABLE reviews (
    plan_id  TEXT NOT NULL REFERENCES filings (id),
    decision TEXT NOT NULL,
    digest   TEXT NOT NULL,
    user_id  INTEGER NOT NULL,
    user     TEXT NOT NULL,
    comment  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    PRIMARY KEY (plan_id, decision)
) STRICT, WITHOUT ROWID;
