PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2026-12-31 14:03:22');
INSERT INTO goose_db_version VALUES(2,1,1,'2026-12-31 14:03:22');
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
) STRICT;
INSERT INTO plans VALUES('c20767751eff5b10918cb6898d843abd','production','','{"id":"c20767751eff5b10918cb6898d843abd","cloud":"production","zone":0,"created":"2026-12-31T14:03:22Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"detail":"owner ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"2048","after":"4096"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"PASSWORD"},"before":{"secret":true},"after":{"secret":true,"env":"ROOT_PW"}},{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
INSERT INTO plans VALUES('accd4a0646015c029113717c79e3efe0','production','658cd3b9c4c9','{"id":"accd4a0646015c029113717c79e3efe0","cloud":"production","zone":0,"created":"2026-12-31T14:03:24Z","undoes":"658cd3b9c4c9","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"detail":"owner ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"4096","after":"2048"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"ROLE"},"before":"api","after":"web"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[{"code":"irreversible","severity":"warning","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"run 658cd3b9c4c9"},"message":"the old value of context.PASSWORD was a secret, and was not stored.","remedy":"Set it again with a spec."},{"code":"irreversible","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"run 658cd3b9c4c9"},"message":"the run shut the guest down, and what was in its memory cannot come back."}]}');
INSERT INTO plans VALUES('0453b4d1efd7bfed0aa95209616e0379','production','','{"id":"0453b4d1efd7bfed0aa95209616e0379","cloud":"production","zone":0,"created":"2026-12-31T14:03:27Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"detail":"owner ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"2048","after":"4096"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    id      TEXT NOT NULL,
    PRIMARY KEY (kind, name, id, plan_id)
) STRICT, WITHOUT ROWID;
INSERT INTO plan_objects VALUES('0453b4d1efd7bfed0aa95209616e0379','vm','web-1','0');
INSERT INTO plan_objects VALUES('accd4a0646015c029113717c79e3efe0','vm','web-1','0');
INSERT INTO plan_objects VALUES('c20767751eff5b10918cb6898d843abd','vm','web-1','0');
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    name     TEXT NOT NULL,
    message  TEXT NOT NULL,
    status   TEXT NOT NULL,
    finished INTEGER
) STRICT;
INSERT INTO runs VALUES(1,'658cd3b9c4c9','c20767751eff5b10918cb6898d843abd','grow','more memory','succeeded',1798725804754323);
INSERT INTO runs VALUES(2,'6e5d6512517c','accd4a0646015c029113717c79e3efe0','','','succeeded',1798725807117589);
INSERT INTO runs VALUES(3,'9eeffbc32d0e','0453b4d1efd7bfed0aa95209616e0379','','','running',NULL);
CREATE TABLE actors (
    run_id TEXT NOT NULL REFERENCES runs (id),
    turn   INTEGER NOT NULL,
    user   TEXT NOT NULL,
    origin TEXT NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (run_id, turn)
) STRICT, WITHOUT ROWID;
INSERT INTO actors VALUES('658cd3b9c4c9',0,'oneadmin','ops@desk',1798725802416609);
INSERT INTO actors VALUES('6e5d6512517c',0,'oneadmin','ops@desk',1798725804783552);
INSERT INTO actors VALUES('9eeffbc32d0e',0,'oneadmin','ops@desk',1798725807150675);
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
INSERT INTO journal VALUES(1,'658cd3b9c4c9',1,'started',1798725802430354,NULL,'','');
INSERT INTO journal VALUES(2,'658cd3b9c4c9',1,'succeeded',1798725802430354,1798725803586990,'','');
INSERT INTO journal VALUES(3,'658cd3b9c4c9',2,'started',1798725803588182,NULL,'','');
INSERT INTO journal VALUES(4,'658cd3b9c4c9',2,'succeeded',1798725803588182,1798725803591417,'','');
INSERT INTO journal VALUES(5,'658cd3b9c4c9',3,'started',1798725803592209,NULL,'','');
INSERT INTO journal VALUES(6,'658cd3b9c4c9',3,'succeeded',1798725803592209,1798725803596168,'stored; the guest sees it when it starts','');
INSERT INTO journal VALUES(7,'658cd3b9c4c9',4,'started',1798725803597052,NULL,'','');
INSERT INTO journal VALUES(8,'658cd3b9c4c9',4,'succeeded',1798725803597052,1798725804753202,'','');
INSERT INTO journal VALUES(9,'6e5d6512517c',1,'started',1798725804794344,NULL,'','');
INSERT INTO journal VALUES(10,'6e5d6512517c',1,'succeeded',1798725804794344,1798725805951605,'','');
INSERT INTO journal VALUES(11,'6e5d6512517c',2,'started',1798725805952714,NULL,'','');
INSERT INTO journal VALUES(12,'6e5d6512517c',2,'succeeded',1798725805952714,1798725805955784,'','');
INSERT INTO journal VALUES(13,'6e5d6512517c',3,'started',1798725805956360,NULL,'','');
INSERT INTO journal VALUES(14,'6e5d6512517c',3,'succeeded',1798725805956360,1798725805959911,'stored; the guest sees it when it starts','');
INSERT INTO journal VALUES(15,'6e5d6512517c',4,'started',1798725805960612,NULL,'','');
INSERT INTO journal VALUES(16,'6e5d6512517c',4,'succeeded',1798725805960612,1798725807116475,'','');
INSERT INTO journal VALUES(17,'9eeffbc32d0e',1,'started',1798725807158240,NULL,'','');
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
INSERT INTO claims VALUES('production',0,'vm/0','9eeffbc32d0e','oneadmin','ops@desk',1798725807150675);
CREATE TABLE secret_fields (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    field  TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, object, field)
) STRICT, WITHOUT ROWID;
INSERT INTO secret_fields VALUES('production',0,'vm/0','context.PASSWORD');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
CREATE INDEX plans_by_undone_run ON plans (undoes);
CREATE INDEX journal_by_run ON journal (run_id);
COMMIT;
