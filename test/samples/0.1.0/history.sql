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
INSERT INTO public.anchor_checks VALUES (1, '25497217ba', '["refunds",null,null]', 'support', 1798900284070, '{"id":"25497217ba","suite":"refunds","agent":"support","judge":"tone","at":1798900284070,"labelled":"519b1619f8ce3ae8","verdicts":12,"usd":0.0008999999999999999,"outcome":"reference","anchors":4,"agreement":{"now":1}}');
INSERT INTO public.anchor_checks VALUES (2, '7f0b4e0546', '["refunds",null,null]', 'support', 1798900293463, '{"id":"7f0b4e0546","suite":"refunds","agent":"support","judge":"tone","at":1798900293463,"labelled":"519b1619f8ce3ae8","verdicts":36,"usd":0.0026999999999999997,"anchors":4,"agreement":{"before":1,"now":1},"outcome":"unchanged","edited":false,"p":1,"passes":{"before":1,"now":1,"p":1}}');
INSERT INTO public.anchor_references VALUES ('["refunds",null,null]', 'tone', '[["9e52d425ab-1",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}],["9e52d425ab-2",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}],["9e52d425ab-4",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}],["9e52d425ab-3",{"passed":3,"judged":3,"definition":"dff927721e2403ea"}]]');
INSERT INTO public.audit VALUES (1, 1798900285433, 'root', 'routine.saved', 'nightly', '{"budget":1,"dailyBudget":5}');
INSERT INTO public.audit VALUES (2, 1798900293509, 'routine nightly', 'finding.opened', '9343a05232', '{"kind":"regression","agent":"support","routine":"nightly","suite":"refunds","cause":"version"}');
INSERT INTO public.audit VALUES (3, 1798900293509, 'routine nightly', 'finding.opened', 'e3b5f25932', '{"kind":"drift","agent":"support","routine":"nightly","suite":"refunds","cause":"version"}');
INSERT INTO public.audit VALUES (4, 1798900295670, 'root', 'job.kept', '35ff8da918aa912f', '{"suite":"refunds","label":"regression","redactions":0,"cassette":true}');
INSERT INTO public.audit VALUES (5, 1798900297882, 'root', 'job.kept', 'd6c0222572933b88', '{"suite":"refunds:private","label":"regression","redactions":0,"cassette":true}');
INSERT INTO public.audit VALUES (6, 1798900299086, 'root', 'jobs.scored', 'support', '{"judge":"tone","jobs":1,"subjects":false,"spentUsd":0.00007525}');
INSERT INTO public.audit VALUES (7, 1798900299396, 'root', 'erasure.begun', 'erasure-321ac967', '{"jobs":1}');
INSERT INTO public.audit VALUES (8, 1798900299452, 'root', 'erasure.finished', 'erasure-321ac967', '{"cases":0,"cassettes":0,"runs":0,"labels":0,"anchors":0}');
INSERT INTO public.audit VALUES (9, 1798900299620, 'root', 'hold.placed', 'hold-bd5b60e2', '{"scope":"subject"}');
INSERT INTO public.audit VALUES (10, 1798900299783, 'root', 'token.created', 'reader', '{"roles":["outcomes"]}');
INSERT INTO public.audit VALUES (11, 1798900299992, 'root (no valid token)', 'token.revoked', 'reader', '{}');
INSERT INTO public.audit VALUES (12, 1798900300218, 'root (no valid token)', 'evidence.written', 'f8b91b64579272daccbe260304c0553536b025f7bce51bc137c5dec01627b8bd', '{"comparisons.jsonl":1,"findings.jsonl":2,"runs.jsonl":3,"detectors.jsonl":4,"audit.jsonl":11}');
INSERT INTO public.audit VALUES (13, 1798900305141, 'root', 'history.moved', 'd6178597081e52ff', '{"audit":12,"jobs":2,"job_contents":2,"job_scores":1,"kept_cases":2,"holds":1,"erased_subjects":1,"removed_jobs":1,"saved_routines":1,"routine_progress":1,"routine_spend":5,"series":3,"watches":1,"findings":2,"canary_references":1,"canary_checks":2,"anchor_references":1,"anchor_checks":2,"notices":2,"deliveries":2,"tokens":1}');
INSERT INTO public.canary_checks VALUES (1, '49c3729e35', 'openai/gpt-5-mini', 1798900284961, 'reference', '{"id":"49c3729e35","canary":"openai/gpt-5-mini","model":"openai/gpt-5-mini","at":1798900284961,"answers":18,"usd":0.00024750000000000005,"outcome":"reference","reported":["gpt-5-mini"]}');
INSERT INTO public.canary_checks VALUES (2, 'a7e15cdc32', 'openai/gpt-5-mini', 1798900292237, 'unchanged', '{"id":"a7e15cdc32","canary":"openai/gpt-5-mini","model":"openai/gpt-5-mini","at":1798900292237,"answers":6,"usd":0.0000825,"outcome":"unchanged","reported":["gpt-5-mini"],"test":{"reference":"49c3729e35","reported":["gpt-5-mini"],"prompts":3,"p":1,"differing":[],"falseAlarmRate":0.0001}}');
INSERT INTO public.canary_references VALUES ('openai/gpt-5-mini', '{"answers":[[["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"]],[["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"]],[["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"],["2ada0e8b","3e45b661","990b79b3","25c2152a","0a74f099"]]],"reported":["gpt-5-mini"],"temperature":1,"check":"49c3729e35","at":1798900284961,"question":"602f35b4f999eed4"}');
INSERT INTO public.deliveries VALUES (1, 'team', 'pending', 1, 1798900298565, 'it answered HTTP 404');
INSERT INTO public.deliveries VALUES (2, 'team', 'pending', 0, 1798900293548, NULL);
INSERT INTO public.erased_subjects VALUES ('6789181f643a0d28', 'c62d348d58f25d65b83037f5e5c4c074', 1798900299393);
INSERT INTO public.findings VALUES (1, '9343a05232', 'regression', '20270102-143126-3db093 pass-rate', 'open', 'support', '{"id":"9343a05232","state":"open","openedAt":1798900293509,"seenAt":1798900293509,"agent":"support","suite":"refunds","routine":"nightly","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"b26985e","now":"b26985e with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null},"kind":"regression","cases":{"failing":["order 1","order 2","order 3","order 4"],"passing":[]},"facts":{"why":"pass-rate-fell"},"key":"20270102-143126-3db093 pass-rate","summary":"nightly/refunds of support regressed, confirmed by a second run: pass rate 100% → 0%; 4 cases that passed now fail","evidence":[{"type":"run","id":"20270102-143130-n54172"},{"type":"run","id":"20270102-143131-ew8bd4"},{"type":"anchors","id":"7f0b4e0546"}]}');
INSERT INTO public.findings VALUES (2, 'e3b5f25932', 'drift', '["drift","support","version"]', 'open', 'support', '{"id":"e3b5f25932","state":"open","openedAt":1798900293509,"seenAt":1798900293509,"agent":"support","suite":"refunds","routine":"nightly","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"b26985e","now":"b26985e with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null},"summary":"support: the version changed (b26985e → b26985e with edits 11c1d85); pass rate 100% → 0%; no change of model was seen; the judge \"tone\" is unchanged (agrees with 100% → 100% of 4 anchors); consistency 100% → 100%","evidence":[{"type":"run","id":"20270102-143130-n54172"},{"type":"run","id":"20270102-143131-ew8bd4"},{"type":"anchors","id":"7f0b4e0546"},{"type":"finding","id":"9343a05232"}],"follows":["20270102-143126-3db093 pass-rate"],"kind":"drift","key":"[\"drift\",\"support\",\"version\"]","sticky":false}');
INSERT INTO public.holds VALUES ('hold-bd5b60e2', 'subject', 'user-1', 'Claim', 'root', 1798900299620);
INSERT INTO public.job_contents VALUES ('35ff8da918aa912f', 'My mug came broken', '{"input":"My mug came broken","output":"Your refund for order 7 is on its way.","context":{},"trace":{"steps":[{"kind":"model","id":"s1","parent":null,"turn":1,"startMs":46.09,"endMs":79.96,"inputHash":"886fb04b4dd8ed11","provider":"127.0.0.1:34315","model":"gpt-5-mini","requestedModel":"gpt-5-mini","inputTokens":5,"cachedTokens":0,"outputTokens":10,"usd":0.00002125,"messages":[{"role":"user","text":"My mug came broken"}],"text":"Your refund for order 7 is on its way.","finish":"stop"}]}}');
INSERT INTO public.job_contents VALUES ('d6c0222572933b88', 'My plate came broken', '{"input":"My plate came broken","output":"Your refund for order 7 is on its way.","context":{},"trace":{"steps":[{"kind":"model","id":"s1","parent":null,"turn":1,"startMs":55.99,"endMs":95.49,"inputHash":"b13866e4f80dfba2","provider":"127.0.0.1:34315","model":"gpt-5-mini","requestedModel":"gpt-5-mini","inputTokens":5,"cachedTokens":0,"outputTokens":10,"usd":0.00002125,"messages":[{"role":"user","text":"My plate came broken"}],"text":"Your refund for order 7 is on its way.","finish":"stop"}]}}');
INSERT INTO public.job_scores VALUES ('35ff8da918aa912f', 'tone', 'dff927721e2403ea', 1, 'polite: It holds.', 7.525e-05, 1798900299053);
INSERT INTO public.jobs VALUES ('35ff8da918aa912f', 'support', '1', 'acme', NULL, NULL, NULL, 'completed', 'record', 0, 1798900293687, 0.083, 2.125e-05, 5, 0, 10, 1, 0);
INSERT INTO public.jobs VALUES ('d6c0222572933b88', 'support', '1', 'acme', NULL, 'user-1', NULL, 'completed', 'record', 0, 1798900295836, 0.111, 2.125e-05, 5, 0, 10, 1, 0);
INSERT INTO public.kept_cases VALUES ('2c7ca215d2529111', 'refunds', 'mug', 'evals/refunds.eval.yaml', '["35ff8da918aa912f"]', 1798900295670);
INSERT INTO public.kept_cases VALUES ('dda5306996f716b9', 'refunds:private', 'plate', 'evals/refunds.eval.yaml', '["d6c0222572933b88"]', 1798900297882);
INSERT INTO public.notices VALUES (1, 'msg_9a36ef5de4f04c6d908d72c7db161992', '{"type":"eval.regression","at":1798900293509,"summary":"nightly/refunds of support regressed, confirmed by a second run: pass rate 100% → 0%; 4 cases that passed now fail","agent":"support","routine":"nightly","finding":"9343a05232","facts":{"why":"pass-rate-fell","kind":"regression","agent":"support","routine":"nightly","suite":"refunds","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"b26985e","now":"b26985e with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null}}}', 1);
INSERT INTO public.notices VALUES (2, 'msg_f255e29c571b4d84a724c5e88445eeb9', '{"type":"quality.drift","at":1798900293509,"summary":"support: the version changed (b26985e → b26985e with edits 11c1d85); pass rate 100% → 0%; no change of model was seen; the judge \"tone\" is unchanged (agrees with 100% → 100% of 4 anchors); consistency 100% → 100%","agent":"support","routine":"nightly","finding":"e3b5f25932","facts":{"kind":"drift","agent":"support","routine":"nightly","suite":"refunds","cause":"version","readings":{"passRate":{"before":1,"now":0},"models":{"before":["gpt-5-mini"],"now":["gpt-5-mini"]},"canaries":[],"judges":[{"judge":"tone","anchors":4,"before":1,"now":1,"moved":false}],"version":{"before":"b26985e","now":"b26985e with edits 11c1d85","changed":true},"consistency":{"before":1,"now":1,"fell":false},"reviewRate":null}}}', 1);
INSERT INTO public.removed_jobs VALUES ('ef12a3ecd09f3612', 1, 0);
INSERT INTO public.routine_progress VALUES ('nightly', '{"ticks":{"every 1d":1798986685708},"failures":0,"last":{"at":1798900293539,"troubled":0}}');
INSERT INTO public.routine_spend VALUES ('e55f9e29-41d3-4a9c-81e6-972037f86112', 20820, 'canary openai/gpt-5-mini', '87e5e0ae-2b4d-4074-8416-0ff4d1d62edb', 0.00024750000000000005, 1.3750000000000002e-05);
INSERT INTO public.routine_spend VALUES ('3195ab62-9f24-4a01-b34b-87de11283e58', 20820, 'nightly', '002cb47c-c324-4a2c-9dd1-9939af53a0c1 first', 0.002019000000000001, 4.206250000000002e-05);
INSERT INTO public.routine_spend VALUES ('f89a70c1-82ea-4978-8b83-49d3b5806ec4', 20820, 'nightly', 'f0f9088e-abe8-4bc9-bcd3-dfff8e416daf first', 0.000406, 2.5375e-05);
INSERT INTO public.routine_spend VALUES ('8a870b5b-34f8-4b7a-bb23-b7a1b712abf7', 20820, 'nightly', 'f0f9088e-abe8-4bc9-bcd3-dfff8e416daf second', 0.0031059999999999994, 5.9730769230769216e-05);
INSERT INTO public.routine_spend VALUES ('58b67400-3d5b-4477-a57f-2c1ee6a61fd8', 20820, 'canary openai/gpt-5-mini', '40b45b73-4ac7-4a15-90e4-ad8ae946b04d', 8.25e-05, 1.375e-05);
INSERT INTO public.saved_routines VALUES ('nightly', '{"name":"nightly","suites":["refunds"],"schedule":[{"every":"1d"}],"budget":1,"dailyBudget":5}');
INSERT INTO public.series VALUES (1, '20270102-143126-3db093', 'nightly', 'refunds', 'support', 1798900286121, '{"id":"20270102-143126-3db093","routine":"nightly","suite":"refunds","agent":"support","trigger":"manual","purpose":"baseline","stage":"002cb47c-c324-4a2c-9dd1-9939af53a0c1 first","status":"complete","startedAt":1798900286121,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"b26985ef406cfc8f2cd9192f66b87e360b39f4ad","dirty":false}},"models":["gpt-5-mini"],"cases":4,"attempts":12,"passRate":{"estimate":1,"low":0.7574252178645235,"high":1},"consistency":1,"usd":0.00009325,"seconds":0.15030591666666662,"spentUsd":0.002019000000000001,"symptoms":[],"endedAt":1798900287397}', '[{"name":"order 1","passed":3,"scored":3,"usd":0.00009325,"seconds":0.1890873333333333},{"name":"order 2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.14549633333333334},{"name":"order 3","passed":3,"scored":3,"usd":0.00009325,"seconds":0.135418},{"name":"order 4","passed":3,"scored":3,"usd":0.00009325,"seconds":0.131222}]');
INSERT INTO public.series VALUES (3, '20270102-143130-n54172', 'nightly', 'refunds', 'support', 1798900290833, '{"id":"20270102-143130-n54172","routine":"nightly","suite":"refunds","agent":"support","trigger":"manual","purpose":"check","stage":"f0f9088e-abe8-4bc9-bcd3-dfff8e416daf first","status":"complete","startedAt":1798900290833,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"b26985ef406cfc8f2cd9192f66b87e360b39f4ad","dirty":true},"edits":"6d6647bcfacd769b"},"models":["gpt-5-mini"],"cases":4,"attempts":8,"passRate":{"estimate":0,"low":0,"high":0.32450393726155213},"consistency":null,"usd":0.00005075000000000001,"seconds":0.063085,"spentUsd":0.000406,"baseline":"20270102-143126-3db093","verdict":"regressed","symptoms":["pass-rate"],"endedAt":1798900291514,"change":{"estimate":-1,"low":-1,"high":-0.2567515734066067}}', '[{"name":"order 1","passed":0,"scored":2,"usd":0.00005075,"seconds":0.1238995},{"name":"order 2","passed":0,"scored":2,"usd":0.00005075,"seconds":0.044047},{"name":"order 3","passed":0,"scored":2,"usd":0.00005075,"seconds":0.041972499999999996},{"name":"order 4","passed":0,"scored":2,"usd":0.00005075,"seconds":0.042421}]');
INSERT INTO public.series VALUES (5, '20270102-143131-ew8bd4', 'nightly', 'refunds', 'support', 1798900291536, '{"id":"20270102-143131-ew8bd4","routine":"nightly","suite":"refunds","agent":"support","trigger":"manual","purpose":"confirmation","stage":"f0f9088e-abe8-4bc9-bcd3-dfff8e416daf second","status":"complete","startedAt":1798900291536,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"b26985ef406cfc8f2cd9192f66b87e360b39f4ad","dirty":true},"edits":"6d6647bcfacd769b"},"models":["gpt-5-mini"],"cases":4,"attempts":8,"passRate":{"estimate":0,"low":0,"high":0.32450393726155213},"consistency":1,"usd":0.00005075000000000001,"seconds":0.043648625,"spentUsd":0.000406,"baseline":"20270102-143126-3db093","verdict":"regressed","symptoms":["pass-rate"],"endedAt":1798900293509,"change":{"estimate":-1,"low":-1,"high":-0.2567515734066067}}', '[{"name":"order 1","passed":0,"scored":2,"usd":0.00005075,"seconds":0.0396245},{"name":"order 2","passed":0,"scored":2,"usd":0.00005075,"seconds":0.029693499999999998},{"name":"order 3","passed":0,"scored":2,"usd":0.00005075,"seconds":0.0623755},{"name":"order 4","passed":0,"scored":2,"usd":0.00005075,"seconds":0.042900999999999995}]');
INSERT INTO public.stillpass_migration VALUES ('0001-audit', '2027-01-02T14:31:45.013Z');
INSERT INTO public.stillpass_migration VALUES ('0002-jobs', '2027-01-02T14:31:45.027Z');
INSERT INTO public.stillpass_migration VALUES ('0003-governance', '2027-01-02T14:31:45.032Z');
INSERT INTO public.stillpass_migration VALUES ('0004-routines', '2027-01-02T14:31:45.047Z');
INSERT INTO public.stillpass_migration VALUES ('0005-detectors', '2027-01-02T14:31:45.057Z');
INSERT INTO public.stillpass_migration VALUES ('0006-outbox', '2027-01-02T14:31:45.068Z');
INSERT INTO public.stillpass_migration VALUES ('0007-tokens', '2027-01-02T14:31:45.076Z');
INSERT INTO public.stillpass_migration VALUES ('0008-fleet', '2027-01-02T14:31:45.085Z');
INSERT INTO public.stillpass_migration VALUES ('0009-fleet-spend', '2027-01-02T14:31:45.088Z');
INSERT INTO public.stillpass_migration VALUES ('0010-series-indexes', '2027-01-02T14:31:45.089Z');
INSERT INTO public.stillpass_migration_lock VALUES ('migration_lock', 0);
INSERT INTO public.tokens VALUES ('reader', 'ba7f9bc208b1c842b63b5a1d9970ea40492512d649804353e529f1f0c7135551', 'outcomes', 1798900299783, NULL, 1798900299992);
INSERT INTO public.watches VALUES ('nightly', 'refunds', '{"baseline":{"id":"20270102-143126-3db093","startedAt":1798900286121,"version":{"configHash":"fc3a5875878ff06b","git":{"commit":"b26985ef406cfc8f2cd9192f66b87e360b39f4ad","dirty":false}},"models":["gpt-5-mini"],"cases":[{"name":"order 1","inputHash":"d1376b177d09affb","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.1890873333333333,"nights":3,"setup":"30f79da373104e43","recent":"0"},{"name":"order 2","inputHash":"c34a3a0b30b7404f","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.14549633333333334,"nights":3,"setup":"30f79da373104e43","recent":"0"},{"name":"order 3","inputHash":"7a948eb9099617ae","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.135418,"nights":3,"setup":"30f79da373104e43","recent":"0"},{"name":"order 4","inputHash":"c16c258bdd775261","gradingHash":"900d401cec474df2","passed":3,"scored":3,"usd":0.00009325,"seconds":0.131222,"nights":3,"setup":"30f79da373104e43","recent":"0"}]},"rose":false,"circumstances":"30f79da373104e43,b26985ef406cfc8f2cd9192f66b87e360b39f4ad6d6647bcfacd769b","passedAt":{},"regressed":true}');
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
