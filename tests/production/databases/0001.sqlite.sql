-- A made-up site at schema revision 0001. Never edit this file: every later version must open it as it is.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE chunks (
	version INTEGER NOT NULL,
	start BIGINT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (version, start)
);
INSERT INTO "chunks" VALUES(1,64,X'010203');
CREATE TABLE events (
	position BIGINT NOT NULL,
	ordinal INTEGER NOT NULL,
	user_key BIGINT NOT NULL,
	digest BIGINT NOT NULL,
	item_key BIGINT,
	user_id TEXT NOT NULL,
	kind TEXT NOT NULL,
	item_id TEXT,
	tags TEXT NOT NULL,
	at DOUBLE NOT NULL,
	PRIMARY KEY (position, ordinal)
)
 WITHOUT ROWID

;
INSERT INTO "events" VALUES(2,0,4648117705459601540,-8102179713435128881,8544381185989142801,'cy','like','rye','',1700000010.25);
INSERT INTO "events" VALUES(2,1,4648117705459601540,4043201945378962213,-9062649518569725253,'cy','tag','link','bikes
Maps',1700000011.0);
INSERT INTO "events" VALUES(2,2,4648117705459601540,5462742951028798336,NULL,'cy','search',NULL,'bread',1700000012.0);
CREATE TABLE items (
	"key" INTEGER NOT NULL,
	id TEXT NOT NULL,
	label BLOB NOT NULL,
	position BIGINT,
	ordinal INTEGER,
	author_key BIGINT,
	author TEXT,
	title TEXT NOT NULL,
	tags TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	url TEXT,
	hidden BOOLEAN NOT NULL,
	body TEXT NOT NULL,
	PRIMARY KEY ("key")
);
INSERT INTO "items" VALUES(-9062649518569725253,'link',X'6C696E6B',NULL,NULL,NULL,NULL,'','',1700000011.0,NULL,0,'');
INSERT INTO "items" VALUES(-4915584226051401005,'draft',X'6472616674',1,2,2811677874490880021,'ada','Unfinished','secret',1700000002.0,NULL,1,'');
INSERT INTO "items" VALUES(268846891983073246,'later',X'6C61746572',7,0,2811677874490880021,'ada','Written after the model','baking',1700000020.0,NULL,0,'');
INSERT INTO "items" VALUES(5324512037560187001,'博客/1',X'E58D9AE5AEA22F31',1,1,-3736686723021937465,'bo','骑行','cycling
misc',1700000001.5,NULL,0,'<p>周末的碎石路。</p>');
INSERT INTO "items" VALUES(8544381185989142801,'rye',X'727965',1,0,2811677874490880021,'ada','Rye sourdough','Baking
bread',1700000000.0,'https://example.com/rye',0,'A wetter dough,
and the same starter.');
CREATE TABLE jobs (
	id INTEGER NOT NULL,
	state TEXT NOT NULL,
	reason TEXT NOT NULL,
	force BOOLEAN NOT NULL,
	topics JSON,
	progress DOUBLE NOT NULL,
	error TEXT,
	model INTEGER,
	scores JSON,
	activity BIGINT NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES(1,'succeeded','request',0,NULL,1.0,NULL,1,'{}',103,1.79877850852428174013e+09,1.79877850854938197136e+09);
CREATE TABLE log (
	kind TEXT NOT NULL,
	"key" BIGINT NOT NULL,
	position BIGINT NOT NULL,
	rule JSON,
	at DOUBLE NOT NULL,
	PRIMARY KEY (kind, "key")
);
INSERT INTO "log" VALUES('merge',3,3,'{"tags": ["bikes"], "into": "cycling"}',1.79877850849099278447e+09);
INSERT INTO "log" VALUES('block',4,4,'{"tags": ["misc"], "blocked": true}',1.79877850849314236637e+09);
INSERT INTO "log" VALUES('deletion',-8789381583207066820,5,NULL,1.79877850849615073206e+09);
INSERT INTO "log" VALUES('deletion',2255215022169901005,6,NULL,1.79877850850876665114e+09);
CREATE TABLE models (
	version INTEGER NOT NULL,
	position BIGINT NOT NULL,
	created_at DOUBLE NOT NULL,
	format INTEGER NOT NULL,
	size BIGINT NOT NULL,
	checksum BIGINT NOT NULL,
	layout TEXT NOT NULL,
	scores JSON NOT NULL,
	PRIMARY KEY (version)
);
INSERT INTO "models" VALUES(1,6,1.79877850853792619701e+09,0,128,718964096,'[(''weights'', ''|i1'', (3,), 64)]','{}');
CREATE TABLE site (
	name TEXT NOT NULL,
	position BIGINT NOT NULL,
	activity BIGINT NOT NULL,
	model INTEGER NOT NULL,
	staged INTEGER,
	loading INTEGER NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "site" VALUES('ac33ad34941124af',7,113,1,NULL,0);
CREATE TABLE users (
	"key" INTEGER NOT NULL,
	id TEXT NOT NULL,
	label BLOB NOT NULL,
	PRIMARY KEY ("key")
);
INSERT INTO "users" VALUES(-3736686723021937465,'bo',X'626F');
INSERT INTO "users" VALUES(2811677874490880021,'ada',X'616461');
INSERT INTO "users" VALUES(4648117705459601540,'cy',X'6379');
CREATE INDEX ix_users_label ON users (label);
CREATE INDEX ix_items_label ON items (label);
CREATE INDEX ix_items_author_key ON items (author_key);
CREATE INDEX ix_items_position ON items (position, ordinal);
CREATE INDEX ix_events_item_key ON events (item_key);
CREATE UNIQUE INDEX ix_events_identity ON events (user_key, digest);
CREATE INDEX ix_log_position ON log (position);
COMMIT;
