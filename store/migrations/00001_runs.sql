-- +goose Up
CREATE TABLE plans (
    id   TEXT PRIMARY KEY,
    body TEXT NOT NULL -- core.Plan as JSON, which holds no secret
) STRICT;

CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    PRIMARY KEY (kind, name, plan_id)
) STRICT, WITHOUT ROWID;

-- Times are microseconds since 1970.
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    user     TEXT NOT NULL,
    status   TEXT NOT NULL,
    started  INTEGER NOT NULL,
    finished INTEGER
) STRICT;

-- Rows are only ever added; a step's last row is its result.
CREATE TABLE journal (
    seq      INTEGER PRIMARY KEY,
    run_id   TEXT NOT NULL REFERENCES runs (id),
    step     INTEGER NOT NULL,
    status   TEXT NOT NULL,
    started  INTEGER,
    finished INTEGER,
    message  TEXT NOT NULL,
    warning  TEXT NOT NULL
) STRICT;

CREATE INDEX journal_by_run ON journal (run_id);
