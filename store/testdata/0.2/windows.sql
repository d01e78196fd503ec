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
INSERT INTO "attempts" VALUES('2d24630c1bb0',0,0,'oneadmin','ops@desk',1798872174026144,'succeeded',1798872174864852,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('4a58ab750186',0,0,'oneadmin','ops@desk',1798872155777591,'cancelled',1798872160964930,1798872160952674,0,'oneadmin','null','waiting',1798875755115000,NULL,'');
INSERT INTO "attempts" VALUES('a487cd08d200',0,0,'oneadmin','ops@desk',1798872157871103,'succeeded',1798872158074259,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('dd3248728303',0,0,'oneadmin','ops@desk',1798872162624239,'missed',NULL,NULL,0,'','null','waiting',1798875761841000,NULL,'');
INSERT INTO "attempts" VALUES('dd3248728303',1,0,'oneadmin','ops@desk',1798872166782698,'succeeded',1798872167854733,NULL,0,'','null','running',NULL,NULL,'');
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
INSERT INTO "goose_db_version" VALUES(1,0,1,'2027-01-02 06:42:35');
INSERT INTO "goose_db_version" VALUES(2,1,1,'2027-01-02 06:42:35');
INSERT INTO "goose_db_version" VALUES(3,2,1,'2027-01-02 06:42:35');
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
INSERT INTO "journal" VALUES(1,'a487cd08d200',1,'started',1798872157940169,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(2,'a487cd08d200',1,'succeeded',1798872157940169,1798872158067571,0,'','',NULL,0);
INSERT INTO "journal" VALUES(3,'dd3248728303',2,'started',1798872167138396,NULL,0,'','',NULL,1);
INSERT INTO "journal" VALUES(4,'dd3248728303',1,'started',1798872167138513,NULL,0,'','',NULL,1);
INSERT INTO "journal" VALUES(5,'dd3248728303',2,'succeeded',1798872167138396,1798872167793915,0,'{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}','',NULL,1);
INSERT INTO "journal" VALUES(6,'dd3248728303',1,'succeeded',1798872167138513,1798872167838835,0,'{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}','',NULL,1);
INSERT INTO "journal" VALUES(7,'2d24630c1bb0',2,'started',1798872174221445,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(8,'2d24630c1bb0',1,'started',1798872174221537,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(9,'2d24630c1bb0',2,'succeeded',1798872174221445,1798872174597250,0,'{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}','',NULL,0);
INSERT INTO "journal" VALUES(10,'2d24630c1bb0',1,'succeeded',1798872174221537,1798872174845829,0,'{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}','',NULL,0);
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
INSERT INTO "plan_objects" VALUES('30291fbb4ccd270b33c03ea615c64a53','vm','t3uto3w-web1','0',0);
INSERT INTO "plan_objects" VALUES('6ba3def12cd30e6738c58e2607120644','vm','t3uto3w-web1','0',0);
INSERT INTO "plan_objects" VALUES('8c02df76b34d4f6e3ea464a7693ae456','vm','t3uto3w-web1','0',0);
INSERT INTO "plan_objects" VALUES('b4b089cf6ad98d5a8a02b0e55df184cd','vm','t3uto3w-web1','0',0);
INSERT INTO "plan_objects" VALUES('30291fbb4ccd270b33c03ea615c64a53','vm','t3uto3w-web2','1',0);
INSERT INTO "plan_objects" VALUES('6ba3def12cd30e6738c58e2607120644','vm','t3uto3w-web2','1',0);
INSERT INTO "plan_objects" VALUES('b4b089cf6ad98d5a8a02b0e55df184cd','vm','t3uto3w-web2','1',0);
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
, format INTEGER NOT NULL DEFAULT 1, request TEXT) STRICT;
INSERT INTO "plans" VALUES('b4b089cf6ad98d5a8a02b0e55df184cd','http://127.0.0.1:42125/RPC2','sha256:4c106fd8945db8b70d747e45a56a82f4f4d1cc9201a87ba0ac1c6f40efc6ab28','','{"id":"b4b089cf6ad98d5a8a02b0e55df184cd","cloud":"http://127.0.0.1:42125/RPC2","zone":0,"created":"2027-01-02T06:42:35Z","window":{"at":"2027-01-02T07:42:35.115Z"},"changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"owner":"t3uto3w-ann","steps":[{"id":1,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":null,"after":"1"},{"field":{"section":"context","key":"PASSWORD"},"before":null,"after":{"secret":true,"env":"PW"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"t3uto3w-web2"},"owner":"t3uto3w-ann","steps":[{"id":2,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":null,"after":"1"},{"field":{"section":"context","key":"PASSWORD"},"before":null,"after":{"secret":true,"env":"PW"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]}],"findings":[{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"origin":{"source":"spec.hcl","line":1},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}},{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":1,"name":"t3uto3w-web2"},"origin":{"source":"spec.hcl","line":4},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}},{"code":"duration","severity":"note","message":{"code":"app.takes-at-least","values":["1s","update context"]}}]}',2,'{"blocks":[{"kind":"vm","name":"t3uto3w-web1","origin":{"source":"spec.hcl","line":1},"settings":[{"field":{"section":"context","key":"A"},"value":"1","line":2},{"field":{"section":"context","key":"PASSWORD"},"value":{"secret":true,"env":"PW"},"line":2}]},{"kind":"vm","name":"t3uto3w-web2","origin":{"source":"spec.hcl","line":4},"settings":[{"field":{"section":"context","key":"A"},"value":"1","line":5},{"field":{"section":"context","key":"PASSWORD"},"value":{"secret":true,"env":"PW"},"line":5}]}]}');
INSERT INTO "plans" VALUES('8c02df76b34d4f6e3ea464a7693ae456','http://127.0.0.1:42125/RPC2','sha256:f2d3509515dc6ec80b69167762cae316ea44bf366d645bfc12046556c886a3c0','','{"id":"8c02df76b34d4f6e3ea464a7693ae456","cloud":"http://127.0.0.1:42125/RPC2","zone":0,"created":"2027-01-02T06:42:37Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"owner":"t3uto3w-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"B"},"before":null,"after":"1"}],"expects":[{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[{"code":"held","severity":"warning","object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"message":{"code":"app.awaits-window","values":["4a58ab750186","2027-01-02 07:42:35 UTC"]},"remedy":{"code":"app.awaits-window.remedy","values":["4a58ab750186"]}}]}',2,'{"blocks":[{"kind":"vm","name":"t3uto3w-web1","origin":{"source":"command line"},"chosen":0,"settings":[{"field":{"section":"tags","key":"B"},"value":"1"}]}]}');
INSERT INTO "plans" VALUES('30291fbb4ccd270b33c03ea615c64a53','http://127.0.0.1:42125/RPC2','sha256:0326df2947fc5d8ed6f66c6555f0b4786d25a5c452eeec0bbdf177ede0a9d063','','{"id":"30291fbb4ccd270b33c03ea615c64a53","cloud":"http://127.0.0.1:42125/RPC2","zone":0,"created":"2027-01-02T06:42:42Z","window":{"at":"2027-01-02T07:42:41.841Z"},"changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"owner":"t3uto3w-ann","steps":[{"id":1,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":null,"after":"1"},{"field":{"section":"context","key":"PASSWORD"},"before":null,"after":{"secret":true,"env":"PW"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"t3uto3w-web2"},"owner":"t3uto3w-ann","steps":[{"id":2,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":null,"after":"1"},{"field":{"section":"context","key":"PASSWORD"},"before":null,"after":{"secret":true,"env":"PW"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]}],"findings":[{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"origin":{"source":"spec.hcl","line":1},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}},{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":1,"name":"t3uto3w-web2"},"origin":{"source":"spec.hcl","line":4},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}},{"code":"duration","severity":"note","message":{"code":"app.takes-at-least","values":["1s","update context"]}}]}',2,'{"blocks":[{"kind":"vm","name":"t3uto3w-web1","origin":{"source":"spec.hcl","line":1},"settings":[{"field":{"section":"context","key":"A"},"value":"1","line":2},{"field":{"section":"context","key":"PASSWORD"},"value":{"secret":true,"env":"PW"},"line":2}]},{"kind":"vm","name":"t3uto3w-web2","origin":{"source":"spec.hcl","line":4},"settings":[{"field":{"section":"context","key":"A"},"value":"1","line":5},{"field":{"section":"context","key":"PASSWORD"},"value":{"secret":true,"env":"PW"},"line":5}]}]}');
INSERT INTO "plans" VALUES('6ba3def12cd30e6738c58e2607120644','http://127.0.0.1:42125/RPC2','sha256:c05c6d808b58997bd30505382fef6dd926c85a548f3cd7494c311946d66a740e','','{"id":"6ba3def12cd30e6738c58e2607120644","cloud":"http://127.0.0.1:42125/RPC2","zone":0,"created":"2027-01-02T06:42:53Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"owner":"t3uto3w-ann","steps":[{"id":1,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":"1","after":"2"}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"t3uto3w-web2"},"owner":"t3uto3w-ann","steps":[{"id":2,"op":"update context","sets":[{"field":{"section":"context","key":"A"},"before":"1","after":"2"}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m","note":{"code":"vm.stored","values":[{"code":"vm.context-applies-now"}]}}]}],"findings":[{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"t3uto3w-web1"},"origin":{"source":"spec.hcl","line":1},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}},{"code":"takes-effect","severity":"note","object":{"zone":0,"kind":"vm","id":1,"name":"t3uto3w-web2"},"origin":{"source":"spec.hcl","line":4},"message":{"code":"vm.takes-effect","values":[{"code":"vm.context-applies-now"}]}}]}',2,'{"blocks":[{"kind":"vm","name":"t3uto3w-web1","origin":{"source":"spec.hcl","line":1},"settings":[{"field":{"section":"context","key":"A"},"value":"2","line":2}]},{"kind":"vm","name":"t3uto3w-web2","origin":{"source":"spec.hcl","line":4},"settings":[{"field":{"section":"context","key":"A"},"value":"2","line":5}]}]}');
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
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    name     TEXT NOT NULL,
    message  TEXT NOT NULL,
    status   TEXT NOT NULL) STRICT;
INSERT INTO "runs" VALUES(1,'4a58ab750186','b4b089cf6ad98d5a8a02b0e55df184cd','night','','cancelled');
INSERT INTO "runs" VALUES(2,'a487cd08d200','8c02df76b34d4f6e3ea464a7693ae456','','','succeeded');
INSERT INTO "runs" VALUES(3,'dd3248728303','30291fbb4ccd270b33c03ea615c64a53','','','succeeded');
INSERT INTO "runs" VALUES(4,'2d24630c1bb0','6ba3def12cd30e6738c58e2607120644','','','succeeded');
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
CREATE TABLE secret_fields (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    field  TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, object, field)
) STRICT, WITHOUT ROWID;
INSERT INTO "secret_fields" VALUES('http://127.0.0.1:42125/RPC2',0,'vm/0','context.PASSWORD');
INSERT INTO "secret_fields" VALUES('http://127.0.0.1:42125/RPC2',0,'vm/1','context.PASSWORD');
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
INSERT INTO "signals" VALUES(1,'4a58ab750186',0,'cancel',0,'oneadmin','ops@desk',1798872160785302);
CREATE TABLE timings (
    cloud  TEXT NOT NULL,
    kind   TEXT NOT NULL,
    op     TEXT NOT NULL,
    micros INTEGER NOT NULL,
    PRIMARY KEY (cloud, kind, op)
) STRICT, WITHOUT ROWID;
INSERT INTO "timings" VALUES('http://127.0.0.1:42125/RPC2','vm','update context',588984);
INSERT INTO "timings" VALUES('http://127.0.0.1:42125/RPC2','vm','update tags',127401);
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
