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
INSERT INTO "attempts" VALUES('899d025fc597',0,0,'oneadmin','ops@desk',1798872155308186,'succeeded',1798872155780173,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('a5a1548e1511',0,0,'oneadmin','ops@desk',1798872148832834,'succeeded',1798872149837884,NULL,0,'','null','running',NULL,NULL,'');
INSERT INTO "attempts" VALUES('e254546da1f4',0,0,'oneadmin','ops@desk',1798872140231011,'succeeded',1798872140459318,NULL,0,'','null','running',NULL,NULL,'');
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
INSERT INTO "goose_db_version" VALUES(1,0,1,'2027-01-02 06:42:18');
INSERT INTO "goose_db_version" VALUES(2,1,1,'2027-01-02 06:42:18');
INSERT INTO "goose_db_version" VALUES(3,2,1,'2027-01-02 06:42:18');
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
INSERT INTO "journal" VALUES(1,'e254546da1f4',1,'started',1798872140311097,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(2,'e254546da1f4',1,'succeeded',1798872140311097,1798872140435170,0,'','',NULL,0);
INSERT INTO "journal" VALUES(3,'a5a1548e1511',4,'started',1798872148984088,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(4,'a5a1548e1511',1,'started',1798872148984138,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(5,'a5a1548e1511',4,'succeeded',1798872148984088,1798872149270687,0,'','',NULL,0);
INSERT INTO "journal" VALUES(6,'a5a1548e1511',1,'succeeded',1798872148984138,1798872149312431,0,'','',NULL,0);
INSERT INTO "journal" VALUES(7,'a5a1548e1511',2,'started',1798872149332238,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(8,'a5a1548e1511',2,'succeeded',1798872149332238,1798872149598825,0,'','',NULL,0);
INSERT INTO "journal" VALUES(9,'a5a1548e1511',3,'started',1798872149607283,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(10,'a5a1548e1511',3,'succeeded',1798872149607283,1798872149816018,0,'','',NULL,0);
INSERT INTO "journal" VALUES(11,'899d025fc597',1,'started',1798872155463236,NULL,0,'','',NULL,0);
INSERT INTO "journal" VALUES(12,'899d025fc597',1,'succeeded',1798872155463236,1798872155767559,0,'','',NULL,0);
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
INSERT INTO "object_states" VALUES(1,'default_group_quotas',-1,1,9223372036854775807,'{"facts":[{"section":"vm","key":"vms","value":"unlimited"},{"section":"vm","key":"cpu","value":"unlimited"},{"section":"vm","key":"memory","value":"unlimited"},{"section":"vm","key":"running_vms","value":"unlimited"},{"section":"vm","key":"running_cpu","value":"unlimited"},{"section":"vm","key":"running_memory","value":"unlimited"},{"section":"vm","key":"system_disk_size","value":"unlimited"}]}');
INSERT INTO "object_states" VALUES(1,'network',0,1,9223372036854775807,'{"name":"tuo6nqi-lan","owner":"oneadmin","facts":[{"key":"owner","value":"oneadmin","names":0},{"key":"group","value":"oneadmin","names":0},{"key":"permissions","value":"604"},{"key":"type","value":"dummy"},{"key":"bridge","value":"br0"},{"key":"automatic_vlan_id","value":"false"},{"key":"dns","value":"192.0.2.1"},{"section":"security_groups","of":[{"zone":0,"kind":"security_group","id":0,"name":"default"}],"value":"member"},{"section":"ranges","key":"192.0.2.10","value":[{"ip4":"192.0.2.10","size":"100"}]}]}');
INSERT INTO "object_states" VALUES(1,'vdc',0,1,9223372036854775807,'{"name":"default","facts":[{"section":"groups","of":[{"zone":0,"kind":"group","id":1,"name":"users"}],"value":"member"},{"section":"groups","of":[{"zone":0,"kind":"group","id":100,"name":"tuo6nqi-team"}],"value":"member"},{"key":"all_clusters","value":"true"},{"key":"all_hosts","value":"false"},{"key":"all_networks","value":"false"},{"key":"all_datastores","value":"false"}]}');
INSERT INTO "object_states" VALUES(1,'default_user_quotas',-1,1,9223372036854775807,'{"facts":[{"section":"vm","key":"vms","value":"unlimited"},{"section":"vm","key":"cpu","value":"unlimited"},{"section":"vm","key":"memory","value":"unlimited"},{"section":"vm","key":"running_vms","value":"unlimited"},{"section":"vm","key":"running_cpu","value":"unlimited"},{"section":"vm","key":"running_memory","value":"unlimited"},{"section":"vm","key":"system_disk_size","value":"unlimited"}]}');
INSERT INTO "object_states" VALUES(1,'group_quotas',1,1,9223372036854775807,'{"name":"users","facts":[{"section":"vm","key":"vms","value":"default"},{"section":"vm","key":"cpu","value":"default"},{"section":"vm","key":"memory","value":"default"},{"section":"vm","key":"running_vms","value":"default"},{"section":"vm","key":"running_cpu","value":"default"},{"section":"vm","key":"running_memory","value":"default"},{"section":"vm","key":"system_disk_size","value":"default"}]}');
INSERT INTO "object_states" VALUES(1,'group_quotas',100,1,9223372036854775807,'{"name":"tuo6nqi-team","facts":[{"section":"vm","key":"vms","value":"default"},{"section":"vm","key":"cpu","value":"default"},{"section":"vm","key":"memory","value":"default"},{"section":"vm","key":"running_vms","value":"default"},{"section":"vm","key":"running_cpu","value":"default"},{"section":"vm","key":"running_memory","value":"default"},{"section":"vm","key":"system_disk_size","value":"default"}]}');
INSERT INTO "object_states" VALUES(1,'user_quotas',1,1,9223372036854775807,'{"name":"serveradmin","facts":[{"section":"vm","key":"vms","value":"default"},{"section":"vm","key":"cpu","value":"default"},{"section":"vm","key":"memory","value":"default"},{"section":"vm","key":"running_vms","value":"default"},{"section":"vm","key":"running_cpu","value":"default"},{"section":"vm","key":"running_memory","value":"default"},{"section":"vm","key":"system_disk_size","value":"default"}]}');
INSERT INTO "object_states" VALUES(1,'user_quotas',2,1,9223372036854775807,'{"name":"tuo6nqi-ann","facts":[{"section":"vm","key":"vms","value":"default"},{"section":"vm","key":"cpu","value":"default"},{"section":"vm","key":"memory","value":"default"},{"section":"vm","key":"running_vms","value":"default"},{"section":"vm","key":"running_cpu","value":"default"},{"section":"vm","key":"running_memory","value":"default"},{"section":"vm","key":"system_disk_size","value":"default"}]}');
INSERT INTO "object_states" VALUES(1,'cluster',0,1,9223372036854775807,'{"name":"default","facts":[{"section":"datastores","of":[{"zone":0,"kind":"datastore","id":0,"name":"system"}],"value":"member"},{"section":"datastores","of":[{"zone":0,"kind":"datastore","id":1,"name":"default"}],"value":"member"},{"section":"datastores","of":[{"zone":0,"kind":"datastore","id":2,"name":"files"}],"value":"member"}]}');
INSERT INTO "object_states" VALUES(1,'cluster',100,1,9223372036854775807,'{"name":"tuo6nqi-home","facts":[{"section":"datastores","of":[{"zone":0,"kind":"datastore","id":100,"name":"tuo6nqi-store"}],"value":"member"},{"section":"networks","of":[{"zone":0,"kind":"network","id":0,"name":"tuo6nqi-lan"}],"value":"member"}]}');
INSERT INTO "object_states" VALUES(1,'group',0,1,9223372036854775807,'{"name":"oneadmin"}');
INSERT INTO "object_states" VALUES(1,'group',1,1,9223372036854775807,'{"name":"users"}');
INSERT INTO "object_states" VALUES(1,'group',100,1,9223372036854775807,'{"name":"tuo6nqi-team"}');
INSERT INTO "object_states" VALUES(1,'security_group',0,1,9223372036854775807,'{"name":"default","owner":"oneadmin","texts":{"tags":{"DESCRIPTION":"Every new network gets this group."}},"facts":[{"key":"rule","value":[{"protocol":"all","rule_type":"inbound"},{"protocol":"all","rule_type":"outbound"}]},{"key":"owner","value":"oneadmin","names":0},{"key":"group","value":"oneadmin","names":0},{"key":"permissions","value":"744"}]}');
INSERT INTO "object_states" VALUES(1,'acl',0,1,9223372036854775807,'{"name":"@users VM+IMAGE+TEMPLATE+DOCUMENT+SECGROUP+VROUTER+VMGROUP+BACKUPJOB/* CREATE *","facts":[{"section":"grant","key":"rule","value":[{"for_group_id":"1","resource":"VM+IMAGE+TEMPLATE+DOCUMENT+SECGROUP+VROUTER+VMGROUP+BACKUPJOB","rights":"CREATE"}]}]}');
INSERT INTO "object_states" VALUES(1,'acl',1,1,9223372036854775807,'{"name":"* ZONE/* USE *","facts":[{"section":"grant","key":"rule","value":[{"resource":"ZONE","rights":"USE"}]}]}');
INSERT INTO "object_states" VALUES(1,'acl',2,1,9223372036854775807,'{"name":"* MARKETPLACE+MARKETPLACEAPP/* USE *","facts":[{"section":"grant","key":"rule","value":[{"resource":"MARKETPLACE+MARKETPLACEAPP","rights":"USE"}]}]}');
INSERT INTO "object_states" VALUES(1,'datastore',0,1,9223372036854775807,'{"name":"system","owner":"oneadmin","facts":[{"key":"type","value":"system"},{"key":"tm_driver","value":"dummy"},{"key":"enabled","value":"true"},{"key":"owner","value":"oneadmin","names":0},{"key":"group","value":"oneadmin","names":0},{"key":"permissions","value":"600"}]}');
INSERT INTO "object_states" VALUES(1,'datastore',1,1,9223372036854775807,'{"name":"default","owner":"oneadmin","facts":[{"key":"type","value":"image"},{"key":"ds_driver","value":"dummy"},{"key":"tm_driver","value":"dummy"},{"key":"owner","value":"oneadmin","names":0},{"key":"group","value":"oneadmin","names":0},{"key":"permissions","value":"600"}]}');
INSERT INTO "object_states" VALUES(1,'datastore',2,1,9223372036854775807,'{"name":"files","owner":"oneadmin","facts":[{"key":"type","value":"file"},{"key":"ds_driver","value":"dummy"},{"key":"tm_driver","value":"dummy"},{"key":"owner","value":"oneadmin","names":0},{"key":"group","value":"oneadmin","names":0},{"key":"permissions","value":"600"}]}');
INSERT INTO "object_states" VALUES(1,'datastore',100,1,9223372036854775807,'{"name":"tuo6nqi-store","owner":"oneadmin","facts":[{"key":"type","value":"system"},{"key":"tm_driver","value":"dummy"},{"key":"enabled","value":"true"},{"key":"owner","value":"oneadmin","names":0},{"key":"group","value":"oneadmin","names":0},{"key":"permissions","value":"600"}]}');
INSERT INTO "object_states" VALUES(1,'host',0,1,9223372036854775807,'{"name":"tuo6nqi-node","facts":[{"key":"im_driver","value":"dummy"},{"key":"vm_driver","value":"dummy"},{"key":"cluster","value":"tuo6nqi-home","names":100},{"key":"status","value":"enabled"}]}');
INSERT INTO "object_states" VALUES(1,'user',0,1,9223372036854775807,'{"name":"oneadmin","facts":[{"key":"primary_group","value":"oneadmin","names":0},{"key":"enabled","value":"true"},{"key":"auth_driver","value":"core"}]}');
INSERT INTO "object_states" VALUES(1,'user',1,1,9223372036854775807,'{"name":"serveradmin","facts":[{"key":"primary_group","value":"oneadmin","names":0},{"key":"enabled","value":"true"},{"key":"auth_driver","value":"server_cipher"}]}');
INSERT INTO "object_states" VALUES(1,'user',2,1,9223372036854775807,'{"name":"tuo6nqi-ann","facts":[{"key":"primary_group","value":"tuo6nqi-team","names":100},{"section":"groups","of":[{"zone":0,"kind":"group","id":1,"name":"users"}],"value":"member"},{"key":"enabled","value":"true"},{"key":"auth_driver","value":"core"}]}');
INSERT INTO "object_states" VALUES(1,'vm',0,2,3,'{"name":"tuo6nqi-web","owner":"tuo6nqi-ann","texts":{"context":{"NETWORK":"YES","ROLE":"web"},"os":{"arch":"x86_64"},"tags":{"OURS":"1","SCHED_REQUIREMENTS":"ID=0","THEIRS":"a b"}},"facts":[{"key":"owner","value":"tuo6nqi-ann","names":2},{"key":"group","value":"tuo6nqi-team","names":100},{"key":"permissions","value":"600"},{"key":"state","value":"running"},{"key":"cpu","value":"0.1"},{"key":"vcpu","value":"1"},{"key":"memory","value":"128"},{"key":"host","value":"tuo6nqi-node","names":0},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"value":"member"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"target","value":"vda"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"size","value":"100"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"keeps_data","value":"false"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"value":"member"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"network","value":"tuo6nqi-lan","names":0},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"ip","value":"192.0.2.10"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"mac","value":"02:00:c0:00:02:0a"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"},{"zone":0,"kind":"security_group","id":0,"name":"default"}],"key":"security_groups","value":"member"}]}');
INSERT INTO "object_states" VALUES(1,'vm',1,2,3,'{"name":"tuo6nqi-other","owner":"tuo6nqi-ann","texts":{"context":{"NETWORK":"YES","ROLE":"web"},"os":{"arch":"x86_64"},"tags":{"SCHED_REQUIREMENTS":"ID=0"}},"facts":[{"key":"owner","value":"tuo6nqi-ann","names":2},{"key":"group","value":"tuo6nqi-team","names":100},{"key":"permissions","value":"600"},{"key":"state","value":"poweroff","by":"tuo6nqi-ann"},{"key":"cpu","value":"0.1"},{"key":"vcpu","value":"1"},{"key":"memory","value":"128"},{"key":"host","value":"tuo6nqi-node","names":0},{"section":"tags","key":"API_KEY","value":{"secret":true}},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"value":"member"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"target","value":"vda"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"size","value":"100"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"keeps_data","value":"false"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"value":"member"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"network","value":"tuo6nqi-lan","names":0},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"ip","value":"192.0.2.11"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"mac","value":"02:00:c0:00:02:0b"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"},{"zone":0,"kind":"security_group","id":0,"name":"default"}],"key":"security_groups","value":"member"}]}');
INSERT INTO "object_states" VALUES(1,'vm',0,3,9223372036854775807,'{"name":"tuo6nqi-web","owner":"tuo6nqi-ann","texts":{"context":{"NETWORK":"YES","ROLE":"web"},"os":{"arch":"x86_64"},"tags":{"SCHED_REQUIREMENTS":"ID=0"}},"facts":[{"key":"owner","value":"tuo6nqi-ann","names":2},{"key":"group","value":"tuo6nqi-team","names":100},{"key":"permissions","value":"600"},{"key":"state","value":"running"},{"key":"cpu","value":"0.1"},{"key":"vcpu","value":"1"},{"key":"memory","value":"128"},{"key":"host","value":"tuo6nqi-node","names":0},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"value":"member"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"target","value":"vda"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"size","value":"100"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"keeps_data","value":"false"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"value":"member"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"network","value":"tuo6nqi-lan","names":0},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"ip","value":"192.0.2.10"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"mac","value":"02:00:c0:00:02:0a"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"},{"zone":0,"kind":"security_group","id":0,"name":"default"}],"key":"security_groups","value":"member"}]}');
INSERT INTO "object_states" VALUES(1,'vm',1,3,9223372036854775807,'{"name":"tuo6nqi-db","owner":"tuo6nqi-ann","texts":{"context":{"NETWORK":"YES","ROLE":"web"},"os":{"arch":"x86_64"},"tags":{"SCHED_REQUIREMENTS":"ID=0"}},"facts":[{"key":"owner","value":"tuo6nqi-ann","names":2},{"key":"group","value":"tuo6nqi-team","names":100},{"key":"permissions","value":"600"},{"key":"state","value":"running"},{"key":"cpu","value":"0.1"},{"key":"vcpu","value":"1"},{"key":"memory","value":"128"},{"key":"host","value":"tuo6nqi-node","names":0},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"value":"member"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"target","value":"vda"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"size","value":"100"},{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"keeps_data","value":"false"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"value":"member"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"network","value":"tuo6nqi-lan","names":0},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"ip","value":"192.0.2.11"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"}],"key":"mac","value":"02:00:c0:00:02:0b"},{"section":"nic","of":[{"zone":0,"kind":"nic","id":0,"name":"0"},{"zone":0,"kind":"security_group","id":0,"name":"default"}],"key":"security_groups","value":"member"}]}');
CREATE TABLE observations (
    seq     INTEGER PRIMARY KEY AUTOINCREMENT,
    series  INTEGER NOT NULL REFERENCES series (id),
    at      INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    user    TEXT NOT NULL,
    origin  TEXT NOT NULL,
    unread  TEXT NOT NULL -- a JSON array of the kinds that it could not read
) STRICT;
INSERT INTO "observations" VALUES(2,1,1798872144585481,0,'oneadmin','ops@desk','[]');
INSERT INTO "observations" VALUES(3,1,1798872156552093,0,'oneadmin','ops@desk','[]');
CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    id      TEXT NOT NULL, open INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, name, id, plan_id)
) STRICT, WITHOUT ROWID;
INSERT INTO "plan_objects" VALUES('8500ac32b755fe26cdcb2e98f74d7f7c','vm','tuo6nqi-new','2',0);
INSERT INTO "plan_objects" VALUES('ddf36d2ffd435aaab1841538cdb7f929','vm','tuo6nqi-other','1',0);
INSERT INTO "plan_objects" VALUES('2c624e5f3424634e7d22b597f96d5f50','vm','tuo6nqi-web','0',0);
INSERT INTO "plan_objects" VALUES('ddf36d2ffd435aaab1841538cdb7f929','vm','tuo6nqi-web','0',0);
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
, format INTEGER NOT NULL DEFAULT 1, request TEXT) STRICT;
INSERT INTO "plans" VALUES('2c624e5f3424634e7d22b597f96d5f50','http://127.0.0.1:37641/RPC2','sha256:93b39cce91e16f745284bb603fe331036e732a569b7e39428d526b93f706bce2','','{"id":"2c624e5f3424634e7d22b597f96d5f50","cloud":"http://127.0.0.1:37641/RPC2","zone":0,"created":"2027-01-02T06:42:20Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"tuo6nqi-web"},"owner":"tuo6nqi-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"OURS"},"before":null,"after":"1"}],"expects":[{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"vm","name":"tuo6nqi-web","origin":{"source":"command line"},"chosen":0,"settings":[{"field":{"section":"tags","key":"OURS"},"value":"1"}]}]}');
INSERT INTO "plans" VALUES('ddf36d2ffd435aaab1841538cdb7f929','http://127.0.0.1:37641/RPC2','sha256:b8434acfac1de549f085b7bfe35d9007815b82584c527d1215453eb8d5e87489','','{"id":"ddf36d2ffd435aaab1841538cdb7f929","cloud":"http://127.0.0.1:37641/RPC2","zone":0,"created":"2027-01-02T06:42:28Z","changes":[{"object":{"zone":0,"kind":"vm","id":1,"name":"tuo6nqi-other"},"owner":"tuo6nqi-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"API_KEY"},"before":{"secret":true},"after":null}],"expects":[{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"},{"id":2,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"rename","sets":[{"field":{"key":"name"},"before":"tuo6nqi-other","after":"tuo6nqi-db"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":0,"name":"tuo6nqi-web"},"owner":"tuo6nqi-ann","steps":[{"id":4,"op":"update tags","sets":[{"field":{"section":"tags","key":"LATER"},"before":"1","after":null},{"field":{"section":"tags","key":"OURS"},"before":"1","after":null},{"field":{"section":"tags","key":"THEIRS"},"before":"a b","after":null}],"expects":[{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"vm","name":"tuo6nqi-other","origin":{"source":"changes"},"chosen":1,"settings":[{"field":{"key":"new_name"},"value":"tuo6nqi-db"},{"field":{"section":"tags","key":"API_KEY"},"value":null},{"field":{"key":"state"},"value":"running"}]},{"kind":"vm","name":"tuo6nqi-web","origin":{"source":"changes"},"chosen":0,"settings":[{"field":{"section":"tags","key":"LATER"},"value":null},{"field":{"section":"tags","key":"THEIRS"},"value":null},{"field":{"section":"tags","key":"OURS"},"value":null}]}]}');
INSERT INTO "plans" VALUES('8500ac32b755fe26cdcb2e98f74d7f7c','http://127.0.0.1:37641/RPC2','sha256:c8faddcc6ee1cea4349cdd690daa8203b96cf4c390dcbbc3e27c66d0418322ac','','{"id":"8500ac32b755fe26cdcb2e98f74d7f7c","cloud":"http://127.0.0.1:37641/RPC2","zone":0,"created":"2027-01-02T06:42:35Z","changes":[{"object":{"zone":0,"kind":"vm","id":2,"name":"tuo6nqi-new"},"owner":"tuo6nqi-ann","steps":[{"id":1,"op":"terminate","sets":[{"field":{"key":"state"},"before":"hold","after":"done"}],"expects":[{"field":{"key":"owner"},"value":"tuo6nqi-ann"},{"field":{"key":"disks"},"value":"volatile, 100 MB"},{"field":{"key":"snapshots"},"value":null},{"field":{"key":"networks"},"value":"tuo6nqi-lan 192.0.2.12"},{"field":{"key":"locked"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[]}',2,'{"blocks":[{"kind":"vm","name":"tuo6nqi-new","origin":{"source":"changes"},"chosen":2,"settings":[{"field":{"key":"delete"},"value":"true"}]}]}');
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
INSERT INTO "runs" VALUES(1,'e254546da1f4','2c624e5f3424634e7d22b597f96d5f50','','','succeeded');
INSERT INTO "runs" VALUES(2,'a5a1548e1511','ddf36d2ffd435aaab1841538cdb7f929','','','succeeded');
INSERT INTO "runs" VALUES(3,'899d025fc597','8500ac32b755fe26cdcb2e98f74d7f7c','','','succeeded');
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
INSERT INTO "series" VALUES(1,'http://127.0.0.1:37641/RPC2',0,-1);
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
INSERT INTO "timings" VALUES('http://127.0.0.1:37641/RPC2','vm','rename',208734);
INSERT INTO "timings" VALUES('http://127.0.0.1:37641/RPC2','vm','resume',266587);
INSERT INTO "timings" VALUES('http://127.0.0.1:37641/RPC2','vm','terminate',304323);
INSERT INTO "timings" VALUES('http://127.0.0.1:37641/RPC2','vm','update tags',215759);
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
INSERT INTO "sqlite_sequence" VALUES('observations',3);
COMMIT;
