-- +goose Up

-- From this format on, a plan's body is in format 2 of plan files. Older bodies stay as they are.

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
