-- A made-up site at schema revision 0001. Never edit this file: every later version must open it as it is.
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.chunks (
    version integer NOT NULL,
    start bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.events (
    "position" bigint NOT NULL,
    ordinal integer NOT NULL,
    user_key bigint NOT NULL,
    digest bigint NOT NULL,
    item_key bigint,
    user_id text NOT NULL,
    kind text NOT NULL,
    item_id text,
    tags text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.items (
    key bigint NOT NULL,
    id text NOT NULL,
    label bytea NOT NULL,
    "position" bigint,
    ordinal integer,
    author_key bigint,
    author text,
    title text NOT NULL,
    tags text NOT NULL,
    created_at double precision NOT NULL,
    url text,
    hidden boolean NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.jobs (
    id integer NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    force boolean NOT NULL,
    topics json,
    progress double precision NOT NULL,
    error text,
    model integer,
    scores json,
    activity bigint NOT NULL,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL
);
CREATE TABLE public.log (
    kind text NOT NULL,
    key bigint NOT NULL,
    "position" bigint NOT NULL,
    rule json,
    at double precision NOT NULL
);
CREATE TABLE public.models (
    version integer NOT NULL,
    "position" bigint NOT NULL,
    created_at double precision NOT NULL,
    format integer NOT NULL,
    size bigint NOT NULL,
    checksum bigint NOT NULL,
    layout text NOT NULL,
    scores json NOT NULL
);
CREATE TABLE public.site (
    name text NOT NULL,
    "position" bigint NOT NULL,
    activity bigint NOT NULL,
    model integer NOT NULL,
    staged integer,
    loading integer NOT NULL
);
CREATE TABLE public.users (
    key bigint NOT NULL,
    id text NOT NULL,
    label bytea NOT NULL
);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.chunks VALUES (1, 64, '\x010203');
INSERT INTO public.events VALUES (2, 0, 4648117705459601540, -8102179713435128881, 8544381185989142801, 'cy', 'like', 'rye', '', 1700000010.25);
INSERT INTO public.events VALUES (2, 1, 4648117705459601540, 4043201945378962213, -9062649518569725253, 'cy', 'tag', 'link', 'bikes
Maps', 1700000011);
INSERT INTO public.events VALUES (2, 2, 4648117705459601540, 5462742951028798336, NULL, 'cy', 'search', NULL, 'bread', 1700000012);
INSERT INTO public.items VALUES (8544381185989142801, 'rye', '\x727965', 1, 0, 2811677874490880021, 'ada', 'Rye sourdough', 'Baking
bread', 1700000000, 'https://example.com/rye', false, 'A wetter dough,
and the same starter.');
INSERT INTO public.items VALUES (5324512037560187001, '博客/1', '\xe58d9ae5aea22f31', 1, 1, -3736686723021937465, 'bo', '骑行', 'cycling
misc', 1700000001.5, NULL, false, '<p>周末的碎石路。</p>');
INSERT INTO public.items VALUES (-4915584226051401005, 'draft', '\x6472616674', 1, 2, 2811677874490880021, 'ada', 'Unfinished', 'secret', 1700000002, NULL, true, '');
INSERT INTO public.items VALUES (-9062649518569725253, 'link', '\x6c696e6b', NULL, NULL, NULL, NULL, '', '', 1700000011, NULL, false, '');
INSERT INTO public.items VALUES (268846891983073246, 'later', '\x6c61746572', 7, 0, 2811677874490880021, 'ada', 'Written after the model', 'baking', 1700000020, NULL, false, '');
INSERT INTO public.jobs VALUES (1, 'succeeded', 'request', false, NULL, 1, NULL, 1, '{}', 103, 1798778509.868863, 1798778509.898704);
INSERT INTO public.log VALUES ('merge', 3, 3, '{"tags": ["bikes"], "into": "cycling"}', 1798778509.8191535);
INSERT INTO public.log VALUES ('block', 4, 4, '{"tags": ["misc"], "blocked": true}', 1798778509.831467);
INSERT INTO public.log VALUES ('deletion', -8789381583207066820, 5, NULL, 1798778509.838494);
INSERT INTO public.log VALUES ('deletion', 2255215022169901005, 6, NULL, 1798778509.852781);
INSERT INTO public.models VALUES (1, 6, 1798778509.8905623, 0, 128, 718964096, '[(''weights'', ''|i1'', (3,), 64)]', '{}');
INSERT INTO public.site VALUES ('f786a8a741c86305', 7, 113, 1, NULL, 0);
INSERT INTO public.users VALUES (-3736686723021937465, 'bo', '\x626f');
INSERT INTO public.users VALUES (2811677874490880021, 'ada', '\x616461');
INSERT INTO public.users VALUES (4648117705459601540, 'cy', '\x6379');
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.chunks
    ADD CONSTRAINT chunks_pkey PRIMARY KEY (version, start);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY ("position", ordinal);
ALTER TABLE ONLY public.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (kind, key);
ALTER TABLE ONLY public.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.site
    ADD CONSTRAINT site_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (key);
CREATE UNIQUE INDEX ix_events_identity ON public.events USING btree (user_key, digest);
CREATE INDEX ix_events_item_key ON public.events USING btree (item_key);
CREATE INDEX ix_items_author_key ON public.items USING btree (author_key);
CREATE INDEX ix_items_label ON public.items USING btree (label);
CREATE INDEX ix_items_position ON public.items USING btree ("position", ordinal);
CREATE INDEX ix_log_position ON public.log USING btree ("position");
CREATE INDEX ix_users_label ON public.users USING btree (label);
