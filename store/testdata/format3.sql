PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2027-01-01 06:19:55');
INSERT INTO goose_db_version VALUES(2,1,1,'2027-01-01 06:19:55');
INSERT INTO goose_db_version VALUES(3,2,1,'2027-01-01 06:19:55');
INSERT INTO goose_db_version VALUES(4,3,1,'2027-01-02 12:00:00');
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
, format INTEGER NOT NULL DEFAULT 1, request TEXT) STRICT;
INSERT INTO plans VALUES('5836749216ec95dc693aed8b8accaba7','production','sha256:c07754a0af0300b63640117b6212cceef2cd5d0291a47fd2adcb9b16b98fae07','','{"id":"5836749216ec95dc693aed8b8accaba7","cloud":"production","zone":0,"created":"2027-01-01T06:19:55Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"owner":"ops","wait_for":{"ready":false},"steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"2048","after":"4096"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"PASSWORD"},"before":{"secret":true},"after":{"secret":true,"env":"ROOT_PW"}},{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.seen-at-start"}]}},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[{"code":"secret-unreadable","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"web.hcl","line":5},"message":{"code":"kind.always-written","values":["context.PASSWORD"]}},{"code":"unchecked","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"web.hcl","line":1},"message":{"code":"vm.room-unchecked","values":["ops","kvm1"]}}]}',2,'{"blocks":[{"kind":"vm","name":"web-1","origin":{"source":"web.hcl","line":1},"settings":[{"field":{"key":"memory"},"value":"4096","line":2},{"field":{"key":"allow_stopping_for_update"},"value":"true","line":3},{"field":{"section":"context","key":"PASSWORD"},"value":{"secret":true,"env":"ROOT_PW"},"line":5},{"field":{"section":"context","key":"ROLE"},"value":"api","line":5},{"field":{"section":"wait_for","key":"ready"},"value":"false","line":4}]}]}');
INSERT INTO plans VALUES('cf76da821c42a333880bf46bdadb8339','production','sha256:2e482c29460b80507296fb0aa38b44dc86ef9e8fe764f851deb1c222ada2cea4','d830672d2edc','{"id":"cf76da821c42a333880bf46bdadb8339","cloud":"production","zone":0,"created":"2027-01-01T06:19:57Z","undoes":"d830672d2edc","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"owner":"ops","wait_for":{"ready":false},"steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"4096","after":"2048"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"ROLE"},"before":"api","after":"web"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.seen-at-start"}]}},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[{"code":"irreversible","severity":"warning","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"run d830672d2edc"},"message":{"code":"kind.old-value-was-secret","values":["context.PASSWORD"]},"remedy":{"code":"kind.old-value-was-secret.remedy"}},{"code":"irreversible","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"run d830672d2edc"},"message":{"code":"vm.memory-is-lost"}}]}',2,'{"blocks":[{"kind":"vm","name":"web-1","origin":{"source":"run d830672d2edc"},"settings":[{"field":{"key":"id"},"value":"0"},{"field":{"key":"memory"},"value":"2048"},{"field":{"section":"context","key":"ROLE"},"value":"web"},{"field":{"key":"timeout"},"value":"10m"},{"field":{"key":"allow_stopping_for_update"},"value":"true"},{"field":{"key":"allow_starting_for_update"},"value":"false"},{"field":{"key":"restart_on_change"},"value":"true"},{"field":{"key":"group"},"value":"platform"},{"field":{"section":"wait_for","key":"ready"},"value":"false"}]}]}');
INSERT INTO plans VALUES('77f4791b7704a25d7b43bc0c9d52c591','production','sha256:3df88046531820e1c7eb3705b2662ed8a113d3d515ab66a5e6180e245272e026','','{"id":"77f4791b7704a25d7b43bc0c9d52c591","cloud":"production","zone":0,"created":"2027-01-01T06:19:59Z","changes":[{"object":{"zone":0,"kind":"vm","id":3,"name":"build"},"owner":"ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"vm","name":"build","origin":{"source":"web.hcl","line":1},"settings":[{"field":{"key":"state"},"value":"poweroff","line":1}]}]}');
CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    id      TEXT NOT NULL, open INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, name, id, plan_id)
) STRICT, WITHOUT ROWID;
INSERT INTO plan_objects VALUES('77f4791b7704a25d7b43bc0c9d52c591','vm','build','3',1);
INSERT INTO plan_objects VALUES('5836749216ec95dc693aed8b8accaba7','vm','web-1','0',0);
INSERT INTO plan_objects VALUES('cf76da821c42a333880bf46bdadb8339','vm','web-1','0',0);
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    name     TEXT NOT NULL,
    message  TEXT NOT NULL,
    status   TEXT NOT NULL) STRICT;
INSERT INTO runs VALUES(1,'d830672d2edc','5836749216ec95dc693aed8b8accaba7','grow','more memory','succeeded');
INSERT INTO runs VALUES(2,'06b359cb6889','cf76da821c42a333880bf46bdadb8339','','','failed');
INSERT INTO runs VALUES(3,'0e04826a552c','77f4791b7704a25d7b43bc0c9d52c591','','','running');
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
, attempt INTEGER, assumed INTEGER NOT NULL DEFAULT 0, proof TEXT NOT NULL DEFAULT '') STRICT;
INSERT INTO journal VALUES(1,'d830672d2edc',1,'started',1798784395148329,NULL,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(2,'d830672d2edc',1,'succeeded',1798784395148329,1798784396253642,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(3,'d830672d2edc',2,'started',1798784396254673,NULL,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(4,'d830672d2edc',2,'succeeded',1798784396254673,1798784396260064,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(5,'d830672d2edc',3,'started',1798784396260639,NULL,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(6,'d830672d2edc',3,'succeeded',1798784396260639,1798784396266249,0,'{"code":"vm.stored","values":[{"code":"vm.seen-at-start"}]}','',NULL,0,0,'');
INSERT INTO journal VALUES(7,'d830672d2edc',4,'started',1798784396266845,NULL,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(8,'d830672d2edc',4,'succeeded',1798784396266845,1798784397503985,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(9,'06b359cb6889',1,'started',1798784397521963,NULL,0,'','',NULL,0,0,'');
INSERT INTO journal VALUES(10,'06b359cb6889',1,'failed',1798784397521963,1798784399002310,1,'{"code":"engine.did-not-shut-down"}','',NULL,0,0,'');
INSERT INTO journal VALUES(11,'06b359cb6889',2,'skipped',NULL,1798784399003814,0,'{"code":"engine.earlier-step-failed"}','',NULL,0,0,'');
INSERT INTO journal VALUES(12,'06b359cb6889',3,'skipped',NULL,1798784399004340,0,'{"code":"engine.earlier-step-failed"}','',NULL,0,0,'');
INSERT INTO journal VALUES(13,'06b359cb6889',4,'unneeded',1798784399004787,1798784399007025,0,'{"code":"engine.already","values":["running"]}','',NULL,0,0,'');
INSERT INTO journal VALUES(14,'0e04826a552c',1,'started',1798784399021314,NULL,0,'','',NULL,0,0,'');
CREATE TABLE secret_fields (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    field  TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, object, field)
) STRICT, WITHOUT ROWID;
INSERT INTO secret_fields VALUES('production',0,'vm/0','context.PASSWORD');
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
    why             TEXT NOT NULL DEFAULT '', queue TEXT NOT NULL DEFAULT '', to_take_back TEXT NOT NULL DEFAULT 'null',
    PRIMARY KEY (run_id, attempt)
) STRICT, WITHOUT ROWID;
INSERT INTO attempts VALUES('06b359cb6889',0,0,'oneadmin','ops@desk',1798784397513677,'failed',1798784399007978,NULL,0,'','null','running',NULL,NULL,'','','null');
INSERT INTO attempts VALUES('0e04826a552c',0,0,'oneadmin','ops@desk',1798784399014997,'running',NULL,NULL,0,'','null','running',NULL,NULL,'','','null');
INSERT INTO attempts VALUES('d830672d2edc',0,0,'oneadmin','ops@desk',1798784395140269,'succeeded',1798784397505077,NULL,0,'','null','running',NULL,NULL,'','','null');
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
, window_end INTEGER) STRICT;
INSERT INTO saved_plans VALUES(1,'5836749216ec95dc693aed8b8accaba7','production','sha256:c07754a0af0300b63640117b6212cceef2cd5d0291a47fd2adcb9b16b98fae07','{"code":"quoted","values":["web.hcl"]}','{"add":0,"change":1,"delete":0,"guests":{"restarts":1},"blockers":0,"warnings":0,"left_out":0}','',1,0,0,2,'ops',1798784395125370,2,'{"id":"5836749216ec95dc693aed8b8accaba7","cloud":"production","zone":0,"created":"2027-01-01T06:19:55Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"owner":"ops","wait_for":{"ready":false},"steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"2048","after":"4096"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"PASSWORD"},"before":{"secret":true},"after":{"secret":true,"env":"ROOT_PW"}},{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.seen-at-start"}]}},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[{"code":"secret-unreadable","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"web.hcl","line":5},"message":{"code":"kind.always-written","values":["context.PASSWORD"]}},{"code":"unchecked","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"web.hcl","line":1},"message":{"code":"vm.room-unchecked","values":["ops","kvm1"]}}]}','{"blocks":[{"kind":"vm","name":"web-1","origin":{"source":"web.hcl","line":1},"settings":[{"field":{"key":"memory"},"value":"4096","line":2},{"field":{"key":"allow_stopping_for_update"},"value":"true","line":3},{"field":{"section":"context","key":"PASSWORD"},"value":{"secret":true,"env":"ROOT_PW"},"line":5},{"field":{"section":"context","key":"ROLE"},"value":"api","line":5},{"field":{"section":"wait_for","key":"ready"},"value":"false","line":4}]}]}',NULL);
CREATE TABLE IF NOT EXISTS "reviews" (
    plan_id  TEXT NOT NULL REFERENCES saved_plans (id),
    decision TEXT NOT NULL,
    digest   TEXT NOT NULL,
    user_id  INTEGER NOT NULL,
    user     TEXT NOT NULL,
    comment  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    PRIMARY KEY (plan_id, decision)
) STRICT, WITHOUT ROWID;
INSERT INTO reviews VALUES('5836749216ec95dc693aed8b8accaba7','approved','sha256:c07754a0af0300b63640117b6212cceef2cd5d0291a47fd2adcb9b16b98fae07',0,'oneadmin','go ahead',1798784395139602);
INSERT INTO reviews VALUES('5836749216ec95dc693aed8b8accaba7','submitted','sha256:c07754a0af0300b63640117b6212cceef2cd5d0291a47fd2adcb9b16b98fae07',2,'ops','',1798784395136754);
CREATE TABLE IF NOT EXISTS "claims" (
    cloud  TEXT NOT NULL, -- the same for all zones of a federation
    object TEXT NOT NULL,
    run_id TEXT NOT NULL,
    user   TEXT NOT NULL,
    origin TEXT NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (cloud, object)
) STRICT, WITHOUT ROWID;
INSERT INTO claims VALUES('production','run/0e04826a552c','0e04826a552c','oneadmin','ops@desk',1798784399014997);
INSERT INTO claims VALUES('production','vm/3','0e04826a552c','oneadmin','ops@desk',1798784399014997);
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
CREATE TABLE timings (
    cloud  TEXT NOT NULL,
    kind   TEXT NOT NULL,
    op     TEXT NOT NULL,
    micros INTEGER NOT NULL,
    PRIMARY KEY (cloud, kind, op)
) STRICT, WITHOUT ROWID;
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
CREATE TABLE object_states (
    series INTEGER NOT NULL REFERENCES series (id),
    kind   TEXT NOT NULL,
    id     INTEGER NOT NULL,
    since  INTEGER NOT NULL,
    until  INTEGER NOT NULL,
    state  TEXT NOT NULL
) STRICT;
CREATE TABLE drift (
    cloud TEXT NOT NULL,
    zone  INTEGER NOT NULL,
    place TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, place)
) STRICT, WITHOUT ROWID;
CREATE TABLE saved_filters (
    cloud   TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    list    TEXT NOT NULL,
    name    TEXT NOT NULL,
    filter  TEXT NOT NULL,
    PRIMARY KEY (cloud, user_id, list, name)
) STRICT, WITHOUT ROWID;
INSERT INTO saved_filters VALUES('production',0,'vms','mine','owner:ops');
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
CREATE TABLE failing_tasks (
    cloud  TEXT NOT NULL,
    task   TEXT NOT NULL,
    cause  TEXT NOT NULL,
    since  INTEGER NOT NULL,
    PRIMARY KEY (cloud, task)
) STRICT, WITHOUT ROWID;
CREATE TABLE first_states (
    series INTEGER NOT NULL REFERENCES series (id),
    kind   TEXT NOT NULL,
    id     INTEGER NOT NULL,
    at     INTEGER NOT NULL,
    state  TEXT NOT NULL,
    PRIMARY KEY (series, kind, id)
) STRICT, WITHOUT ROWID;
CREATE TABLE logins (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    sealed TEXT NOT NULL,
    held   INTEGER NOT NULL -- 1 once the history has been copied, and 2 once it has been restored
) STRICT;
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
CREATE TABLE queue_place (
    place  TEXT NOT NULL,
    writes INTEGER NOT NULL
) STRICT;
INSERT INTO queue_place VALUES('',0);
CREATE TABLE used_plans (
    id     TEXT PRIMARY KEY,
    run_id TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE used_codes (
    cloud   TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    period  INTEGER NOT NULL,
    PRIMARY KEY (cloud, user_id)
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
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',4);
CREATE INDEX plans_by_undone_run ON plans (undoes);
CREATE INDEX attempts_by_user ON attempts (user);
CREATE INDEX attempts_by_user_id ON attempts (user_id, attempt);
CREATE INDEX runs_by_name ON runs (name);
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX plan_objects_by_plan ON plan_objects (plan_id);
CREATE INDEX plan_objects_by_name ON plan_objects (name);
CREATE INDEX plan_objects_by_id ON plan_objects (id);
CREATE INDEX open_plan_objects ON plan_objects (open) WHERE open = 1;
CREATE INDEX saved_plans_by_author ON saved_plans (author_id);
CREATE INDEX signals_by_run ON signals (run_id, attempt);
CREATE INDEX observations_by_time ON observations (series, at);
CREATE INDEX object_states_by_object ON object_states (series, kind, id, since);
CREATE INDEX object_states_by_end ON object_states (series, kind, until, since);
CREATE INDEX excerpts_by_name ON excerpts (plan_id, name);
CREATE INDEX journal_by_step ON journal (run_id, step);
CREATE INDEX open_queue ON queue (cloud) WHERE ended IS NULL;
CREATE INDEX attempts_by_queue ON attempts (queue);
ALTER TABLE saved_plans ADD COLUMN link TEXT NOT NULL DEFAULT '';
ALTER TABLE saved_plans ADD COLUMN secrets TEXT;
CREATE TABLE plan_contributors (
    plan_id TEXT NOT NULL REFERENCES saved_plans (id),
    user_id INTEGER NOT NULL,
    PRIMARY KEY (plan_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE TABLE plan_needs (
    plan_id   TEXT NOT NULL REFERENCES saved_plans (id),
    policy    TEXT NOT NULL,
    approvals INTEGER NOT NULL,
    approvers TEXT NOT NULL,
    PRIMARY KEY (plan_id, policy, approvals, approvers)
) STRICT, WITHOUT ROWID;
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
COMMIT;
