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
INSERT INTO "attempts" VALUES('2f696fecf3a2',0,0,'oneadmin','ops@desk',1798872044987620,'succeeded',1798872047426636,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('809f26796d85',0,0,'oneadmin','ops@desk',1798872052792057,'succeeded',1798872053708249,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('826792f0c16e',0,0,'oneadmin','ops@desk',1798872047726055,'succeeded',1798872048433221,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('a77e086da617',0,0,'oneadmin','ops@desk',1798872041091714,'succeeded',1798872041995498,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('d7c1b9a524d1',0,0,'oneadmin','ops@desk',1798872048511139,'succeeded',1798872052637235,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('df0b151c9807',0,0,'oneadmin','ops@desk',1798872055943374,'cancelled',1798872059019132,1798872059009042,0,'oneadmin','null','paused',NULL,NULL,'{"code":"engine.host-stays-drained","values":["thsjhao-node"]}');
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
INSERT INTO "goose_db_version" VALUES(1,0,1,'2027-01-02 06:40:41');
INSERT INTO "goose_db_version" VALUES(2,1,1,'2027-01-02 06:40:41');
INSERT INTO "goose_db_version" VALUES(3,2,1,'2027-01-02 06:40:41');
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
INSERT INTO "journal" VALUES(1,'a77e086da617',1,'started',1798872041809152,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(2,'a77e086da617',1,'succeeded',1798872041809152,1798872041988165,0,'','',NULL,0);
INSERT INTO "journal" VALUES(3,'2f696fecf3a2',1,'started',1798872045395050,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(4,'2f696fecf3a2',1,'succeeded',1798872045395050,1798872045549834,0,'','',NULL,0);
INSERT INTO "journal" VALUES(5,'2f696fecf3a2',2,'started',1798872045550846,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(6,'2f696fecf3a2',2,'succeeded',1798872045550846,1798872045756515,0,'','',NULL,0);
INSERT INTO "journal" VALUES(7,'2f696fecf3a2',3,'started',1798872045763021,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(8,'2f696fecf3a2',3,'succeeded',1798872045763021,1798872045827284,0,'','',NULL,0);
INSERT INTO "journal" VALUES(9,'826792f0c16e',1,'started',1798872048070820,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(10,'826792f0c16e',1,'succeeded',1798872048070820,1798872048225251,0,'','',NULL,0);
INSERT INTO "journal" VALUES(11,'826792f0c16e',2,'started',1798872048252667,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(12,'826792f0c16e',2,'succeeded',1798872048252667,1798872048404705,0,'','',NULL,0);
INSERT INTO "journal" VALUES(13,'d7c1b9a524d1',1,'started',1798872049035845,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(14,'d7c1b9a524d1',1,'succeeded',1798872049035845,1798872049107037,0,'','',NULL,0);
INSERT INTO "journal" VALUES(15,'d7c1b9a524d1',2,'started',1798872049121148,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(16,'d7c1b9a524d1',2,'succeeded',1798872049121148,1798872049178226,0,'','',NULL,0);
INSERT INTO "journal" VALUES(17,'d7c1b9a524d1',3,'started',1798872049210563,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(18,'d7c1b9a524d1',3,'succeeded',1798872049210563,1798872049315860,0,'','',NULL,0);
INSERT INTO "journal" VALUES(19,'809f26796d85',1,'started',1798872053209060,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(20,'809f26796d85',1,'succeeded',1798872053209060,1798872053364425,0,'','',NULL,0);
INSERT INTO "journal" VALUES(21,'809f26796d85',2,'started',1798872053373575,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(22,'809f26796d85',2,'succeeded',1798872053373575,1798872053667640,0,'','',NULL,0);
INSERT INTO "journal" VALUES(23,'df0b151c9807',1,'started',1798872056483424,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(24,'df0b151c9807',1,'succeeded',1798872056483424,1798872056606027,0,'','',NULL,0);
INSERT INTO "journal" VALUES(25,'df0b151c9807',2,'started',1798872056641674,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(26,'df0b151c9807',2,'succeeded',1798872056641674,1798872056830999,0,'','',NULL,0);
INSERT INTO "journal" VALUES(27,'df0b151c9807',3,'started',1798872056872254,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(28,'df0b151c9807',3,'succeeded',1798872056872254,1798872056891876,0,'','',NULL,0);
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
INSERT INTO "plan_objects" VALUES('3d23bcb332cb4720ff9632e23c7d90a5','drain','thsjhao-node','0',0);
INSERT INTO "plan_objects" VALUES('d2d892f28125e764380de269e2084e8d','drain','thsjhao-node','0',0);
INSERT INTO "plan_objects" VALUES('9c8020fc613695558b66621c2a426a86','drain','thsjhao-spare','1',0);
INSERT INTO "plan_objects" VALUES('303cb0ae08c35358b7f0f959e9ff3a75','host','thsjhao-node','0',0);
INSERT INTO "plan_objects" VALUES('3d23bcb332cb4720ff9632e23c7d90a5','host','thsjhao-node','0',0);
INSERT INTO "plan_objects" VALUES('d2d892f28125e764380de269e2084e8d','host','thsjhao-node','0',0);
INSERT INTO "plan_objects" VALUES('9c8020fc613695558b66621c2a426a86','host','thsjhao-spare','1',0);
INSERT INTO "plan_objects" VALUES('e333a06088306451b44588b00294f833','host','thsjhao-spare','1',0);
INSERT INTO "plan_objects" VALUES('303cb0ae08c35358b7f0f959e9ff3a75','vm','thsjhao-web1','0',0);
INSERT INTO "plan_objects" VALUES('3d23bcb332cb4720ff9632e23c7d90a5','vm','thsjhao-web1','0',0);
INSERT INTO "plan_objects" VALUES('d2d892f28125e764380de269e2084e8d','vm','thsjhao-web1','0',0);
INSERT INTO "plan_objects" VALUES('513f277e82d920a3cf1424ae982e3b18','vm','thsjhao-web2','1',0);
INSERT INTO "plan_objects" VALUES('9c8020fc613695558b66621c2a426a86','vm','thsjhao-web2','1',0);
INSERT INTO "plan_objects" VALUES('e333a06088306451b44588b00294f833','vm','thsjhao-web2','1',0);
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
, format INTEGER NOT NULL DEFAULT 1, request TEXT) STRICT;
INSERT INTO "plans" VALUES('513f277e82d920a3cf1424ae982e3b18','http://127.0.0.1:41881/RPC2','sha256:05b6c182c0445e42b3f1d55ac94624bd3aa45b27e4ef0b716932c6153cf35bda','','{"id":"513f277e82d920a3cf1424ae982e3b18","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:41Z","changes":[{"object":{"zone":0,"kind":"vm","id":1,"name":"thsjhao-web2"},"owner":"thsjhao-ann","steps":[{"id":1,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-node","after":"thsjhao-spare","names":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"vm","name":"thsjhao-web2","origin":{"source":"command line"},"chosen":1,"settings":[{"field":{"key":"host"},"value":"thsjhao-spare"}]}]}');
INSERT INTO "plans" VALUES('d2d892f28125e764380de269e2084e8d','http://127.0.0.1:41881/RPC2','sha256:d5b92e88b351dc65fee7d602f27a077f543268619fb731fa40198252e5ab4616','','{"id":"d2d892f28125e764380de269e2084e8d","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:44Z","maintains":"thsjhao-node","then":[{"id":"9c8020fc613695558b66621c2a426a86","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:44Z","maintains":"thsjhao-spare","changes":[{"object":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"enabled","after":"disabled"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"thsjhao-web2"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-spare","after":"thsjhao-node","names":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"drain","id":1,"name":"thsjhao-spare"},"steps":[{"id":3,"op":"check that it is empty","sets":[{"field":{"key":"running_vms"},"before":"1","after":null}],"after":[1,2],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}],"changes":[{"object":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"enabled","after":"disabled"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":0,"name":"thsjhao-web1"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-node","after":"thsjhao-spare","names":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"drain","id":0,"name":"thsjhao-node"},"steps":[{"id":3,"op":"check that it is empty","sets":[{"field":{"key":"running_vms"},"before":"1","after":null}],"after":[1,2],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"host","name":"thsjhao-node","origin":{"source":"command line"},"chosen":0,"settings":[{"field":{"key":"maintain"},"value":"true"}]},{"kind":"host","name":"thsjhao-spare","origin":{"source":"command line"},"chosen":1,"settings":[{"field":{"key":"maintain"},"value":"true"}]}]}');
INSERT INTO "plans" VALUES('303cb0ae08c35358b7f0f959e9ff3a75','http://127.0.0.1:41881/RPC2','sha256:7eaf1080c50b446a0eb3b01be7502c61e6f396d2883655426578105f851dba7a','2f696fecf3a2','{"id":"303cb0ae08c35358b7f0f959e9ff3a75","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:47Z","undoes":"2f696fecf3a2","then":[{"id":"9c8020fc613695558b66621c2a426a86","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:44Z","maintains":"thsjhao-spare","changes":[{"object":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"enabled","after":"disabled"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"thsjhao-web2"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-spare","after":"thsjhao-node","names":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"drain","id":1,"name":"thsjhao-spare"},"steps":[{"id":3,"op":"check that it is empty","sets":[{"field":{"key":"running_vms"},"before":"1","after":null}],"after":[1,2],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}],"changes":[{"object":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"disabled","after":"enabled"}],"when":"on-success","await":"monitored","timeout":"2m"}]},{"object":{"zone":0,"kind":"vm","id":0,"name":"thsjhao-web1"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-spare","after":"thsjhao-node","names":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"host","name":"thsjhao-node","origin":{"source":"run 2f696fecf3a2"},"settings":[{"field":{"key":"status"},"value":"enabled"}]},{"kind":"vm","name":"thsjhao-web1","origin":{"source":"run 2f696fecf3a2"},"settings":[{"field":{"key":"id"},"value":"0"},{"field":{"key":"host"},"value":"thsjhao-node"},{"field":{"key":"timeout"},"value":"10m"},{"field":{"key":"allow_stopping_for_update"},"value":"false"},{"field":{"key":"allow_starting_for_update"},"value":"false"},{"field":{"key":"restart_on_change"},"value":"false"},{"field":{"key":"group"},"value":"thsjhao-team"}]},{"kind":"host","name":"thsjhao-node","origin":{"source":"run 2f696fecf3a2"}}]}');
INSERT INTO "plans" VALUES('9c8020fc613695558b66621c2a426a86','http://127.0.0.1:41881/RPC2','sha256:90f6d61d4d0c8bc07dbf7e1e5009c498a51d6cb9a8c9f17b84a7538411742e8f','','{"id":"9c8020fc613695558b66621c2a426a86","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:44Z","maintains":"thsjhao-spare","changes":[{"object":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"enabled","after":"disabled"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"thsjhao-web2"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-spare","after":"thsjhao-node","names":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"drain","id":1,"name":"thsjhao-spare"},"steps":[{"id":3,"op":"check that it is empty","sets":[{"field":{"key":"running_vms"},"before":"1","after":null}],"after":[1,2],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}',2,NULL);
INSERT INTO "plans" VALUES('e333a06088306451b44588b00294f833','http://127.0.0.1:41881/RPC2','sha256:b9ae15ec0cd364344bf41a1c2db6249ca4ff7c677c28c4a372a656d73343a930','d7c1b9a524d1','{"id":"e333a06088306451b44588b00294f833","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:52Z","undoes":"d7c1b9a524d1","changes":[{"object":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"disabled","after":"enabled"}],"when":"on-success","await":"monitored","timeout":"2m"}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"thsjhao-web2"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-node","after":"thsjhao-spare","names":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"host","name":"thsjhao-spare","origin":{"source":"run d7c1b9a524d1"},"settings":[{"field":{"key":"status"},"value":"enabled"}]},{"kind":"vm","name":"thsjhao-web2","origin":{"source":"run d7c1b9a524d1"},"settings":[{"field":{"key":"id"},"value":"1"},{"field":{"key":"host"},"value":"thsjhao-spare"},{"field":{"key":"timeout"},"value":"10m"},{"field":{"key":"allow_stopping_for_update"},"value":"false"},{"field":{"key":"allow_starting_for_update"},"value":"false"},{"field":{"key":"restart_on_change"},"value":"false"},{"field":{"key":"group"},"value":"thsjhao-team"}]},{"kind":"host","name":"thsjhao-spare","origin":{"source":"run d7c1b9a524d1"}}]}');
INSERT INTO "plans" VALUES('3d23bcb332cb4720ff9632e23c7d90a5','http://127.0.0.1:41881/RPC2','sha256:ab0f733544e84dfd3758be9aa42ce6f5e36fe3d70ccd6b7d7ed7e0eba03905d5','','{"id":"3d23bcb332cb4720ff9632e23c7d90a5","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:55Z","maintains":"thsjhao-node","then":[{"id":"80ed9f927f54111e0f7604a488e75cd7","cloud":"http://127.0.0.1:41881/RPC2","zone":0,"created":"2027-01-02T06:40:55Z","maintains":"thsjhao-spare","changes":[{"object":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"enabled","after":"disabled"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"thsjhao-web2"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-spare","after":"thsjhao-node","names":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"drain","id":1,"name":"thsjhao-spare"},"steps":[{"id":3,"op":"check that it is empty","sets":[{"field":{"key":"running_vms"},"before":"1","after":null}],"after":[1,2],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}],"changes":[{"object":{"zone":0,"kind":"host","id":0,"name":"thsjhao-node"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"enabled","after":"disabled"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":0,"name":"thsjhao-web1"},"owner":"thsjhao-ann","steps":[{"id":2,"op":"migrate","sets":[{"field":{"key":"host"},"before":"thsjhao-node","after":"thsjhao-spare","names":{"zone":0,"kind":"host","id":1,"name":"thsjhao-spare"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"locked"},"value":null}],"after":[1],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"drain","id":0,"name":"thsjhao-node"},"steps":[{"id":3,"op":"check that it is empty","sets":[{"field":{"key":"running_vms"},"before":"1","after":null}],"after":[1,2],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"host","name":"thsjhao-node","origin":{"source":"command line"},"chosen":0,"settings":[{"field":{"key":"maintain"},"value":"true"}]},{"kind":"host","name":"thsjhao-spare","origin":{"source":"command line"},"chosen":1,"settings":[{"field":{"key":"maintain"},"value":"true"}]}]}');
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
INSERT INTO "runs" VALUES(1,'a77e086da617','513f277e82d920a3cf1424ae982e3b18','','','succeeded');
INSERT INTO "runs" VALUES(2,'2f696fecf3a2','d2d892f28125e764380de269e2084e8d','','','succeeded');
INSERT INTO "runs" VALUES(3,'826792f0c16e','303cb0ae08c35358b7f0f959e9ff3a75','','','succeeded');
INSERT INTO "runs" VALUES(4,'d7c1b9a524d1','9c8020fc613695558b66621c2a426a86','','','succeeded');
INSERT INTO "runs" VALUES(5,'809f26796d85','e333a06088306451b44588b00294f833','','','succeeded');
INSERT INTO "runs" VALUES(6,'df0b151c9807','3d23bcb332cb4720ff9632e23c7d90a5','','','cancelled');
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
INSERT INTO "signals" VALUES(1,'2f696fecf3a2',0,'continue',0,'oneadmin','ops@desk',1798872047309896);
INSERT INTO "signals" VALUES(2,'d7c1b9a524d1',0,'continue',0,'oneadmin','ops@desk',1798872052471079);
INSERT INTO "signals" VALUES(3,'df0b151c9807',0,'cancel',0,'oneadmin','ops@desk',1798872058719623);
CREATE TABLE timings (
    cloud  TEXT NOT NULL,
    kind   TEXT NOT NULL,
    op     TEXT NOT NULL,
    micros INTEGER NOT NULL,
    PRIMARY KEY (cloud, kind, op)
) STRICT, WITHOUT ROWID;
INSERT INTO "timings" VALUES('http://127.0.0.1:41881/RPC2','drain','check that it is empty',52200);
INSERT INTO "timings" VALUES('http://127.0.0.1:41881/RPC2','host','set status',128367);
INSERT INTO "timings" VALUES('http://127.0.0.1:41881/RPC2','vm','migrate',196836);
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
