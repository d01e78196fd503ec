BEGIN TRANSACTION;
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
INSERT INTO "attempts" VALUES('bdcea353c0c9',0,0,'oneadmin','ops@desk',1798872262939879,'succeeded',1798872263126463,NULL,0,'','null','running',1798872259009000,1798875858009000,'');
CREATE TABLE "claims" (
    cloud  TEXT NOT NULL, -- the same for all zones of a federation
    object TEXT NOT NULL,
    run_id TEXT NOT NULL,
    user   TEXT NOT NULL,
    origin TEXT NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (cloud, object)
) STRICT, WITHOUT ROWID;
CREATE TABLE drift (
    cloud TEXT NOT NULL,
    zone  INTEGER NOT NULL,
    place TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, place)
) STRICT, WITHOUT ROWID;
CREATE TABLE excerpts (
    plan_id  TEXT NOT NULL REFERENCES large_plans (id),
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    body     TEXT NOT NULL,
    PRIMARY KEY (plan_id, position)
) STRICT;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO "goose_db_version" VALUES(1,0,1,'2027-01-02 06:44:18');
INSERT INTO "goose_db_version" VALUES(2,1,1,'2027-01-02 06:44:18');
INSERT INTO "goose_db_version" VALUES(3,2,1,'2027-01-02 06:44:18');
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
, attempt INTEGER) STRICT;
INSERT INTO "journal" VALUES(1,'bdcea353c0c9',1,'started',1798872263035765,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(2,'bdcea353c0c9',1,'succeeded',1798872263035765,1798872263116974,0,'{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}','',NULL,0);
CREATE TABLE large_plans (
    id      TEXT PRIMARY KEY REFERENCES plans (id),
    zone    INTEGER NOT NULL,
    changes INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE object_states (
    series INTEGER NOT NULL REFERENCES series (id),
    kind   TEXT NOT NULL,
    id     INTEGER NOT NULL,
    since  INTEGER NOT NULL,
    until  INTEGER NOT NULL,
    state  TEXT NOT NULL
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
CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    id      TEXT NOT NULL, open INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, name, id, plan_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "plan_objects" VALUES('a99f4cc41f630205f345882ed77a7195','vm','tsnsd7u-web','0',0);
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
, format INTEGER NOT NULL DEFAULT 1, request TEXT) STRICT;
INSERT INTO "plans" VALUES('a99f4cc41f630205f345882ed77a7195','http://127.0.0.1:36755/RPC2','sha256:a5c321ecbb69777b039603d182d0fe5f9f9063f786d705b71ef99d19686b06a6','','{"id":"a99f4cc41f630205f345882ed77a7195","cloud":"http://127.0.0.1:36755/RPC2","zone":0,"created":"2027-01-02T06:44:18Z","window":{"at":"2027-01-02T06:44:19.009Z","until":"2027-01-02T07:44:18.009Z"},"changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"tsnsd7u-web"},"owner":"tsnsd7u-ann","steps":[{"id":1,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":null,"after":"1"}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]}],"findings":[{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"tsnsd7u-web"},"origin":{"source":"spec.hcl","line":1},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}},{"code":"duration","severity":"note","message":{"code":"app.takes-at-least","values":["1s","update context"]}}]}',2,'{"blocks":[{"kind":"vm","name":"tsnsd7u-web","origin":{"source":"spec.hcl","line":1},"settings":[{"field":{"section":"context","key":"A"},"value":"1","line":2}]}]}');
CREATE TABLE "reviews" (
    plan_id  TEXT NOT NULL REFERENCES saved_plans (id),
    decision TEXT NOT NULL,
    digest   TEXT NOT NULL,
    user_id  INTEGER NOT NULL,
    user     TEXT NOT NULL,
    comment  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    PRIMARY KEY (plan_id, decision)
) STRICT, WITHOUT ROWID;
INSERT INTO "reviews" VALUES('18ab573f5298c9ce3e0f49045b1d83b3','rejected','sha256:a9ff71e3a1ad6eb2c23b4b4037cf830310d1ea766865352b075beb53071cf6ac',3,'second','too late',1798872267689794);
INSERT INTO "reviews" VALUES('18ab573f5298c9ce3e0f49045b1d83b3','submitted','sha256:a9ff71e3a1ad6eb2c23b4b4037cf830310d1ea766865352b075beb53071cf6ac',0,'oneadmin','',1798872264652737);
INSERT INTO "reviews" VALUES('a99f4cc41f630205f345882ed77a7195','approved','sha256:a5c321ecbb69777b039603d182d0fe5f9f9063f786d705b71ef99d19686b06a6',3,'second','',1798872261876792);
INSERT INTO "reviews" VALUES('a99f4cc41f630205f345882ed77a7195','submitted','sha256:a5c321ecbb69777b039603d182d0fe5f9f9063f786d705b71ef99d19686b06a6',0,'oneadmin','for <!channel>',1798872258378252);
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    name     TEXT NOT NULL,
    message  TEXT NOT NULL,
    status   TEXT NOT NULL) STRICT;
INSERT INTO "runs" VALUES(1,'bdcea353c0c9','a99f4cc41f630205f345882ed77a7195','','','succeeded');
CREATE TABLE saved_filters (
    cloud   TEXT NOT NULL,
    user_id INTEGER NOT NULL,
    list    TEXT NOT NULL,
    name    TEXT NOT NULL,
    filter  TEXT NOT NULL,
    PRIMARY KEY (cloud, user_id, list, name)
) STRICT, WITHOUT ROWID;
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
INSERT INTO "saved_plans" VALUES(1,'a99f4cc41f630205f345882ed77a7195','http://127.0.0.1:36755/RPC2','sha256:a5c321ecbb69777b039603d182d0fe5f9f9063f786d705b71ef99d19686b06a6','{"code":"quoted","values":["spec.hcl"]}','{"add":0,"change":1,"delete":0,"guests":{},"blockers":0,"warnings":0,"left_out":0}','',1,0,0,0,'oneadmin',1798872258247405,2,'{"id":"a99f4cc41f630205f345882ed77a7195","cloud":"http://127.0.0.1:36755/RPC2","zone":0,"created":"2027-01-02T06:44:18Z","window":{"at":"2027-01-02T06:44:19.009Z","until":"2027-01-02T07:44:18.009Z"},"changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"tsnsd7u-web"},"owner":"tsnsd7u-ann","steps":[{"id":1,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":null,"after":"1"}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]}],"findings":[{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"tsnsd7u-web"},"origin":{"source":"spec.hcl","line":1},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}},{"code":"duration","severity":"note","message":{"code":"app.takes-at-least","values":["1s","update context"]}}]}','{"blocks":[{"kind":"vm","name":"tsnsd7u-web","origin":{"source":"spec.hcl","line":1},"settings":[{"field":{"section":"context","key":"A"},"value":"1","line":2}]}]}');
INSERT INTO "saved_plans" VALUES(2,'18ab573f5298c9ce3e0f49045b1d83b3','http://127.0.0.1:36755/RPC2','sha256:a9ff71e3a1ad6eb2c23b4b4037cf830310d1ea766865352b075beb53071cf6ac','{"code":"preview.one-object","values":["vm tsnsd7u-web"]}','{"add":0,"change":1,"delete":0,"guests":{},"blockers":0,"warnings":0,"left_out":0}','',1,0,0,0,'oneadmin',1798872264584897,2,'{"id":"18ab573f5298c9ce3e0f49045b1d83b3","cloud":"http://127.0.0.1:36755/RPC2","zone":0,"created":"2027-01-02T06:44:24Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"tsnsd7u-web"},"owner":"tsnsd7u-ann","steps":[{"id":1,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":"1","after":"2"}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]}],"findings":[{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"tsnsd7u-web"},"origin":{"source":"command line"},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}}]}','{"blocks":[{"kind":"vm","name":"tsnsd7u-web","origin":{"source":"command line"},"chosen":0,"settings":[{"field":{"section":"context","key":"A"},"value":"2"}]}]}');
CREATE TABLE secret_fields (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    field  TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, object, field)
) STRICT, WITHOUT ROWID;
CREATE TABLE series (
    id     INTEGER PRIMARY KEY,
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    viewer INTEGER NOT NULL,
    UNIQUE (cloud, zone, viewer)
) STRICT;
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
INSERT INTO "timings" VALUES('http://127.0.0.1:36755/RPC2','vm','update context',81209);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('goose_db_version',3);
COMMIT;
