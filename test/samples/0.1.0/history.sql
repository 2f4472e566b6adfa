SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.audit_refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ begin raise exception 'the audit log is append-only'; end $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.anchor_checks (
    seq bigint NOT NULL,
    id text NOT NULL,
    scope text NOT NULL,
    agent text NOT NULL,
    at bigint NOT NULL,
    facts text NOT NULL
);
CREATE SEQUENCE public.anchor_checks_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.anchor_checks_seq_seq OWNED BY public.anchor_checks.seq;
CREATE TABLE public.anchor_references (
    scope text NOT NULL,
    judge text NOT NULL,
    reference text NOT NULL
);
CREATE TABLE public.audit (
    seq bigint NOT NULL,
    at bigint NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text NOT NULL,
    detail text NOT NULL
);
CREATE SEQUENCE public.audit_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.audit_seq_seq OWNED BY public.audit.seq;
CREATE TABLE public.canary_checks (
    seq bigint NOT NULL,
    id text NOT NULL,
    canary text NOT NULL,
    at bigint NOT NULL,
    outcome text NOT NULL,
    facts text NOT NULL
);
CREATE SEQUENCE public.canary_checks_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.canary_checks_seq_seq OWNED BY public.canary_checks.seq;
CREATE TABLE public.canary_references (
    canary text NOT NULL,
    reference text NOT NULL
);
CREATE TABLE public.deliveries (
    notice bigint NOT NULL,
    destination text NOT NULL,
    state text NOT NULL,
    tries integer NOT NULL,
    at bigint NOT NULL,
    error text
);
CREATE TABLE public.detector_turns (
    name text NOT NULL,
    schedule text NOT NULL,
    due_at bigint NOT NULL
);
CREATE TABLE public.erased_subjects (
    digest text NOT NULL,
    salt text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.findings (
    seq bigint NOT NULL,
    id text NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    state text NOT NULL,
    agent text NOT NULL,
    finding text NOT NULL
);
CREATE SEQUENCE public.findings_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.findings_seq_seq OWNED BY public.findings.seq;
CREATE TABLE public.fleet_runs (
    id text NOT NULL,
    state text NOT NULL,
    seen_at bigint NOT NULL,
    journal text NOT NULL,
    plan text NOT NULL,
    placed_at bigint NOT NULL
);
CREATE TABLE public.fleet_spend (
    journal text NOT NULL,
    shift text NOT NULL,
    usd double precision NOT NULL
);
CREATE TABLE public.fleet_trees (
    run text NOT NULL,
    lane integer NOT NULL,
    tarball bytea NOT NULL
);
CREATE TABLE public.fleet_workers (
    id text NOT NULL,
    state text NOT NULL,
    seen_at bigint NOT NULL
);
CREATE TABLE public.holds (
    id text NOT NULL,
    scope text NOT NULL,
    value text NOT NULL,
    reason text NOT NULL,
    actor text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.job_contents (
    job text NOT NULL,
    preview text NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.job_scores (
    job text NOT NULL,
    judge text NOT NULL,
    hash text NOT NULL,
    passed integer NOT NULL,
    reason text NOT NULL,
    usd double precision,
    at bigint NOT NULL
);
CREATE TABLE public.job_skills (
    job text NOT NULL,
    skill text NOT NULL,
    agent text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.jobs (
    id text NOT NULL,
    agent text NOT NULL,
    version text,
    tenant text,
    thread text,
    subject text,
    labels text,
    status text NOT NULL,
    source text NOT NULL,
    flow integer NOT NULL,
    started_at bigint NOT NULL,
    seconds double precision,
    usd double precision,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    model_calls integer,
    tool_calls integer
);
CREATE TABLE public.kept_cases (
    id text NOT NULL,
    suite text NOT NULL,
    name text NOT NULL,
    file text NOT NULL,
    jobs text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.listed_skills (
    agent text NOT NULL,
    skill text NOT NULL,
    hash text NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE public.model_changes (
    agent text NOT NULL,
    check_id text NOT NULL,
    finding text NOT NULL
);
CREATE TABLE public.notices (
    seq bigint NOT NULL,
    id text NOT NULL,
    notice text NOT NULL,
    routed integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.notices_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notices_seq_seq OWNED BY public.notices.seq;
CREATE TABLE public.other_subjects (
    job text NOT NULL,
    subject text NOT NULL
);
CREATE TABLE public.removals (
    id text NOT NULL,
    action text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.removed_jobs (
    job text NOT NULL,
    erased integer NOT NULL,
    had_case integer NOT NULL
);
CREATE TABLE public.routine_progress (
    routine text NOT NULL,
    progress text NOT NULL
);
CREATE TABLE public.routine_spend (
    purse text NOT NULL,
    day integer NOT NULL,
    routine text NOT NULL,
    stage text NOT NULL,
    usd double precision NOT NULL,
    call_usd double precision NOT NULL
);
CREATE TABLE public.saved_routines (
    name text NOT NULL,
    spec text NOT NULL
);
CREATE TABLE public.series (
    seq bigint NOT NULL,
    id text NOT NULL,
    routine text NOT NULL,
    suite text NOT NULL,
    agent text NOT NULL,
    started_at bigint NOT NULL,
    run text NOT NULL,
    cases text NOT NULL
);
CREATE SEQUENCE public.series_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.series_seq_seq OWNED BY public.series.seq;
CREATE TABLE public.sign_ins (
    hash text NOT NULL,
    token text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.stillpass_migration (
    name character varying(255) NOT NULL,
    "timestamp" character varying(255) NOT NULL
);
CREATE TABLE public.stillpass_migration_lock (
    id character varying(255) NOT NULL,
    is_locked integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.stopped_agents (
    agent text NOT NULL,
    at bigint NOT NULL,
    actor text NOT NULL,
    reason text
);
CREATE TABLE public.tokens (
    name text NOT NULL,
    hash text NOT NULL,
    roles text NOT NULL,
    created_at bigint NOT NULL,
    used_at bigint,
    revoked_at bigint
);
CREATE TABLE public.waiting_spans (
    job text NOT NULL,
    subject text,
    received_at bigint NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.watches (
    routine text NOT NULL,
    suite text NOT NULL,
    watch text NOT NULL
);
ALTER TABLE ONLY public.anchor_checks ALTER COLUMN seq SET DEFAULT nextval('public.anchor_checks_seq_seq'::regclass);
ALTER TABLE ONLY public.audit ALTER COLUMN seq SET DEFAULT nextval('public.audit_seq_seq'::regclass);
ALTER TABLE ONLY public.canary_checks ALTER COLUMN seq SET DEFAULT nextval('public.canary_checks_seq_seq'::regclass);
ALTER TABLE ONLY public.findings ALTER COLUMN seq SET DEFAULT nextval('public.findings_seq_seq'::regclass);
ALTER TABLE ONLY public.notices ALTER COLUMN seq SET DEFAULT nextval('public.notices_seq_seq'::regclass);
ALTER TABLE ONLY public.series ALTER COLUMN seq SET DEFAULT nextval('public.series_seq_seq'::regclass);
INSERT INTO public.anchor_checks VALUES (1, '4a063e6da5', '["refunds",null,null]', 'support', 1798900163490, '{"id":"4a063e6da5","suite":"refunds","agent":"support","judge":"tone","at":1798900163490,"labelled":"f32b90a5694afdbf","verdicts":12,"usd":0.0008999999999999999,"outcome":"reference","anchors":4,"agreement":{"now":1}}');
INSERT INTO public.anchor_checks VALUES (2, '4261df05c7', '["refunds",null,null]', 'support', 1798900169952, '{"id":"4261df05c7","suite":"refunds","agent":"support","judge":"tone","at":1798900169952,"labelled":"f32b90a5694afdbf","verdicts":36,"usd":0.0026999999999999997,"anchors":4,"agreement":{"before":1,"now":1},"outcome":"unchanged","edited":false,"p":1,"passes":{"before":1,"now":1,"p":1}}');
INSERT INTO public.anchor_references VALUES ('["refunds",null,null]', 'tone', '[["9a05d91b0c-1",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}],["9a05d91b0c-2",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}],["9a05d91b0c-3",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}],["9a05d91b0c-4",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}]]');
INSERT INTO public.audit VALUES (1, 1798900164909, 'root', 'routine.saved', 'nightly', '{"budget":1,"dailyBudget":5}');
INSERT INTO public.audit VALUES (2, 1798900169966, 'routine nightly', 'finding.opened', '74fd7b1263', '{"kind":"regression","agent":"support","routine":"nightly","suite":"refunds","cause":"version"}');
INSERT INTO public.audit VALUES (3, 1798900169966, 'routine nightly', 'finding.opened', 'bbad82863b', '{"kind":"drift","agent":"support","routine":"nightly","suite":"refunds","cause":"version"}');
INSERT INTO public.audit VALUES (4, 1798900171100, 'root', 'job.kept', 'd7e31741f5582c49', '{"suite":"refunds","label":"regression","redactions":0,"cassette":true}');
INSERT INTO public.audit VALUES (5, 1798900172127, 'root', 'job.kept', 'fd5a950a34212f78', '{"suite":"refunds:private","label":"regression","redactions":0,"cassette":true}');
INSERT INTO public.audit VALUES (6, 1798900173132, 'root', 'jobs.scored', 'support', '{"judge":"tone","jobs":1,"subjects":false,"spentUsd":0.00007525}');
INSERT INTO public.audit VALUES (7, 1798900173401, 'root', 'erasure.begun', 'erasure-0753e36a', '{"jobs":1}');
INSERT INTO public.audit VALUES (8, 1798900173459, 'root', 'erasure.finished', 'erasure-0753e36a', '{"cases":0,"cassettes":0,"runs":0,"labels":0,"anchors":0}');
INSERT INTO public.audit VALUES (9, 1798900173697, 'root', 'hold.placed', 'hold-dbbdebee', '{"scope":"subject"}');
INSERT INTO public.audit VALUES (10, 1798900173856, 'root', 'token.created', 'reader', '{"roles":["outcomes"]}');
INSERT INTO public.audit VALUES (11, 1798900174033, 'root (no valid token)', 'token.revoked', 'reader', '{}');
INSERT INTO public.audit VALUES (12, 1798900174221, 'root (no valid token)', 'evidence.written', 'da5d6554274593fa86bb864e3801737cff6d0aeec464877ad17e8537142141f0', '{"comparisons.jsonl":1,"findings.jsonl":2,"runs.jsonl":3,"detectors.jsonl":4,"audit.jsonl":11}');
INSERT INTO public.audit VALUES (13, 1798900177927, 'root', 'history.moved', '79ea7dbb5883827d', '{"audit":12,"jobs":2,"job_contents":2,"job_scores":1,"kept_cases":2,"holds":1,"erased_subjects":1,"removed_jobs":1,"saved_routines":1,"routine_progress":1,"routine_spend":5,"series":3,"watches":1,"findings":2,"canary_references":1,"canary_checks":2,"anchor_references":1,"anchor_checks":2,"notices":2,"deliveries":2,"tokens":1}');
INSERT INTO public.canary_checks VALUES (1, '87238743e6', 'openai/gpt-5-mini', 1798900164341, 'reference', '{"id":"87238743e6","canary":"openai/gpt-5-mini","model":"openai/gpt-5-mini","at":1798900164341,"answers":18,"usd":0.00024750000000000005,"outcome":"reference","reported":["gpt-5-mini"]}');
INSERT INTO public.canary_checks VALUES (2, '94bfda532a', 'openai/gpt-5-mini', 1798900169437, 'unchanged', '{"id":"94bfda532a","canary":"openai/gpt-5-mini","model":"openai/gpt-5-mini","at":1798900169437,"answers":6,"usd":0.0000825,"outcome":"unchanged","reported":["gpt-5-mini"],"test":{"reference":"87238743e6","reported":["gpt-5-mini"],"prompts":3,"p":1,"differing":[],"falseAlarmRate":0.0001}}');
INSERT INTO public.canary_references VALUES ('openai/gpt-5-mini', '{"answers":[[["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"]],[["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"]],[["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"]]],"reported":["gpt-5-mini"],"temperature":1,"check":"87238743e6","at":1798900164341,"question":"602f35b4f999eed4"}');
INSERT INTO public.deliveries VALUES (1, 'team', 'pending', 1, 1798900175001, 'it answered HTTP 404');
INSERT INTO public.deliveries VALUES (2, 'team', 'pending', 0, 1798900169988, NULL);
INSERT INTO public.erased_subjects VALUES ('27c5c64e599e271c', '9e0fbe2bf05fbad5735865c78b5348bf', 1798900173398);
INSERT INTO public.findings VALUES (1, '74fd7b1263', 'regression', '20270102-142925-6x874d pass-rate', 'open', 'support', '{"id":"74fd7b1263","state":"open","openedAt":1798900169966,"seenAt":1798900169966,"agent":"support","suite":"refunds","routine":"nightly","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"80c2f2c","now":"80c2f2c with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null},"kind":"regression","cases":{"failing":["order 1","order 2","order 3","order 4"],"passing":[]},"facts":{"why":"pass-rate-fell"},"key":"20270102-142925-6x874d pass-rate","summary":"nightly/refunds of support regressed, confirmed by a second run: pass rate 100% → 0%; 4 cases that passed now fail","evidence":[{"type":"run","id":"20270102-142928-h8fddd"},{"type":"run","id":"20270102-142929-1710c9"},{"type":"anchors","id":"4261df05c7"}]}');
INSERT INTO public.findings VALUES (2, 'bbad82863b', 'drift', '["drift","support","version"]', 'open', 'support', '{"id":"bbad82863b","state":"open","openedAt":1798900169966,"seenAt":1798900169966,"agent":"support","suite":"refunds","routine":"nightly","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"80c2f2c","now":"80c2f2c with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null},"summary":"support: the version changed (80c2f2c → 80c2f2c with edits 11c1d85); pass rate 100% → 0%; no change of model was seen; the judge \"tone\" is unchanged (agrees with 100% → 100% of 4 anchors); consistency 100% → 100%","evidence":[{"type":"run","id":"20270102-142928-h8fddd"},{"type":"run","id":"20270102-142929-1710c9"},{"type":"anchors","id":"4261df05c7"},{"type":"finding","id":"74fd7b1263"}],"follows":["20270102-142925-6x874d pass-rate"],"kind":"drift","key":"[\"drift\",\"support\",\"version\"]","sticky":false}');
INSERT INTO public.holds VALUES ('hold-dbbdebee', 'subject', 'user-1', 'Claim', 'root', 1798900173697);
INSERT INTO public.job_contents VALUES ('d7e31741f5582c49', 'My mug came broken', '{"input":"My mug came broken","output":"Your refund for order 7 is on its way.","context":{},"trace":{"steps":[{"kind":"model","id":"s1","parent":null,"turn":1,"startMs":46.78,"endMs":77.06,"inputHash":"886fb04b4dd8ed11","provider":"127.0.0.1:46011","model":"gpt-5-mini","requestedModel":"gpt-5-mini","inputTokens":5,"cachedTokens":0,"outputTokens":10,"usd":0.00002125,"messages":[{"role":"user","text":"My mug came broken"}],"text":"Your refund for order 7 is on its way.","finish":"stop"}]}}');
INSERT INTO public.job_contents VALUES ('fd5a950a34212f78', 'My plate came broken', '{"input":"My plate came broken","output":"Your refund for order 7 is on its way.","context":{},"trace":{"steps":[{"kind":"model","id":"s1","parent":null,"turn":1,"startMs":32.38,"endMs":53.19,"inputHash":"b13866e4f80dfba2","provider":"127.0.0.1:46011","model":"gpt-5-mini","requestedModel":"gpt-5-mini","inputTokens":5,"cachedTokens":0,"outputTokens":10,"usd":0.00002125,"messages":[{"role":"user","text":"My plate came broken"}],"text":"Your refund for order 7 is on its way.","finish":"stop"}]}}');
INSERT INTO public.job_scores VALUES ('d7e31741f5582c49', 'tone', 'dff927721e2403ea', 1, 'polite: It holds.', 7.525e-05, 1798900173108);
INSERT INTO public.jobs VALUES ('d7e31741f5582c49', 'support', '1', 'acme', NULL, NULL, NULL, 'completed', 'record', 0, 1798900170074, 0.082, 2.125e-05, 5, 0, 10, 1, 0);
INSERT INTO public.jobs VALUES ('fd5a950a34212f78', 'support', '1', 'acme', NULL, 'user-1', NULL, 'completed', 'record', 0, 1798900171186, 0.057, 2.125e-05, 5, 0, 10, 1, 0);
INSERT INTO public.kept_cases VALUES ('208ac040ab3cc862', 'refunds', 'mug', 'evals/refunds.eval.yaml', '["d7e31741f5582c49"]', 1798900171100);
INSERT INTO public.kept_cases VALUES ('589ea6d49e39460f', 'refunds:private', 'plate', 'evals/refunds.eval.yaml', '["fd5a950a34212f78"]', 1798900172127);
INSERT INTO public.notices VALUES (1, 'msg_2cb387fd138a4c72a9e4012d026efd00', '{"type":"eval.regression","at":1798900169966,"summary":"nightly/refunds of support regressed, confirmed by a second run: pass rate 100% → 0%; 4 cases that passed now fail","agent":"support","routine":"nightly","finding":"74fd7b1263","facts":{"why":"pass-rate-fell","kind":"regression","agent":"support","routine":"nightly","suite":"refunds","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"80c2f2c","now":"80c2f2c with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null}}}', 1);
INSERT INTO public.notices VALUES (2, 'msg_552cc7f3c4be4a5c888debedec89f6cc', '{"type":"quality.drift","at":1798900169966,"summary":"support: the version changed (80c2f2c → 80c2f2c with edits 11c1d85); pass rate 100% → 0%; no change of model was seen; the judge \"tone\" is unchanged (agrees with 100% → 100% of 4 anchors); consistency 100% → 100%","agent":"support","routine":"nightly","finding":"bbad82863b","facts":{"kind":"drift","agent":"support","routine":"nightly","suite":"refunds","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"80c2f2c","now":"80c2f2c with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null}}}', 1);
INSERT INTO public.removed_jobs VALUES ('ec2cfc1252d8ddb5', 1, 0);
INSERT INTO public.routine_progress VALUES ('nightly', '{"ticks":{"every 1d":1798986565083},"failures":0,"last":{"at":1798900169982,"troubled":0}}');
INSERT INTO public.routine_spend VALUES ('d6f7812a-5ca6-4214-bd61-3f153fdc09d8', 20820, 'canary openai/gpt-5-mini', 'a3f7bb93-85c5-4510-a74c-da4eabfc5cc5', 0.00024750000000000005, 1.3750000000000002e-05);
INSERT INTO public.routine_spend VALUES ('16188d28-ce44-44cb-9196-d24858acbc97', 20820, 'nightly', 'd6d995f1-c512-4546-aeb2-6ddb7ecb1260 first', 0.0020190000000000004, 4.2062500000000006e-05);
INSERT INTO public.routine_spend VALUES ('227fbe14-d27e-4623-947f-6b665c451f70', 20820, 'nightly', '64da825c-37ab-4894-b8e2-b5708db30237 first', 0.000406, 2.5375e-05);
INSERT INTO public.routine_spend VALUES ('0a06d03f-1da9-4a97-8459-4176dc8461c6', 20820, 'nightly', '64da825c-37ab-4894-b8e2-b5708db30237 second', 0.0031059999999999994, 5.9730769230769216e-05);
INSERT INTO public.routine_spend VALUES ('e53b3156-f070-480a-a211-fee32576c5ca', 20820, 'canary openai/gpt-5-mini', '75e79a74-5244-45c8-8441-292331d464c9', 8.25e-05, 1.375e-05);
INSERT INTO public.saved_routines VALUES ('nightly', '{"name":"nightly","suites":["refunds"],"schedule":[{"every":"1d"}],"budget":1,"dailyBudget":5}');
INSERT INTO public.series VALUES (1, '20270102-142925-6x874d', 'nightly', 'refunds', 'support', 1798900165249, '{"id":"20270102-142925-6x874d","routine":"nightly","suite":"refunds","agent":"support","trigger":"manual","purpose":"baseline","stage":"d6d995f1-c512-4546-aeb2-6ddb7ecb1260 first","status":"complete","startedAt":1798900165249,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"80c2f2c5e3f6e378f69dc1750313b1dcd0c0695f","dirty":false}},"models":["gpt-5-mini"],"cases":4,"attempts":12,"passRate":{"estimate":1,"low":0.7574252178645235,"high":1},"consistency":1,"usd":0.00009325,"seconds":0.13600658333333335,"spentUsd":0.0020190000000000004,"symptoms":[],"endedAt":1798900166167}', '[{"name":"order 1","passed":3,"scored":3,"usd":0.00009325,"seconds":0.1481043333333333},{"name":"order 2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.12078833333333333},{"name":"order 3","passed":3,"scored":3,"usd":0.00009325,"seconds":0.13039366666666666},{"name":"order 4","passed":3,"scored":3,"usd":0.00009325,"seconds":0.14474}]');
INSERT INTO public.series VALUES (3, '20270102-142928-h8fddd', 'nightly', 'refunds', 'support', 1798900168620, '{"id":"20270102-142928-h8fddd","routine":"nightly","suite":"refunds","agent":"support","trigger":"manual","purpose":"check","stage":"64da825c-37ab-4894-b8e2-b5708db30237 first","status":"complete","startedAt":1798900168620,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"80c2f2c5e3f6e378f69dc1750313b1dcd0c0695f","dirty":true},"edits":"6d6647bcfacd769b"},"models":["gpt-5-mini"],"cases":4,"attempts":8,"passRate":{"estimate":0,"low":0,"high":0.32450393726155213},"consistency":null,"usd":0.00005075000000000001,"seconds":0.054403875000000004,"spentUsd":0.000406,"baseline":"20270102-142925-6x874d","verdict":"regressed","symptoms":["pass-rate"],"endedAt":1798900169035,"change":{"estimate":-1,"low":-1,"high":-0.2567515734066067}}', '[{"name":"order 1","passed":0,"scored":2,"usd":0.00005075,"seconds":0.0783795},{"name":"order 2","passed":0,"scored":2,"usd":0.00005075,"seconds":0.0546815},{"name":"order 3","passed":0,"scored":2,"usd":0.00005075,"seconds":0.047554},{"name":"order 4","passed":0,"scored":2,"usd":0.00005075,"seconds":0.0370005}]');
INSERT INTO public.series VALUES (5, '20270102-142929-1710c9', 'nightly', 'refunds', 'support', 1798900169043, '{"id":"20270102-142929-1710c9","routine":"nightly","suite":"refunds","agent":"support","trigger":"manual","purpose":"confirmation","stage":"64da825c-37ab-4894-b8e2-b5708db30237 second","status":"complete","startedAt":1798900169043,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"80c2f2c5e3f6e378f69dc1750313b1dcd0c0695f","dirty":true},"edits":"6d6647bcfacd769b"},"models":["gpt-5-mini"],"cases":4,"attempts":8,"passRate":{"estimate":0,"low":0,"high":0.32450393726155213},"consistency":1,"usd":0.00005075000000000001,"seconds":0.041136875,"spentUsd":0.000406,"baseline":"20270102-142925-6x874d","verdict":"regressed","symptoms":["pass-rate"],"endedAt":1798900169966,"change":{"estimate":-1,"low":-1,"high":-0.2567515734066067}}', '[{"name":"order 1","passed":0,"scored":2,"usd":0.00005075,"seconds":0.032549499999999995},{"name":"order 2","passed":0,"scored":2,"usd":0.00005075,"seconds":0.0435225},{"name":"order 3","passed":0,"scored":2,"usd":0.00005075,"seconds":0.046016},{"name":"order 4","passed":0,"scored":2,"usd":0.00005075,"seconds":0.0424595}]');
INSERT INTO public.stillpass_migration VALUES ('0001-audit', '2027-01-02T14:29:37.815Z');
INSERT INTO public.stillpass_migration VALUES ('0002-jobs', '2027-01-02T14:29:37.829Z');
INSERT INTO public.stillpass_migration VALUES ('0003-governance', '2027-01-02T14:29:37.837Z');
INSERT INTO public.stillpass_migration VALUES ('0004-routines', '2027-01-02T14:29:37.850Z');
INSERT INTO public.stillpass_migration VALUES ('0005-detectors', '2027-01-02T14:29:37.861Z');
INSERT INTO public.stillpass_migration VALUES ('0006-outbox', '2027-01-02T14:29:37.865Z');
INSERT INTO public.stillpass_migration VALUES ('0007-tokens', '2027-01-02T14:29:37.869Z');
INSERT INTO public.stillpass_migration VALUES ('0008-fleet', '2027-01-02T14:29:37.874Z');
INSERT INTO public.stillpass_migration VALUES ('0009-fleet-spend', '2027-01-02T14:29:37.876Z');
INSERT INTO public.stillpass_migration VALUES ('0010-series-indexes', '2027-01-02T14:29:37.877Z');
INSERT INTO public.stillpass_migration_lock VALUES ('migration_lock', 0);
INSERT INTO public.tokens VALUES ('reader', '8dee8b8e7aa2380f74b5bfe35e31bd88aa74f3759c361b82f35019f292e5fd7f', 'outcomes', 1798900173856, NULL, 1798900174033);
INSERT INTO public.watches VALUES ('nightly', 'refunds', '{"baseline":{"id":"20270102-142925-6x874d","startedAt":1798900165249,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"80c2f2c5e3f6e378f69dc1750313b1dcd0c0695f","dirty":false}},"models":["gpt-5-mini"],"cases":[{"name":"order 1","inputHash":"d1376b177d09affb","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.1481043333333333,"nights":3,"setup":"30f79da373104e43","recent":"0"},{"name":"order 2","inputHash":"c34a3a0b30b7404f","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.12078833333333333,"nights":3,"setup":"30f79da373104e43","recent":"0"},{"name":"order 3","inputHash":"7a948eb9099617ae","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.13039366666666666,"nights":3,"setup":"30f79da373104e43","recent":"0"},{"name":"order 4","inputHash":"c16c258bdd775261","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.14474,"nights":3,"setup":"30f79da373104e43","recent":"0"}]},"rose":false,"circumstances":"30f79da373104e43,80c2f2c5e3f6e378f69dc1750313b1dcd0c0695f6d6647bcfacd769b","passedAt":{},"regressed":true}');
SELECT pg_catalog.setval('public.anchor_checks_seq_seq', 2, true);
SELECT pg_catalog.setval('public.audit_seq_seq', 13, true);
SELECT pg_catalog.setval('public.canary_checks_seq_seq', 2, true);
SELECT pg_catalog.setval('public.findings_seq_seq', 2, true);
SELECT pg_catalog.setval('public.notices_seq_seq', 2, true);
SELECT pg_catalog.setval('public.series_seq_seq', 5, true);
ALTER TABLE ONLY public.anchor_checks
    ADD CONSTRAINT anchor_checks_id_key UNIQUE (id);
ALTER TABLE ONLY public.anchor_checks
    ADD CONSTRAINT anchor_checks_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.anchor_references
    ADD CONSTRAINT anchor_references_key PRIMARY KEY (scope, judge);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.canary_checks
    ADD CONSTRAINT canary_checks_id_key UNIQUE (id);
ALTER TABLE ONLY public.canary_checks
    ADD CONSTRAINT canary_checks_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.canary_references
    ADD CONSTRAINT canary_references_pkey PRIMARY KEY (canary);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_key PRIMARY KEY (notice, destination);
ALTER TABLE ONLY public.detector_turns
    ADD CONSTRAINT detector_turns_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.erased_subjects
    ADD CONSTRAINT erased_subjects_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_id_key UNIQUE (id);
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.fleet_runs
    ADD CONSTRAINT fleet_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.fleet_spend
    ADD CONSTRAINT fleet_spend_key PRIMARY KEY (journal, shift);
ALTER TABLE ONLY public.fleet_trees
    ADD CONSTRAINT fleet_trees_key PRIMARY KEY (run, lane);
ALTER TABLE ONLY public.fleet_workers
    ADD CONSTRAINT fleet_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.holds
    ADD CONSTRAINT holds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.job_contents
    ADD CONSTRAINT job_contents_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.job_scores
    ADD CONSTRAINT job_scores_key PRIMARY KEY (job, judge, hash);
ALTER TABLE ONLY public.job_skills
    ADD CONSTRAINT job_skills_key PRIMARY KEY (job, skill);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.kept_cases
    ADD CONSTRAINT kept_cases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.listed_skills
    ADD CONSTRAINT listed_skills_key PRIMARY KEY (agent, skill);
ALTER TABLE ONLY public.model_changes
    ADD CONSTRAINT model_changes_key PRIMARY KEY (agent, check_id);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.other_subjects
    ADD CONSTRAINT other_subjects_key PRIMARY KEY (job, subject);
ALTER TABLE ONLY public.removals
    ADD CONSTRAINT removals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.removed_jobs
    ADD CONSTRAINT removed_jobs_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.routine_progress
    ADD CONSTRAINT routine_progress_pkey PRIMARY KEY (routine);
ALTER TABLE ONLY public.routine_spend
    ADD CONSTRAINT routine_spend_key PRIMARY KEY (purse, day);
ALTER TABLE ONLY public.saved_routines
    ADD CONSTRAINT saved_routines_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.series
    ADD CONSTRAINT series_id_key UNIQUE (id);
ALTER TABLE ONLY public.series
    ADD CONSTRAINT series_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.stillpass_migration_lock
    ADD CONSTRAINT stillpass_migration_lock_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stillpass_migration
    ADD CONSTRAINT stillpass_migration_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.stopped_agents
    ADD CONSTRAINT stopped_agents_pkey PRIMARY KEY (agent);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.waiting_spans
    ADD CONSTRAINT waiting_spans_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.watches
    ADD CONSTRAINT watches_key PRIMARY KEY (routine, suite);
CREATE INDEX anchor_checks_by_scope ON public.anchor_checks USING btree (scope, at);
CREATE INDEX audit_by_time ON public.audit USING btree (at);
CREATE INDEX canary_checks_by_canary ON public.canary_checks USING btree (canary, seq);
CREATE INDEX deliveries_by_state ON public.deliveries USING btree (state, at);
CREATE UNIQUE INDEX findings_open_once ON public.findings USING btree (key) WHERE (state = 'open'::text);
CREATE INDEX job_skills_by_agent ON public.job_skills USING btree (agent, skill, at);
CREATE INDEX jobs_by_agent ON public.jobs USING btree (agent, started_at, id);
CREATE INDEX jobs_by_subject ON public.jobs USING btree (subject) WHERE (subject IS NOT NULL);
CREATE INDEX jobs_by_thread ON public.jobs USING btree (thread) WHERE (thread IS NOT NULL);
CREATE INDEX jobs_by_time ON public.jobs USING btree (started_at, id);
CREATE INDEX notices_by_routed ON public.notices USING btree (routed);
CREATE INDEX other_subjects_by_name ON public.other_subjects USING btree (subject);
CREATE INDEX routine_spend_by_day ON public.routine_spend USING btree (routine, day);
CREATE INDEX routine_spend_by_stage ON public.routine_spend USING btree (stage);
CREATE INDEX series_by_agent ON public.series USING btree (agent, seq);
CREATE INDEX series_by_routine ON public.series USING btree (routine, seq);
CREATE INDEX series_by_suite ON public.series USING btree (routine, suite, seq);
CREATE INDEX series_watched ON public.series USING btree (agent, routine, suite, seq);
CREATE INDEX waiting_spans_by_time ON public.waiting_spans USING btree (received_at);
CREATE TRIGGER audit_no_change BEFORE DELETE OR UPDATE OR TRUNCATE ON public.audit FOR EACH STATEMENT EXECUTE FUNCTION public.audit_refuse();
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_notice_fkey FOREIGN KEY (notice) REFERENCES public.notices(seq);
ALTER TABLE ONLY public.fleet_trees
    ADD CONSTRAINT fleet_trees_run_fkey FOREIGN KEY (run) REFERENCES public.fleet_runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_contents
    ADD CONSTRAINT job_contents_job_fkey FOREIGN KEY (job) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_scores
    ADD CONSTRAINT job_scores_job_fkey FOREIGN KEY (job) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_skills
    ADD CONSTRAINT job_skills_job_fkey FOREIGN KEY (job) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.model_changes
    ADD CONSTRAINT model_changes_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.canary_checks(id);
ALTER TABLE ONLY public.sign_ins
    ADD CONSTRAINT sign_ins_token_fkey FOREIGN KEY (token) REFERENCES public.tokens(name);
