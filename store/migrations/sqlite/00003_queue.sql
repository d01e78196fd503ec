-- +goose Up

-- 1 if the object that a step was to create was found by its name alone.
ALTER TABLE journal ADD COLUMN assumed INTEGER NOT NULL DEFAULT 0;
-- Earlier releases took any object of the name when the reply was lost.
UPDATE journal SET assumed = 1 WHERE made IS NOT NULL AND message LIKE '%found_done%';
-- What tells a part that a step has added from a later one with the same id, or ''.
ALTER TABLE journal ADD COLUMN proof TEXT NOT NULL DEFAULT '';

-- The background work that fails at present, such as an observer's. A row goes when the work succeeds again.
CREATE TABLE failing_tasks (
    cloud  TEXT NOT NULL,
    task   TEXT NOT NULL,
    cause  TEXT NOT NULL,
    since  INTEGER NOT NULL,
    PRIMARY KEY (cloud, task)
) STRICT, WITHOUT ROWID;

-- When a saved plan's window ends, or NULL.
ALTER TABLE saved_plans ADD COLUMN window_end INTEGER;
UPDATE saved_plans
SET window_end = CAST(unixepoch(json_extract(body, '$.window.until'), 'subsec') * 1000000 AS INTEGER);

-- How each object was when the run that created it ended. It tells the server's defaults from later changes.
CREATE TABLE first_states (
    series INTEGER NOT NULL REFERENCES series (id),
    kind   TEXT NOT NULL,
    id     INTEGER NOT NULL,
    at     INTEGER NOT NULL,
    state  TEXT NOT NULL,
    PRIMARY KEY (series, kind, id)
) STRICT, WITHOUT ROWID;

-- The tokens that servers have made for users. Whoever holds the lease on a login runs the queue's entries that name it.
CREATE TABLE logins (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    sealed TEXT NOT NULL,
    held   INTEGER NOT NULL -- 1 once the history has been copied, and 2 once it has been restored
) STRICT;

-- What servers have to see through. An entry that has ended stays, without its login and its sealed text.
CREATE TABLE queue (
    id      TEXT PRIMARY KEY,
    cloud   TEXT NOT NULL,
    login   TEXT NOT NULL,
    sealed  TEXT NOT NULL,
    held    INTEGER NOT NULL,
    crashes TEXT NOT NULL, -- a JSON object of counts
    ended   INTEGER,
    problem TEXT NOT NULL
) STRICT;
CREATE INDEX open_queue ON queue (cloud) WHERE ended IS NULL;

-- The entry of the queue that has the attempt, or ''. Then the fleets that ask for a rollback, as a JSON array.
ALTER TABLE attempts ADD COLUMN queue TEXT NOT NULL DEFAULT '';
ALTER TABLE attempts ADD COLUMN to_take_back TEXT NOT NULL DEFAULT 'null';
CREATE INDEX attempts_by_queue ON attempts (queue);

-- One row: where the history was when a server last opened it, and how often servers have written to it.
CREATE TABLE queue_place (
    place  TEXT NOT NULL,
    writes INTEGER NOT NULL
) STRICT;
INSERT INTO queue_place VALUES ('', 0);

-- The plans whose runs have been pruned. A plan runs once.
CREATE TABLE used_plans (
    id     TEXT PRIMARY KEY,
    run_id TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE prunings (
    at      INTEGER NOT NULL,
    cloud   TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    user    TEXT NOT NULL,
    origin  TEXT NOT NULL,
    until   INTEGER NOT NULL,
    runs    INTEGER NOT NULL,
    plans   INTEGER NOT NULL,
    masked  INTEGER NOT NULL
) STRICT;

-- For each user, the period of the last one-time code that has been accepted.
CREATE TABLE used_codes (
    cloud   TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    period  INTEGER NOT NULL,
    PRIMARY KEY (cloud, user_id)
) STRICT, WITHOUT ROWID;

-- The merge request that a saved plan comes from, or ''.
ALTER TABLE saved_plans ADD COLUMN link TEXT NOT NULL DEFAULT '';

-- The secrets of an operator's plan, sealed; '' if it has none, or no longer. It is NULL for any other plan.
ALTER TABLE saved_plans ADD COLUMN secrets TEXT;

-- Those whose approval of a saved plan does not count, beside its author.
CREATE TABLE plan_contributors (
    plan_id TEXT NOT NULL REFERENCES saved_plans (id),
    user_id INTEGER NOT NULL,
    PRIMARY KEY (plan_id, user_id)
) STRICT, WITHOUT ROWID;

-- The approvals that a saved plan must have. The policy is '' for the one that a server asks of every plan.
CREATE TABLE plan_needs (
    plan_id   TEXT NOT NULL REFERENCES saved_plans (id),
    policy    TEXT NOT NULL,
    approvals INTEGER NOT NULL,
    approvers TEXT NOT NULL,
    PRIMARY KEY (plan_id, policy, approvals, approvers)
) STRICT, WITHOUT ROWID;

-- Several people can approve one plan. groups is a JSON array of an approver's; so far, only admins have approved.
CREATE TABLE decisions (
    plan_id  TEXT NOT NULL REFERENCES saved_plans (id),
    decision TEXT NOT NULL,
    digest   TEXT NOT NULL,
    user_id  INTEGER NOT NULL,
    user     TEXT NOT NULL,
    comment  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    "groups" TEXT NOT NULL,
    PRIMARY KEY (plan_id, decision, user_id)
) STRICT, WITHOUT ROWID;
INSERT INTO decisions SELECT *, '["oneadmin"]' FROM reviews;
DROP TABLE reviews;
ALTER TABLE decisions RENAME TO reviews;
