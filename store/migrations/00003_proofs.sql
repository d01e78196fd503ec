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
