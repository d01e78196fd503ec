PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2027-01-01 03:58:29');
INSERT INTO goose_db_version VALUES(2,1,1,'2027-01-01 03:58:29');
CREATE TABLE plans (
    id     TEXT PRIMARY KEY,
    cloud  TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes TEXT NOT NULL, -- a run's id, or ''
    body   TEXT NOT NULL  -- core.Plan as JSON, which holds no secret
) STRICT;
INSERT INTO plans VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','production','sha256:056badf91eba644d9650c60fd15486ee0c8267afdebbc8651d72f0fe4051b1c6','','{"id":"e3b36c66341d88b4753ed7b8fb11f1e7","cloud":"production","zone":0,"created":"2027-01-01T03:58:29Z","changes":[{"object":{"zone":0,"kind":"cluster","id":-1,"name":"x-blue","created_by":1},"steps":[{"id":1,"op":"create","sets":[{"field":{"key":"name"},"before":null,"after":"x-blue"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":2,"op":"update","sets":[{"field":{"section":"tags","key":"SITE"},"before":null,"after":"north"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":3,"op":"add","sets":[{"field":{"section":"networks","of":[{"zone":0,"kind":"network","id":0,"name":"x-lan"}]},"before":null,"after":"member"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"host","id":-1,"name":"x-new","created_by":4},"steps":[{"id":4,"op":"create","sets":[{"field":{"key":"name"},"before":null,"after":"x-new"},{"field":{"key":"im_driver"},"before":null,"after":"dummy"},{"field":{"key":"vm_driver"},"before":null,"after":"dummy"},{"field":{"key":"cluster"},"before":null,"after":"x-blue","names":{"zone":0,"kind":"cluster","id":-1,"name":"x-blue","created_by":1}}],"after":[3],"when":"on-success","await":"stored","timeout":"1m"},{"id":5,"op":"update","sets":[{"field":{"key":"reserved_memory"},"before":null,"after":"1048576"}],"when":"on-success","await":"monitored","timeout":"2m"}]},{"object":{"zone":0,"kind":"group","id":-1,"name":"x-physics","created_by":6},"steps":[{"id":6,"op":"create","sets":[{"field":{"key":"name"},"before":null,"after":"x-physics"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":7,"op":"allow creating","sets":[{"field":{"key":"may_create"},"before":null,"after":"VMs, images, templates and the like"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"user","id":-1,"name":"x-carol","created_by":8},"steps":[{"id":8,"op":"create","sets":[{"field":{"key":"name"},"before":null,"after":"x-carol"},{"field":{"key":"auth_driver"},"before":null,"after":"core"},{"field":{"key":"primary_group"},"before":null,"after":"x-physics","names":{"zone":0,"kind":"group","id":-1,"name":"x-physics","created_by":6}},{"field":{"key":"password"},"before":null,"after":{"secret":true,"env":"CAROL_PW"}}],"after":[7],"when":"on-success","await":"stored","timeout":"1m"},{"id":9,"op":"add","sets":[{"field":{"section":"groups","of":[{"zone":0,"kind":"group","id":1,"name":"users"}]},"before":null,"after":"member"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":10,"op":"add","sets":[{"field":{"section":"admin_of","of":[{"zone":0,"kind":"group","id":-1,"name":"x-physics","created_by":6}]},"before":null,"after":"member"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":11,"op":"update","sets":[{"field":{"section":"tags","key":"ROOM"},"before":null,"after":"12"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"user","id":-1,"name":"x-dave","created_by":12},"steps":[{"id":12,"op":"create","sets":[{"field":{"key":"name"},"before":null,"after":"x-dave"},{"field":{"key":"auth_driver"},"before":null,"after":"public"},{"field":{"key":"primary_group"},"before":null,"after":"users","names":{"zone":0,"kind":"group","id":1,"name":"users"}},{"field":{"key":"password"},"before":null,"after":{"secret":true,"env":"CAROL_PW"}}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"default_user_quotas","id":-1},"steps":[{"id":13,"op":"set quota","sets":[{"field":{"section":"vm","key":"running_vms"},"before":"unlimited","after":"50"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"default_group_quotas","id":-1},"steps":[{"id":14,"op":"set quota","sets":[{"field":{"section":"vm","key":"cpu"},"before":"unlimited","after":"100"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"user_quotas","id":-1,"name":"x-carol","created_by":8},"steps":[{"id":15,"op":"set quota","sets":[{"field":{"section":"vm","key":"vms"},"before":"default","after":"3","default":"unlimited","remark":"0 in use"}],"after":[8],"when":"on-success","await":"stored","timeout":"1m"},{"id":16,"op":"set quota","sets":[{"field":{"section":"network","of":[{"zone":0,"kind":"network","id":0,"name":"x-lan"}],"key":"leases"},"before":"default","after":"2","default":"unlimited","remark":"0 in use"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"group_quotas","id":-1,"name":"x-physics","created_by":6},"steps":[{"id":17,"op":"set quota","sets":[{"field":{"section":"vm","key":"memory"},"before":"default","after":"4096","default":"unlimited","remark":"0 MB in use"}],"after":[6],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":-1,"name":"x-desk","created_by":18,"owner":"x-carol"},"detail":"owner x-carol","steps":[{"id":18,"op":"create","sets":[{"field":{"key":"name"},"before":null,"after":"x-desk"},{"field":{"key":"template"},"before":null,"after":"x-base","names":{"zone":0,"kind":"template","id":0,"name":"x-base"},"remark":"disks: volatile, 100 MB; networks: x-lan"},{"field":{"key":"state"},"before":null,"after":"hold"},{"field":{"key":"cpu"},"before":null,"after":"0.1"},{"field":{"key":"vcpu"},"before":null,"after":"1"},{"field":{"key":"memory"},"before":null,"after":"128"},{"field":{"section":"context","key":"ROLE"},"before":null,"after":"desk of x-carol"}],"after":[3,5,7,11,13,14,16,17],"when":"on-success","await":"settled","timeout":"10m"},{"id":19,"op":"hand over","sets":[{"field":{"key":"owner"},"before":"oneadmin","after":"x-carol","names":{"zone":0,"kind":"user","id":-1,"name":"x-carol","created_by":8}},{"field":{"key":"group"},"before":"oneadmin","after":"x-physics","names":{"zone":0,"kind":"group","id":-1,"name":"x-physics","created_by":6}}],"when":"on-success","await":"stored","timeout":"1m"},{"id":20,"op":"release","sets":[{"field":{"key":"state"},"before":"hold","after":"running"}],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[{"code":"scheduler-decides","severity":"note","object":{"zone":0,"kind":"vm","id":-1,"name":"x-desk","created_by":18,"owner":"x-carol"},"origin":{"source":"create.hcl","line":39},"message":"the scheduler decides on which host it starts, and whether one has room."}]}');
INSERT INTO plans VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','production','sha256:d4ab57bb48b41576c8b9b80e6fb5dc182a1568bb292ad5992521e53f49daa7c9','','{"id":"3deb2433dd12fc241ff9cd9bc6aaa6bc","cloud":"production","zone":0,"created":"2027-01-01T03:58:30Z","changes":[{"object":{"zone":0,"kind":"vm","id":0,"name":"x-on1"},"detail":"owner x-ann","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":1,"name":"x-on2"},"detail":"owner x-ann","steps":[{"id":2,"op":"poweroff-hard","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":2,"name":"x-on3"},"detail":"owner x-ann","steps":[{"id":3,"op":"undeploy","sets":[{"field":{"key":"state"},"before":"running","after":"undeployed"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":3,"name":"x-on4"},"detail":"owner x-ann","steps":[{"id":4,"op":"undeploy-hard","sets":[{"field":{"key":"state"},"before":"running","after":"undeployed"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":4,"name":"x-on5"},"detail":"owner x-ann","steps":[{"id":5,"op":"suspend","sets":[{"field":{"key":"state"},"before":"running","after":"suspended"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":5,"name":"x-on6"},"detail":"owner x-ann","steps":[{"id":6,"op":"stop","sets":[{"field":{"key":"state"},"before":"running","after":"stopped"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":6,"name":"x-on7"},"detail":"owner x-ann","steps":[{"id":7,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"1s"},{"id":8,"op":"poweroff-hard","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"when":"on-timeout","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":17,"name":"x-off"},"detail":"owner x-ann","steps":[{"id":9,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":18,"name":"x-held"},"detail":"owner x-ann","steps":[{"id":10,"op":"release","sets":[{"field":{"key":"state"},"before":"hold","after":"running"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":19,"name":"x-queued"},"detail":"owner x-ann","steps":[{"id":11,"op":"hold","sets":[{"field":{"key":"state"},"before":"pending","after":"hold"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[{"code":"hard-stop","severity":"warning","object":{"zone":0,"kind":"vm","id":1,"name":"x-on2"},"origin":{"source":"power.hcl","line":4},"message":"its power is cut; what it has not written to disk is lost."},{"code":"hard-stop","severity":"warning","object":{"zone":0,"kind":"vm","id":3,"name":"x-on4"},"origin":{"source":"power.hcl","line":9},"message":"its power is cut; what it has not written to disk is lost."},{"code":"hard-stop","severity":"warning","object":{"zone":0,"kind":"vm","id":6,"name":"x-on7"},"origin":{"source":"power.hcl","line":15},"message":"if the guest is not off after 1s, its power is cut; what it has not written to disk is lost."},{"code":"scheduler-decides","severity":"note","object":{"zone":0,"kind":"vm","id":18,"name":"x-held"},"origin":{"source":"power.hcl","line":19},"message":"the scheduler decides on which host it starts, and whether one has room."}]}');
INSERT INTO plans VALUES('4851fae4f44b4f6bf3bb783fdb16bf53','production','sha256:998add2a57c0d423be50724856b74f6c14c88a201e6d3161e8b78d21787acc04','','{"id":"4851fae4f44b4f6bf3bb783fdb16bf53","cloud":"production","zone":0,"created":"2027-01-01T03:58:32Z","fleets":[{"name":"apps","rollout":{"canary":1}},{"name":"dbs","after":["apps"]}],"changes":[{"object":{"zone":0,"kind":"user","id":3,"name":"x-dave"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"enabled"},"before":"true","after":"false"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":2,"op":"add","sets":[{"field":{"section":"groups","of":[{"zone":0,"kind":"group","id":101,"name":"x-physics"}]},"before":null,"after":"member"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":3,"op":"set primary group","sets":[{"field":{"key":"primary_group"},"before":"users","after":"x-physics","names":{"zone":0,"kind":"group","id":101,"name":"x-physics"}}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":11,"name":"x-moved"},"detail":"owner x-ann","steps":[{"id":4,"op":"update tags","sets":[{"field":{"section":"tags","key":"SCHED_REQUIREMENTS"},"before":"ID=0","after":null}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":7,"name":"x-web"},"detail":"owner x-ann","fleets":["apps"],"steps":[{"id":5,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"2m"},{"id":6,"op":"poweroff-hard","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"when":"on-timeout","await":"settled","timeout":"10m"},{"id":7,"op":"resize","sets":[{"field":{"key":"memory"},"before":"128","after":"256"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":8,"op":"update hardware","sets":[{"field":{"section":"os","key":"machine"},"before":null,"after":"virt"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":9,"op":"grow disk","sets":[{"field":{"section":"disk","of":[{"zone":0,"kind":"disk","id":0,"name":"0"}],"key":"size"},"before":"100","after":"200"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":10,"op":"update context","sets":[{"field":{"section":"context","key":"DB_PASS"},"before":null,"after":"stored-in-clear"},{"field":{"section":"context","key":"DSN"},"before":null,"after":"postgres://app:also-in-clear@db/x"},{"field":{"section":"context","key":"PASSWORD"},"before":null,"after":{"secret":true,"env":"ROOT_PW"}},{"field":{"section":"context","key":"ROLE"},"before":"web","after":"api"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m","note":"stored; the guest sees it when it starts"},{"id":11,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":8,"name":"x-db"},"detail":"owner x-ann","fleets":["dbs"],"steps":[{"id":12,"op":"update tags","sets":[{"field":{"section":"tags","key":"LABELS"},"before":null,"after":"exam"},{"field":{"section":"tags","key":"SCHED_REQUIREMENTS"},"before":"ID=0","after":null}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[{"code":"side-effect","severity":"note","object":{"zone":0,"kind":"user","id":3,"name":"x-dave"},"origin":{"source":"edit.hcl","line":22},"message":"the user''s login tokens are revoked, and do not come back when she is enabled."},{"code":"side-effect","severity":"note","object":{"zone":0,"kind":"user","id":3,"name":"x-dave"},"origin":{"source":"edit.hcl","line":22},"message":"she stays a member of users.","remedy":"To leave it, add groups = { remove = [\"users\"] }."},{"code":"hard-stop","severity":"warning","object":{"zone":0,"kind":"vm","id":7,"name":"x-web"},"origin":{"source":"edit.hcl","line":10},"message":"if the guest is not off after 2m, its power is cut; what it has not written to disk is lost."}]}');
INSERT INTO plans VALUES('2734ad336a8313d22ec2162243793577','production','sha256:c30607cf3b467218337490b97b5a6dc0b7ae6529491e149eec78a316cd319a71','','{"id":"2734ad336a8313d22ec2162243793577","cloud":"production","zone":0,"created":"2027-01-01T03:58:33Z","changes":[{"object":{"zone":0,"kind":"host","id":2,"name":"x-new"},"steps":[{"id":1,"op":"set status","sets":[{"field":{"key":"status"},"before":"enabled","after":"disabled"}],"when":"on-success","await":"stored","timeout":"1m"},{"id":2,"op":"update","sets":[{"field":{"section":"tags","key":"RACK"},"before":null,"after":"r7"}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":11,"name":"x-moved"},"detail":"owner x-ann","steps":[{"id":3,"op":"migrate","sets":[{"field":{"key":"host"},"before":"x-node","after":"x-spare","names":{"zone":0,"kind":"host","id":1,"name":"x-spare"}}],"expects":[{"field":{"key":"state"},"value":"running"},{"field":{"key":"lock"},"value":null}],"after":[2],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"drain","id":2,"name":"x-new"},"steps":[{"id":4,"op":"move","sets":[{"field":{"key":"cluster"},"before":"x-blue","after":"x-home","names":{"zone":0,"kind":"cluster","id":100,"name":"x-home"}}],"after":[2],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO plans VALUES('bf5d7c0101effe00fa4ad756d9742f0b','production','sha256:0f51b509dc999568c99c92e700c2a9ae532dd11b1583e666ebbed0b931bbf006','','{"id":"bf5d7c0101effe00fa4ad756d9742f0b","cloud":"production","zone":0,"created":"2027-01-01T03:58:33Z","changes":[{"object":{"zone":0,"kind":"vm","id":9,"name":"x-old1"},"detail":"owner x-ann","steps":[{"id":1,"op":"terminate","sets":[{"field":{"key":"state"},"before":"running","after":"done"}],"expects":[{"field":{"key":"owner"},"value":"x-ann"},{"field":{"key":"disks"},"value":"volatile, 100 MB"},{"field":{"key":"snapshots"},"value":null},{"field":{"key":"networks"},"value":"x-lan 192.0.2.19"},{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"vm","id":10,"name":"x-old2"},"detail":"owner x-ann","steps":[{"id":2,"op":"terminate-hard","sets":[{"field":{"key":"state"},"before":"running","after":"done"}],"expects":[{"field":{"key":"owner"},"value":"x-ann"},{"field":{"key":"disks"},"value":"volatile, 100 MB"},{"field":{"key":"snapshots"},"value":null},{"field":{"key":"networks"},"value":"x-lan 192.0.2.20"},{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"}]},{"object":{"zone":0,"kind":"user","id":3,"name":"x-dave"},"steps":[{"id":3,"op":"check that it is empty","sets":[{"field":{"key":"contents"},"before":"0 objects","after":null}],"when":"on-success","await":"stored","timeout":"1m"},{"id":4,"op":"delete","sets":[{"field":{"key":"name"},"before":"x-dave","after":null}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"cluster","id":101,"name":"x-blue"},"steps":[{"id":5,"op":"remove","sets":[{"field":{"section":"networks","of":[{"zone":0,"kind":"network","id":0,"name":"x-lan"}]},"before":"member","after":null}],"when":"on-success","await":"stored","timeout":"1m"},{"id":6,"op":"check that it is empty","sets":[{"field":{"key":"contents"},"before":"1 object","after":null}],"when":"on-success","await":"stored","timeout":"1m"},{"id":7,"op":"delete","sets":[{"field":{"key":"name"},"before":"x-blue","after":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[{"code":"hard-stop","severity":"warning","object":{"zone":0,"kind":"vm","id":10,"name":"x-old2"},"origin":{"source":"delete.hcl","line":7},"message":"its power is cut; what it has not written to disk is lost."}]}');
INSERT INTO plans VALUES('cdeee2a3f2cd5791bed314b44172ca74','production','sha256:5b0733863739ab95a5d9c4d5c580476cf0d6de0c18c002ef634372176938a3bc','','{"id":"cdeee2a3f2cd5791bed314b44172ca74","cloud":"production","zone":0,"created":"2027-01-01T03:58:34Z","changes":[{"object":{"zone":0,"kind":"vm","id":14,"name":"x-gone"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"A"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO plans VALUES('ddb7996a832b0a370bb467de6d18985a','production','sha256:57f64700a9687ae4a6db28be0bf39a2bdee259ce2786132358a9a024d840b567','930f58820f44','{"id":"ddb7996a832b0a370bb467de6d18985a","cloud":"production","zone":0,"created":"2027-01-01T03:58:34Z","undoes":"930f58820f44","changes":[{"object":{"zone":0,"kind":"vm","id":14,"name":"x-gone"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"A"},"before":"1","after":null}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO plans VALUES('54d5795dfd5e24033077e806e70ff407','production','sha256:8cbe26f47deae48e71df82319521ca898c262a6b78bb66cfff837096c6c00c65','','{"id":"54d5795dfd5e24033077e806e70ff407","cloud":"production","zone":0,"created":"2027-01-01T03:58:34Z","changes":[{"object":{"zone":0,"kind":"vm","id":14,"name":"x-gone"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"B"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]},{"object":{"zone":0,"kind":"vm","id":13,"name":"x-late"},"detail":"owner x-ann","steps":[{"id":2,"op":"update tags","sets":[{"field":{"section":"tags","key":"B"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO plans VALUES('caa9a2516322260076b2e8f548aab836','production','sha256:17ee034138ca19a783ce415ed8c25a5253fbbb173cd65a24492fe20e7a7a2776','','{"id":"caa9a2516322260076b2e8f548aab836","cloud":"production","zone":0,"created":"2027-01-01T03:58:34Z","changes":[{"object":{"zone":0,"kind":"vm","id":20,"name":"x-stuck"},"detail":"owner x-ann","steps":[{"id":1,"op":"wait for the scheduler","sets":[{"field":{"key":"state"},"before":"pending","after":"running"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"1s"},{"id":2,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"when":"always","await":"settled","timeout":"1s"}]}],"findings":[{"code":"scheduler-decides","severity":"note","object":{"zone":0,"kind":"vm","id":20,"name":"x-stuck"},"origin":{"source":"spec.hcl","line":1},"message":"the scheduler decides on which host it starts, and whether one has room."}]}');
INSERT INTO plans VALUES('f56a820c7ba6d735991bb3b615122c5a','production','sha256:cf4fcdd7e32076bc789f7a88b98158c198cae28d562d6dc7a48b3785895f8be9','','{"id":"f56a820c7ba6d735991bb3b615122c5a","cloud":"production","zone":0,"created":"2027-01-01T03:58:36Z","changes":[{"object":{"zone":0,"kind":"vm","id":12,"name":"x-slow"},"detail":"owner x-ann","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"128","after":"256"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
INSERT INTO plans VALUES('4f8d75b5170adc5a656a4f49e7b0e363','production','sha256:04f15c39ba7820690eecb707bfb8bbc8d040f29849f56ce365604fd28dcd3f40','','{"id":"4f8d75b5170adc5a656a4f49e7b0e363","cloud":"production","zone":0,"created":"2027-01-01T03:58:38Z","changes":[{"object":{"zone":0,"kind":"vm","id":-1,"name":"x-lost","created_by":1,"owner":"oneadmin"},"detail":"owner oneadmin","steps":[{"id":1,"op":"create","sets":[{"field":{"key":"name"},"before":null,"after":"x-lost"},{"field":{"key":"template"},"before":null,"after":"x-base","names":{"zone":0,"kind":"template","id":0,"name":"x-base"},"remark":"disks: volatile, 100 MB; networks: x-lan"},{"field":{"key":"state"},"before":null,"after":"hold"},{"field":{"key":"cpu"},"before":null,"after":"0.1"},{"field":{"key":"vcpu"},"before":null,"after":"1"},{"field":{"key":"memory"},"before":null,"after":"128"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"release","sets":[{"field":{"key":"state"},"before":"hold","after":"running"}],"when":"on-success","await":"settled","timeout":"10m"}]}],"findings":[{"code":"scheduler-decides","severity":"note","object":{"zone":0,"kind":"vm","id":-1,"name":"x-lost","created_by":1,"owner":"oneadmin"},"origin":{"source":"spec.hcl","line":1},"message":"the scheduler decides on which host it starts, and whether one has room."}]}');
INSERT INTO plans VALUES('7e144164dd7a23adb91b435af70a2059','production','sha256:51fa3548eb81b60d3f336156239718bfa2f2efce4cc51cb820892561532a657c','','{"id":"7e144164dd7a23adb91b435af70a2059","cloud":"production","zone":0,"created":"2027-01-01T03:58:49Z","changes":[{"object":{"zone":0,"kind":"vm","id":13,"name":"x-late"},"detail":"owner x-ann","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"128","after":"256"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
INSERT INTO plans VALUES('646c70247fd0e428594ed3251d1e7d67','production','sha256:e8201cb91c6dec823410f33db2a51977094a23cf2a26ba29174650a66429a330','','{"id":"646c70247fd0e428594ed3251d1e7d67","cloud":"production","zone":0,"created":"2027-01-01T03:58:49Z","changes":[{"object":{"zone":0,"kind":"vm","id":15,"name":"x-half"},"detail":"owner x-ann","steps":[{"id":1,"op":"poweroff","sets":[{"field":{"key":"state"},"before":"running","after":"poweroff"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"settled","timeout":"10m"},{"id":2,"op":"resize","sets":[{"field":{"key":"memory"},"before":"128","after":"256"}],"expects":[{"field":{"key":"state"},"value":"poweroff"}],"when":"on-success","await":"settled","timeout":"10m"},{"id":3,"op":"resume","sets":[{"field":{"key":"state"},"before":"poweroff","after":"running"}],"when":"always","await":"settled","timeout":"10m"}]}],"findings":[]}');
CREATE TABLE plan_objects (
    plan_id TEXT NOT NULL REFERENCES plans (id),
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    id      TEXT NOT NULL,
    PRIMARY KEY (kind, name, id, plan_id)
) STRICT, WITHOUT ROWID;
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','cluster','x-blue','-1');
INSERT INTO plan_objects VALUES('bf5d7c0101effe00fa4ad756d9742f0b','cluster','x-blue','101');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','cluster','x-blue','101');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','default_group_quotas','','-1');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','default_user_quotas','','-1');
INSERT INTO plan_objects VALUES('2734ad336a8313d22ec2162243793577','drain','x-new','2');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','group','x-physics','-1');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','group','x-physics','101');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','group_quotas','x-physics','-1');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','group_quotas','x-physics','101');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','host','x-new','-1');
INSERT INTO plan_objects VALUES('2734ad336a8313d22ec2162243793577','host','x-new','2');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','host','x-new','2');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','user','x-carol','-1');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','user','x-carol','4');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','user','x-dave','-1');
INSERT INTO plan_objects VALUES('4851fae4f44b4f6bf3bb783fdb16bf53','user','x-dave','3');
INSERT INTO plan_objects VALUES('bf5d7c0101effe00fa4ad756d9742f0b','user','x-dave','3');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','user','x-dave','3');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','user_quotas','x-carol','-1');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','user_quotas','x-carol','4');
INSERT INTO plan_objects VALUES('4851fae4f44b4f6bf3bb783fdb16bf53','vm','x-db','8');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','vm','x-desk','-1');
INSERT INTO plan_objects VALUES('e3b36c66341d88b4753ed7b8fb11f1e7','vm','x-desk','21');
INSERT INTO plan_objects VALUES('54d5795dfd5e24033077e806e70ff407','vm','x-gone','14');
INSERT INTO plan_objects VALUES('cdeee2a3f2cd5791bed314b44172ca74','vm','x-gone','14');
INSERT INTO plan_objects VALUES('ddb7996a832b0a370bb467de6d18985a','vm','x-gone','14');
INSERT INTO plan_objects VALUES('646c70247fd0e428594ed3251d1e7d67','vm','x-half','15');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-held','18');
INSERT INTO plan_objects VALUES('54d5795dfd5e24033077e806e70ff407','vm','x-late','13');
INSERT INTO plan_objects VALUES('7e144164dd7a23adb91b435af70a2059','vm','x-late','13');
INSERT INTO plan_objects VALUES('4f8d75b5170adc5a656a4f49e7b0e363','vm','x-lost','-1');
INSERT INTO plan_objects VALUES('2734ad336a8313d22ec2162243793577','vm','x-moved','11');
INSERT INTO plan_objects VALUES('4851fae4f44b4f6bf3bb783fdb16bf53','vm','x-moved','11');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-off','17');
INSERT INTO plan_objects VALUES('bf5d7c0101effe00fa4ad756d9742f0b','vm','x-old1','9');
INSERT INTO plan_objects VALUES('bf5d7c0101effe00fa4ad756d9742f0b','vm','x-old2','10');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-on1','0');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-on2','1');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-on3','2');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-on4','3');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-on5','4');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-on6','5');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-on7','6');
INSERT INTO plan_objects VALUES('3deb2433dd12fc241ff9cd9bc6aaa6bc','vm','x-queued','19');
INSERT INTO plan_objects VALUES('f56a820c7ba6d735991bb3b615122c5a','vm','x-slow','12');
INSERT INTO plan_objects VALUES('caa9a2516322260076b2e8f548aab836','vm','x-stuck','20');
INSERT INTO plan_objects VALUES('4851fae4f44b4f6bf3bb783fdb16bf53','vm','x-web','7');
CREATE TABLE runs (
    seq      INTEGER PRIMARY KEY,
    id       TEXT NOT NULL UNIQUE,
    plan_id  TEXT NOT NULL UNIQUE REFERENCES plans (id),
    name     TEXT NOT NULL,
    message  TEXT NOT NULL,
    status   TEXT NOT NULL,
    finished INTEGER
) STRICT;
INSERT INTO runs VALUES(1,'7908d46de30e','e3b36c66341d88b4753ed7b8fb11f1e7','create','a new team','succeeded',1798775910454649);
INSERT INTO runs VALUES(2,'d3eb2ac0e480','3deb2433dd12fc241ff9cd9bc6aaa6bc','power','','succeeded',1798775912098621);
INSERT INTO runs VALUES(3,'d76cd209e1a7','4851fae4f44b4f6bf3bb783fdb16bf53','edit','','succeeded',1798775912965059);
INSERT INTO runs VALUES(4,'6f499fb7646b','2734ad336a8313d22ec2162243793577','drain','','succeeded',1798775913462695);
INSERT INTO runs VALUES(5,'1a8823bb9b85','bf5d7c0101effe00fa4ad756d9742f0b','delete','','succeeded',1798775914339245);
INSERT INTO runs VALUES(6,'930f58820f44','cdeee2a3f2cd5791bed314b44172ca74','undone','','succeeded',1798775914486725);
INSERT INTO runs VALUES(7,'05aba91bbe9e','ddb7996a832b0a370bb467de6d18985a','undo','','succeeded',1798775914596760);
INSERT INTO runs VALUES(8,'76b5638a7896','54d5795dfd5e24033077e806e70ff407','partial','','partial',1798775914870462);
INSERT INTO runs VALUES(9,'903f76a0deea','caa9a2516322260076b2e8f548aab836','failed','','failed',1798775916201858);
INSERT INTO runs VALUES(10,'18edb0d1e801','f56a820c7ba6d735991bb3b615122c5a','cancelled','','cancelled',1798775918535910);
INSERT INTO runs VALUES(11,'2688334adbd0','4f8d75b5170adc5a656a4f49e7b0e363','unknown','','failed',1798775929014141);
INSERT INTO runs VALUES(12,'fb2ca9f30b79','7e144164dd7a23adb91b435af70a2059','resumed','','succeeded',1798775929598491);
INSERT INTO runs VALUES(13,'1a6a93c4f447','646c70247fd0e428594ed3251d1e7d67','interrupted','','running',NULL);
CREATE TABLE actors (
    run_id  TEXT NOT NULL REFERENCES runs (id),
    turn    INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    user    TEXT NOT NULL,
    origin  TEXT NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (run_id, turn)
) STRICT, WITHOUT ROWID;
INSERT INTO actors VALUES('05aba91bbe9e',0,0,'oneadmin','root@vm',1798775914579827);
INSERT INTO actors VALUES('18edb0d1e801',0,0,'oneadmin','root@vm',1798775916269508);
INSERT INTO actors VALUES('1a6a93c4f447',0,0,'oneadmin','root@vm',1798775929658838);
INSERT INTO actors VALUES('1a8823bb9b85',0,0,'oneadmin','root@vm',1798775914037216);
INSERT INTO actors VALUES('2688334adbd0',0,0,'oneadmin','root@vm',1798775918730916);
INSERT INTO actors VALUES('6f499fb7646b',0,0,'oneadmin','root@vm',1798775913291868);
INSERT INTO actors VALUES('76b5638a7896',0,0,'oneadmin','root@vm',1798775914829826);
INSERT INTO actors VALUES('7908d46de30e',0,0,'oneadmin','root@vm',1798775909665617);
INSERT INTO actors VALUES('903f76a0deea',0,0,'oneadmin','root@vm',1798775915174793);
INSERT INTO actors VALUES('930f58820f44',0,0,'oneadmin','root@vm',1798775914433734);
INSERT INTO actors VALUES('d3eb2ac0e480',0,0,'oneadmin','root@vm',1798775910867694);
INSERT INTO actors VALUES('d76cd209e1a7',0,0,'oneadmin','root@vm',1798775912608018);
INSERT INTO actors VALUES('fb2ca9f30b79',0,0,'oneadmin','root@vm',1798775929069975);
INSERT INTO actors VALUES('fb2ca9f30b79',1,0,'oneadmin','root@vm',1798775929563330);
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
INSERT INTO journal VALUES(1,'7908d46de30e',6,'started',1798775909834177,NULL,0,'','',NULL);
INSERT INTO journal VALUES(2,'7908d46de30e',13,'started',1798775909834446,NULL,0,'','',NULL);
INSERT INTO journal VALUES(3,'7908d46de30e',12,'started',1798775909833887,NULL,0,'','',NULL);
INSERT INTO journal VALUES(4,'7908d46de30e',14,'started',1798775909834348,NULL,0,'','',NULL);
INSERT INTO journal VALUES(5,'7908d46de30e',1,'started',1798775909833852,NULL,0,'','',NULL);
INSERT INTO journal VALUES(6,'7908d46de30e',1,'succeeded',1798775909833852,1798775909906668,0,'','',101);
INSERT INTO journal VALUES(7,'7908d46de30e',12,'succeeded',1798775909833887,1798775909919190,0,'','',3);
INSERT INTO journal VALUES(8,'7908d46de30e',6,'succeeded',1798775909834177,1798775909930993,0,'','',101);
INSERT INTO journal VALUES(9,'7908d46de30e',2,'started',1798775909919282,NULL,0,'','',NULL);
INSERT INTO journal VALUES(10,'7908d46de30e',13,'succeeded',1798775909834446,1798775909954682,0,'','',NULL);
INSERT INTO journal VALUES(11,'7908d46de30e',14,'succeeded',1798775909834348,1798775909955133,0,'','',NULL);
INSERT INTO journal VALUES(12,'7908d46de30e',7,'started',1798775909939502,NULL,0,'','',NULL);
INSERT INTO journal VALUES(13,'7908d46de30e',2,'succeeded',1798775909919282,1798775909971112,0,'','',NULL);
INSERT INTO journal VALUES(14,'7908d46de30e',7,'succeeded',1798775909939502,1798775909982673,0,'','',NULL);
INSERT INTO journal VALUES(15,'7908d46de30e',3,'started',1798775909981603,NULL,0,'','',NULL);
INSERT INTO journal VALUES(16,'7908d46de30e',3,'succeeded',1798775909981603,1798775909997593,0,'','',NULL);
INSERT INTO journal VALUES(17,'7908d46de30e',8,'started',1798775909985716,NULL,0,'','',NULL);
INSERT INTO journal VALUES(18,'7908d46de30e',17,'started',1798775909986185,NULL,0,'','',NULL);
INSERT INTO journal VALUES(19,'7908d46de30e',4,'started',1798775909998912,NULL,0,'','',NULL);
INSERT INTO journal VALUES(20,'7908d46de30e',4,'succeeded',1798775909998912,1798775910021264,0,'','',2);
INSERT INTO journal VALUES(21,'7908d46de30e',17,'succeeded',1798775909986185,1798775910034948,0,'','',NULL);
INSERT INTO journal VALUES(22,'7908d46de30e',8,'succeeded',1798775909985716,1798775910036033,0,'','',4);
INSERT INTO journal VALUES(23,'7908d46de30e',5,'started',1798775910104303,NULL,0,'','',NULL);
INSERT INTO journal VALUES(24,'7908d46de30e',9,'started',1798775910107128,NULL,0,'','',NULL);
INSERT INTO journal VALUES(25,'7908d46de30e',5,'succeeded',1798775910104303,1798775910179310,0,'','',NULL);
INSERT INTO journal VALUES(26,'7908d46de30e',9,'succeeded',1798775910107128,1798775910189500,0,'','',NULL);
INSERT INTO journal VALUES(27,'7908d46de30e',10,'started',1798775910193392,NULL,0,'','',NULL);
INSERT INTO journal VALUES(28,'7908d46de30e',10,'succeeded',1798775910193392,1798775910234757,0,'','',NULL);
INSERT INTO journal VALUES(29,'7908d46de30e',11,'started',1798775910245590,NULL,0,'','',NULL);
INSERT INTO journal VALUES(30,'7908d46de30e',11,'succeeded',1798775910245590,1798775910285116,0,'','',NULL);
INSERT INTO journal VALUES(31,'7908d46de30e',15,'started',1798775910286716,NULL,0,'','',NULL);
INSERT INTO journal VALUES(32,'7908d46de30e',15,'succeeded',1798775910286716,1798775910311458,0,'','',NULL);
INSERT INTO journal VALUES(33,'7908d46de30e',16,'started',1798775910316914,NULL,0,'','',NULL);
INSERT INTO journal VALUES(34,'7908d46de30e',16,'succeeded',1798775910316914,1798775910329315,0,'','',NULL);
INSERT INTO journal VALUES(35,'7908d46de30e',18,'started',1798775910330454,NULL,0,'','',NULL);
INSERT INTO journal VALUES(36,'7908d46de30e',18,'succeeded',1798775910330454,1798775910374705,0,'','',21);
INSERT INTO journal VALUES(37,'7908d46de30e',19,'started',1798775910390603,NULL,0,'','',NULL);
INSERT INTO journal VALUES(38,'7908d46de30e',19,'succeeded',1798775910390603,1798775910410843,0,'','',NULL);
INSERT INTO journal VALUES(39,'7908d46de30e',20,'started',1798775910413173,NULL,0,'','',NULL);
INSERT INTO journal VALUES(40,'7908d46de30e',20,'succeeded',1798775910413173,1798775910448207,0,'','',NULL);
INSERT INTO journal VALUES(41,'d3eb2ac0e480',11,'started',1798775911021520,NULL,0,'','',NULL);
INSERT INTO journal VALUES(42,'d3eb2ac0e480',10,'started',1798775911021597,NULL,0,'','',NULL);
INSERT INTO journal VALUES(43,'d3eb2ac0e480',9,'started',1798775911021593,NULL,0,'','',NULL);
INSERT INTO journal VALUES(44,'d3eb2ac0e480',7,'started',1798775911021588,NULL,0,'','',NULL);
INSERT INTO journal VALUES(45,'d3eb2ac0e480',6,'started',1798775911021581,NULL,0,'','',NULL);
INSERT INTO journal VALUES(46,'d3eb2ac0e480',5,'started',1798775911021571,NULL,0,'','',NULL);
INSERT INTO journal VALUES(47,'d3eb2ac0e480',4,'started',1798775911021565,NULL,0,'','',NULL);
INSERT INTO journal VALUES(48,'d3eb2ac0e480',3,'started',1798775911021561,NULL,0,'','',NULL);
INSERT INTO journal VALUES(49,'d3eb2ac0e480',2,'started',1798775911021558,NULL,0,'','',NULL);
INSERT INTO journal VALUES(50,'d3eb2ac0e480',1,'started',1798775911021553,NULL,0,'','',NULL);
INSERT INTO journal VALUES(51,'d3eb2ac0e480',11,'succeeded',1798775911021520,1798775911040348,0,'','',NULL);
INSERT INTO journal VALUES(52,'d3eb2ac0e480',10,'succeeded',1798775911021597,1798775911063423,0,'','',NULL);
INSERT INTO journal VALUES(53,'d3eb2ac0e480',2,'succeeded',1798775911021558,1798775911065182,0,'','',NULL);
INSERT INTO journal VALUES(54,'d3eb2ac0e480',1,'succeeded',1798775911021553,1798775911065363,0,'','',NULL);
INSERT INTO journal VALUES(55,'d3eb2ac0e480',6,'succeeded',1798775911021581,1798775911075473,0,'','',NULL);
INSERT INTO journal VALUES(56,'d3eb2ac0e480',5,'succeeded',1798775911021571,1798775911075481,0,'','',NULL);
INSERT INTO journal VALUES(57,'d3eb2ac0e480',9,'succeeded',1798775911021593,1798775911075484,0,'','',NULL);
INSERT INTO journal VALUES(58,'d3eb2ac0e480',3,'succeeded',1798775911021561,1798775911075516,0,'','',NULL);
INSERT INTO journal VALUES(59,'d3eb2ac0e480',4,'succeeded',1798775911021565,1798775911075519,0,'','',NULL);
INSERT INTO journal VALUES(60,'d3eb2ac0e480',7,'superseded',1798775911021588,1798775912057066,0,'the guest is still running after 1s (SHUTDOWN_POWEROFF) and may yet shut down; if it stays so, as after a restart of oned, use onevm poweroff --hard or onevm recover','',NULL);
INSERT INTO journal VALUES(61,'d3eb2ac0e480',8,'started',1798775912063105,NULL,0,'','',NULL);
INSERT INTO journal VALUES(62,'d3eb2ac0e480',8,'succeeded',1798775912063105,1798775912091211,0,'','',NULL);
INSERT INTO journal VALUES(63,'d76cd209e1a7',1,'started',1798775912666774,NULL,0,'','',NULL);
INSERT INTO journal VALUES(64,'d76cd209e1a7',4,'started',1798775912667072,NULL,0,'','',NULL);
INSERT INTO journal VALUES(65,'d76cd209e1a7',5,'started',1798775912667083,NULL,0,'','',NULL);
INSERT INTO journal VALUES(66,'d76cd209e1a7',1,'succeeded',1798775912666774,1798775912704859,0,'','',NULL);
INSERT INTO journal VALUES(67,'d76cd209e1a7',5,'succeeded',1798775912667083,1798775912723151,0,'','',NULL);
INSERT INTO journal VALUES(68,'d76cd209e1a7',4,'succeeded',1798775912667072,1798775912724259,0,'','',NULL);
INSERT INTO journal VALUES(69,'d76cd209e1a7',2,'started',1798775912707521,NULL,0,'','',NULL);
INSERT INTO journal VALUES(70,'d76cd209e1a7',6,'unneeded',NULL,1798775912744625,0,'','',NULL);
INSERT INTO journal VALUES(71,'d76cd209e1a7',7,'started',1798775912745535,NULL,0,'','',NULL);
INSERT INTO journal VALUES(72,'d76cd209e1a7',2,'succeeded',1798775912707521,1798775912759331,0,'','',NULL);
INSERT INTO journal VALUES(73,'d76cd209e1a7',3,'started',1798775912763624,NULL,0,'','',NULL);
INSERT INTO journal VALUES(74,'d76cd209e1a7',3,'succeeded',1798775912763624,1798775912784535,0,'','',NULL);
INSERT INTO journal VALUES(75,'d76cd209e1a7',7,'succeeded',1798775912745535,1798775912786742,0,'','',NULL);
INSERT INTO journal VALUES(76,'d76cd209e1a7',8,'started',1798775912788736,NULL,0,'','',NULL);
INSERT INTO journal VALUES(77,'d76cd209e1a7',8,'succeeded',1798775912788736,1798775912817818,0,'','',NULL);
INSERT INTO journal VALUES(78,'d76cd209e1a7',9,'started',1798775912827194,NULL,0,'','',NULL);
INSERT INTO journal VALUES(79,'d76cd209e1a7',9,'succeeded',1798775912827194,1798775912846086,0,'','',NULL);
INSERT INTO journal VALUES(80,'d76cd209e1a7',10,'started',1798775912847065,NULL,0,'','',NULL);
INSERT INTO journal VALUES(81,'d76cd209e1a7',10,'succeeded',1798775912847065,1798775912871459,0,'stored; the guest sees it when it starts','',NULL);
INSERT INTO journal VALUES(82,'d76cd209e1a7',11,'started',1798775912872454,NULL,0,'','',NULL);
INSERT INTO journal VALUES(83,'d76cd209e1a7',11,'succeeded',1798775912872454,1798775912927410,0,'','',NULL);
INSERT INTO journal VALUES(84,'d76cd209e1a7',12,'started',1798775912928617,NULL,0,'','',NULL);
INSERT INTO journal VALUES(85,'d76cd209e1a7',12,'succeeded',1798775912928617,1798775912959801,0,'','',NULL);
INSERT INTO journal VALUES(86,'6f499fb7646b',1,'started',1798775913374239,NULL,0,'','',NULL);
INSERT INTO journal VALUES(87,'6f499fb7646b',1,'succeeded',1798775913374239,1798775913382701,0,'','',NULL);
INSERT INTO journal VALUES(88,'6f499fb7646b',2,'started',1798775913383455,NULL,0,'','',NULL);
INSERT INTO journal VALUES(89,'6f499fb7646b',2,'succeeded',1798775913383455,1798775913410428,0,'','',NULL);
INSERT INTO journal VALUES(90,'6f499fb7646b',4,'started',1798775913415047,NULL,0,'','',NULL);
INSERT INTO journal VALUES(91,'6f499fb7646b',3,'started',1798775913415212,NULL,0,'','',NULL);
INSERT INTO journal VALUES(92,'6f499fb7646b',4,'succeeded',1798775913415047,1798775913432060,0,'','',NULL);
INSERT INTO journal VALUES(93,'6f499fb7646b',3,'succeeded',1798775913415212,1798775913454040,0,'','',NULL);
INSERT INTO journal VALUES(94,'1a8823bb9b85',5,'started',1798775914150335,NULL,0,'','',NULL);
INSERT INTO journal VALUES(95,'1a8823bb9b85',5,'succeeded',1798775914150335,1798775914164950,0,'','',NULL);
INSERT INTO journal VALUES(96,'1a8823bb9b85',2,'started',1798775914150006,NULL,0,'','',NULL);
INSERT INTO journal VALUES(97,'1a8823bb9b85',1,'started',1798775914150033,NULL,0,'','',NULL);
INSERT INTO journal VALUES(98,'1a8823bb9b85',3,'started',1798775914150038,NULL,0,'','',NULL);
INSERT INTO journal VALUES(99,'1a8823bb9b85',6,'started',1798775914170821,NULL,0,'','',NULL);
INSERT INTO journal VALUES(100,'1a8823bb9b85',2,'succeeded',1798775914150006,1798775914235353,0,'','',NULL);
INSERT INTO journal VALUES(101,'1a8823bb9b85',6,'succeeded',1798775914170821,1798775914235720,0,'','',NULL);
INSERT INTO journal VALUES(102,'1a8823bb9b85',1,'succeeded',1798775914150033,1798775914247669,0,'','',NULL);
INSERT INTO journal VALUES(103,'1a8823bb9b85',7,'started',1798775914244642,NULL,0,'','',NULL);
INSERT INTO journal VALUES(104,'1a8823bb9b85',7,'succeeded',1798775914244642,1798775914276992,0,'','',NULL);
INSERT INTO journal VALUES(105,'1a8823bb9b85',3,'succeeded',1798775914150038,1798775914285184,0,'','',NULL);
INSERT INTO journal VALUES(106,'1a8823bb9b85',4,'started',1798775914286376,NULL,0,'','',NULL);
INSERT INTO journal VALUES(107,'1a8823bb9b85',4,'succeeded',1798775914286376,1798775914335581,0,'','',NULL);
INSERT INTO journal VALUES(108,'930f58820f44',1,'started',1798775914454800,NULL,0,'','',NULL);
INSERT INTO journal VALUES(109,'930f58820f44',1,'succeeded',1798775914454800,1798775914481521,0,'','',NULL);
INSERT INTO journal VALUES(110,'05aba91bbe9e',1,'started',1798775914591108,NULL,0,'','',NULL);
INSERT INTO journal VALUES(111,'05aba91bbe9e',1,'succeeded',1798775914591108,1798775914596244,0,'','',NULL);
INSERT INTO journal VALUES(112,'76b5638a7896',1,'left-out',NULL,NULL,0,'tags.B: expected (none), found "theirs"','',NULL);
INSERT INTO journal VALUES(113,'76b5638a7896',2,'started',1798775914846260,NULL,0,'','',NULL);
INSERT INTO journal VALUES(114,'76b5638a7896',2,'succeeded',1798775914846260,1798775914862666,0,'','',NULL);
INSERT INTO journal VALUES(115,'903f76a0deea',1,'started',1798775915191353,NULL,0,'','',NULL);
INSERT INTO journal VALUES(116,'903f76a0deea',1,'failed',1798775915191353,1798775916197117,0,'the VM is still pending after 1s. The scheduler says: Cannot dispatch VM: No host meets SCHED_REQUIREMENTS','',NULL);
INSERT INTO journal VALUES(117,'903f76a0deea',2,'skipped',1798775916198340,1798775916200639,0,'the VM is in PENDING','',NULL);
INSERT INTO journal VALUES(118,'18edb0d1e801',1,'started',1798775916303155,NULL,0,'','',NULL);
INSERT INTO journal VALUES(119,'18edb0d1e801',1,'succeeded',1798775916303155,1798775918503561,0,'','',NULL);
INSERT INTO journal VALUES(120,'18edb0d1e801',2,'skipped',NULL,1798775918504737,0,'the run was cancelled','',NULL);
INSERT INTO journal VALUES(121,'18edb0d1e801',3,'started',1798775918508608,NULL,0,'','',NULL);
INSERT INTO journal VALUES(122,'18edb0d1e801',3,'succeeded',1798775918508608,1798775918534797,0,'','',NULL);
INSERT INTO journal VALUES(123,'2688334adbd0',1,'started',1798775918850730,NULL,0,'','',NULL);
INSERT INTO journal VALUES(124,'2688334adbd0',1,'unknown',1798775918850730,1798775929007456,0,'the reply was lost: cannot reach http://127.0.0.1:32949/RPC2: EOF. No effect can be seen; onetui resume looks again','',NULL);
INSERT INTO journal VALUES(125,'2688334adbd0',2,'skipped',NULL,1798775929013110,0,'an earlier step did not succeed','',NULL);
INSERT INTO journal VALUES(126,'fb2ca9f30b79',1,'started',1798775929088157,NULL,0,'','',NULL);
INSERT INTO journal VALUES(127,'fb2ca9f30b79',1,'succeeded',1798775929088157,1798775929106596,0,'','',NULL);
INSERT INTO journal VALUES(128,'fb2ca9f30b79',2,'started',1798775929107768,NULL,0,'','',NULL);
INSERT INTO journal VALUES(129,'fb2ca9f30b79',2,'succeeded',1798775929107768,1798775929117947,0,'','',NULL);
INSERT INTO journal VALUES(130,'fb2ca9f30b79',3,'started',1798775929118790,NULL,0,'','',NULL);
INSERT INTO journal VALUES(131,'fb2ca9f30b79',3,'failed',1798775929118790,1798775929503828,1,'accepted, but not carried out: state: expected running, found poweroff. The server says: Fri Jan  1 03:58:49 2027: DEPLOY: the hypervisor could not create the domain','',NULL);
INSERT INTO journal VALUES(132,'fb2ca9f30b79',3,'started',1798775929576948,NULL,0,'','',NULL);
INSERT INTO journal VALUES(133,'fb2ca9f30b79',3,'succeeded',1798775929576948,1798775929597392,0,'','',NULL);
INSERT INTO journal VALUES(134,'1a6a93c4f447',1,'started',1798775929672951,NULL,0,'','',NULL);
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
INSERT INTO claims VALUES('production',0,'run/1a6a93c4f447','1a6a93c4f447','oneadmin','root@vm',1798775929658838);
INSERT INTO claims VALUES('production',0,'vm/15','1a6a93c4f447','oneadmin','root@vm',1798775929658838);
CREATE TABLE secret_fields (
    cloud  TEXT NOT NULL,
    zone   INTEGER NOT NULL,
    object TEXT NOT NULL,
    field  TEXT NOT NULL,
    PRIMARY KEY (cloud, zone, object, field)
) STRICT, WITHOUT ROWID;
INSERT INTO secret_fields VALUES('production',0,'user/x-carol','password');
INSERT INTO secret_fields VALUES('production',0,'user/x-dave','password');
INSERT INTO secret_fields VALUES('production',0,'vm/7','context.PASSWORD');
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
INSERT INTO filings VALUES(1,'e40e07f9b336d0b0c63a75c6d580489c','production','sha256:fe45cdf5f3f4c14e465b1bcff6a2142fac36ec9ebcea7f330377f033098fbbbc','draft.json','Plan: 0 to add, 1 to change, 0 to delete. No VM is interrupted.',1,1,0,2,'x-ann',1798775931848665,'{"id":"e40e07f9b336d0b0c63a75c6d580489c","cloud":"production","zone":0,"created":"2027-01-01T03:58:51Z","changes":[{"object":{"zone":0,"kind":"vm","id":16,"name":"x-asked"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"DRAFT"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO filings VALUES(2,'9d868231ab9829d0ea9328c0e0b79637','production','sha256:02f0b6d3449fbc9c26c02a2dbca737a837c55913e7b0f0e2f0b6d63273feed42','waiting.json','Plan: 0 to add, 1 to change, 0 to delete. No VM is interrupted.',1,1,0,2,'x-ann',1798775932924535,'{"id":"9d868231ab9829d0ea9328c0e0b79637","cloud":"production","zone":0,"created":"2027-01-01T03:58:52Z","changes":[{"object":{"zone":0,"kind":"vm","id":16,"name":"x-asked"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"WAITING"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO filings VALUES(3,'fb0b6f64c38c5d8dfd439eb343cf8f4b','production','sha256:892d62fd1f87488fd6082277f07acd522aaf2eb714da8710ffa3e0d890bda473','approved.json','Plan: 0 to add, 1 to change, 0 to delete. No VM is interrupted.',1,1,0,2,'x-ann',1798775934015950,'{"id":"fb0b6f64c38c5d8dfd439eb343cf8f4b","cloud":"production","zone":0,"created":"2027-01-01T03:58:53Z","changes":[{"object":{"zone":0,"kind":"vm","id":16,"name":"x-asked"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"APPROVED"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO filings VALUES(4,'814e37e136592155ac3a1ef282dc7a96','production','sha256:9135d0ada97bc64fa1c8c23970ac5803d33d67ace8ee4009fe491817f71fc481','rejected.json','Plan: 0 to add, 1 to change, 0 to delete. No VM is interrupted.',1,1,0,2,'x-ann',1798775935123879,'{"id":"814e37e136592155ac3a1ef282dc7a96","cloud":"production","zone":0,"created":"2027-01-01T03:58:55Z","changes":[{"object":{"zone":0,"kind":"vm","id":16,"name":"x-asked"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"REJECTED"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
INSERT INTO filings VALUES(5,'929f5b5633213ce96650065510dbfc4a','production','sha256:776d05a21a1383363a625bad2945bc2d8c0a0dba9905a7a26c0fb1a7d4e82d77','withdrawn.json','Plan: 0 to add, 1 to change, 0 to delete. No VM is interrupted.',1,1,0,2,'x-ann',1798775936212222,'{"id":"929f5b5633213ce96650065510dbfc4a","cloud":"production","zone":0,"created":"2027-01-01T03:58:56Z","changes":[{"object":{"zone":0,"kind":"vm","id":16,"name":"x-asked"},"detail":"owner x-ann","steps":[{"id":1,"op":"update tags","sets":[{"field":{"section":"tags","key":"WITHDRAWN"},"before":null,"after":"1"}],"expects":[{"field":{"key":"lock"},"value":null}],"when":"on-success","await":"stored","timeout":"1m"}]}],"findings":[]}');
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
INSERT INTO reviews VALUES('814e37e136592155ac3a1ef282dc7a96','rejected','sha256:9135d0ada97bc64fa1c8c23970ac5803d33d67ace8ee4009fe491817f71fc481',0,'oneadmin','not this week',1798775937987074);
INSERT INTO reviews VALUES('814e37e136592155ac3a1ef282dc7a96','submitted','sha256:9135d0ada97bc64fa1c8c23970ac5803d33d67ace8ee4009fe491817f71fc481',2,'x-ann','for the exam',1798775937552765);
INSERT INTO reviews VALUES('929f5b5633213ce96650065510dbfc4a','rejected','sha256:776d05a21a1383363a625bad2945bc2d8c0a0dba9905a7a26c0fb1a7d4e82d77',2,'x-ann','no longer needed',1798775938175612);
INSERT INTO reviews VALUES('929f5b5633213ce96650065510dbfc4a','submitted','sha256:776d05a21a1383363a625bad2945bc2d8c0a0dba9905a7a26c0fb1a7d4e82d77',2,'x-ann','for the exam',1798775937645636);
INSERT INTO reviews VALUES('9d868231ab9829d0ea9328c0e0b79637','submitted','sha256:02f0b6d3449fbc9c26c02a2dbca737a837c55913e7b0f0e2f0b6d63273feed42',2,'x-ann','for the exam',1798775937336087);
INSERT INTO reviews VALUES('fb0b6f64c38c5d8dfd439eb343cf8f4b','approved','sha256:892d62fd1f87488fd6082277f07acd522aaf2eb714da8710ffa3e0d890bda473',0,'oneadmin','go ahead',1798775937812277);
INSERT INTO reviews VALUES('fb0b6f64c38c5d8dfd439eb343cf8f4b','submitted','sha256:892d62fd1f87488fd6082277f07acd522aaf2eb714da8710ffa3e0d890bda473',2,'x-ann','for the exam',1798775937454084);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
CREATE INDEX plans_by_undone_run ON plans (undoes);
CREATE INDEX journal_by_run ON journal (run_id);
COMMIT;
