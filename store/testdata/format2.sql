PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2026-12-31 14:19:29');
INSERT INTO goose_db_version VALUES(2,1,1,'2026-12-31 14:19:29');
INSERT INTO goose_db_version VALUES(3,2,1,'2027-01-01 02:57:15');
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
) STRICT;
INSERT INTO plans VALUES('9978cd1733d6cab0050a3627986b6ea3','production','sha256:d','','{"id":"9978cd1733d6cab0050a3627986b6ea3","cloud":"production","zone":0,"created":"2026-12-31T14:19:29Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"detail":"owner ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"2048","after":"4096"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"PASSWORD"},"before":{"secret":true},"after":{"secret":true,"env":"ROOT_PW"}},{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
INSERT INTO plans VALUES('fd168fb822e63fb09172b2fc72fe17fb','production','sha256:d','47b3e58f48db','{"id":"fd168fb822e63fb09172b2fc72fe17fb","cloud":"production","zone":0,"created":"2026-12-31T14:19:32Z","undoes":"47b3e58f48db","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"detail":"owner ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"4096","after":"2048"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"ROLE"},"before":"api","after":"web"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[{"code":"irreversible","severity":"warning","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"run 47b3e58f48db"},"message":"the old value of context.PASSWORD was a secret, and was not stored.","remedy":"Set it again with a spec."},{"code":"irreversible","severity":"note","object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"origin":{"source":"run 47b3e58f48db"},"message":"the run shut the guest down, and what was in its memory cannot come back."}]}');
INSERT INTO plans VALUES('694bff3633381161e40e599245bc17bd','production','sha256:d','','{"id":"694bff3633381161e40e599245bc17bd","cloud":"production","zone":0,"created":"2026-12-31T14:19:34Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"detail":"owner ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"2048","after":"4096"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    id      TEXT NOT NULL,
    PRIMARY KEY (kind, name, id, plan_id)
) STRICT, WITHOUT ROWID;
INSERT INTO plan_objects VALUES('694bff3633381161e40e599245bc17bd','vm','web-1','0');
INSERT INTO plan_objects VALUES('9978cd1733d6cab0050a3627986b6ea3','vm','web-1','0');
INSERT INTO plan_objects VALUES('fd168fb822e63fb09172b2fc72fe17fb','vm','web-1','0');
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    name     TEXT NOT NULL,
    message  TEXT NOT NULL,
    status   TEXT NOT NULL,
    finished INTEGER
) STRICT;
INSERT INTO runs VALUES(1,'47b3e58f48db','9978cd1733d6cab0050a3627986b6ea3','grow','more memory','succeeded',1798726772061587);
INSERT INTO runs VALUES(2,'c77fdddbc014','fd168fb822e63fb09172b2fc72fe17fb','','','succeeded',1798726774428703);
INSERT INTO runs VALUES(3,'b68c6ebf47f4','694bff3633381161e40e599245bc17bd','','','running',NULL);
CREATE TABLE actors (
    run_id  TEXT NOT NULL REFERENCES runs (id),
    turn    INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    user    TEXT NOT NULL,
    origin  TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (run_id, turn)
) STRICT, WITHOUT ROWID;
INSERT INTO actors VALUES('47b3e58f48db',0,0,'oneadmin','ops@desk',1798726769723252);
INSERT INTO actors VALUES('b68c6ebf47f4',0,0,'oneadmin','ops@desk',1798726774461226);
INSERT INTO actors VALUES('c77fdddbc014',0,0,'oneadmin','ops@desk',1798726772090403);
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
INSERT INTO journal VALUES(1,'47b3e58f48db',1,'started',1798726769737926,NULL,0,'','',NULL);
INSERT INTO journal VALUES(2,'47b3e58f48db',1,'succeeded',1798726769737926,1798726770893490,0,'','',NULL);
INSERT INTO journal VALUES(3,'47b3e58f48db',2,'started',1798726770894545,NULL,0,'','',NULL);
INSERT INTO journal VALUES(4,'47b3e58f48db',2,'succeeded',1798726770894545,1798726770897361,0,'','',NULL);
INSERT INTO journal VALUES(5,'47b3e58f48db',3,'started',1798726770897967,NULL,0,'','',NULL);
INSERT INTO journal VALUES(6,'47b3e58f48db',3,'succeeded',1798726770897967,1798726770901227,0,'stored; the guest sees it when it starts','',NULL);
INSERT INTO journal VALUES(7,'47b3e58f48db',4,'started',1798726770901885,NULL,0,'','',NULL);
INSERT INTO journal VALUES(8,'47b3e58f48db',4,'succeeded',1798726770901885,1798726772060388,0,'','',NULL);
INSERT INTO journal VALUES(9,'c77fdddbc014',1,'started',1798726772100107,NULL,0,'','',NULL);
INSERT INTO journal VALUES(10,'c77fdddbc014',1,'succeeded',1798726772100107,1798726773259263,0,'','',NULL);
INSERT INTO journal VALUES(11,'c77fdddbc014',2,'started',1798726773262384,NULL,0,'','',NULL);
INSERT INTO journal VALUES(12,'c77fdddbc014',2,'succeeded',1798726773262384,1798726773265238,0,'','',NULL);
INSERT INTO journal VALUES(13,'c77fdddbc014',3,'started',1798726773265690,NULL,0,'','',NULL);
INSERT INTO journal VALUES(14,'c77fdddbc014',3,'succeeded',1798726773265690,1798726773270328,0,'stored; the guest sees it when it starts','',NULL);
INSERT INTO journal VALUES(15,'c77fdddbc014',4,'started',1798726773271070,NULL,0,'','',NULL);
INSERT INTO journal VALUES(16,'c77fdddbc014',4,'succeeded',1798726773271070,1798726774427465,0,'','',NULL);
INSERT INTO journal VALUES(17,'b68c6ebf47f4',1,'started',1798726774470943,NULL,0,'','',NULL);
CREATE TABLE secret_fields (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    field  TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, object, field)
) STRICT, WITHOUT ROWID;
INSERT INTO secret_fields VALUES('production',0,'vm/0','context.PASSWORD');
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
INSERT INTO filings VALUES(1,'9978cd1733d6cab0050a3627986b6ea3','production','sha256:d','Staged changes','Plan: 1 to change.',1,0,0,2,'ops',1798726760000000,'{"id":"9978cd1733d6cab0050a3627986b6ea3","cloud":"production","zone":0,"created":"2026-12-31T14:19:29Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"web-1"},"detail":"owner ops","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"2048","after":"4096"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"update context","sets":[{"field":{"section":"context","key":"PASSWORD"},"before":{"secret":true},"after":{"secret":true,"env":"ROOT_PW"}},{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":4,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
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
INSERT INTO reviews VALUES('9978cd1733d6cab0050a3627986b6ea3','approved','sha256:d',0,'oneadmin','go ahead',1798726762000000);
INSERT INTO reviews VALUES('9978cd1733d6cab0050a3627986b6ea3','submitted','sha256:d',2,'ops','',1798726761000000);
CREATE TABLE IF NOT EXISTS "claims" (
    cloud  TEXT NOT NULL, -- the same for all zones of a federation
    object TEXT NOT NULL,
    run_id TEXT NOT NULL,
    user   TEXT NOT NULL,
    origin TEXT NOT NULL,
    at     INTEGER NOT NULL,
    PRIMARY KEY (cloud, object)
) STRICT, WITHOUT ROWID;
INSERT INTO claims VALUES('production','run/b68c6ebf47f4','b68c6ebf47f4','oneadmin','ops@desk',1798726774461226);
INSERT INTO claims VALUES('production','vm/0','b68c6ebf47f4','oneadmin','ops@desk',1798726774461226);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',3);
CREATE INDEX plans_by_undone_run ON plans (undoes);
CREATE INDEX journal_by_run ON journal (run_id);
COMMIT;
