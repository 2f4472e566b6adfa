import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { saveProgress } from "../../src/routines/schedule/progress.js";
import { withProject } from "../../src/store/project.js";
import { createToken } from "../../src/store/tokens.js";
import { consoleApp } from "../../src/web/app.js";
import { verdict } from "../judges/support.js";
import { overlapping } from "../support/overlapping.js";
import { ASK, model, project } from "../support/project.js";
import { newToken, serve } from "./support.js";

/** In every input, answer, reason, error and data subject, and so in the names of these cases. */
const CONTENT = "zebra";
const SUBJECT = `${CONTENT}-7`;
const JSON_BODY = { "content-type": "application/json" };

const suite = (ending: string) => `import { defineSuite, judge } from "stillpass";
${ASK}
export default defineSuite({
  name: "desk",
  repeats: 1,
  agent: async (input) => { if (input.includes("three")) throw new Error(await ask(input)); return (await ask(input)) + "${ending}"; },
  checks: [judge({ name: "tone", model: "openai/gpt-4o", criteria: { polite: "It is polite" } })],
  cases: ["one", "two", "three", "four", "five", "six", "seven"].map((name) => ({ input: "${CONTENT} " + name, expect: { contains: name === "two" ? "${CONTENT}s" : "." } })),
});`;

const job = (id: string, subject?: string) => ({
  kind: "stillpass.job",
  version: 1,
  id,
  names: { agent: "desk", subject },
  labels: {},
  status: "failed",
  error: `${CONTENT} broke`,
  input: `${CONTENT} asks`,
  context: { user: CONTENT },
  startedAt: Date.now(),
  seconds: 1,
  trace: null,
});

async function teamProject() {
  const provider = await model(({ model }) => (model === "gpt-4o" ? verdict({ polite: true }) : `${CONTENT} says so`));
  const where = project(
    { "desk.eval.ts": suite("."), "stillpass.config.yaml": "routines: [{ name: nightly, budget: 1, dailyBudget: 5 }]" },
    provider.env,
  );
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: where.dir });
  for (const step of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "first"],
  ])
    git(...step);
  const { artifact } = await where.run();
  await where.cli("routine", "run", "nightly");
  where.write({ "desk.eval.ts": suite("!"), ".stillpass/runs/broken/run.json": `{"kind": ${CONTENT}` });
  const compared = await where.json([
    "compare",
    "start",
    "desk",
    "--variant",
    "draft",
    "--budget",
    "1",
    "--repeats",
    "1",
  ]);
  await where.cli("routine", "run", "nightly");
  const [finding] = (await where.json(["findings", "--kind", "regression"])).result;
  return { where, run: artifact.id, comparison: compared.result.id, finding: finding.id };
}

const HOLDERS = {
  outcomes: ["outcomes"],
  content: ["outcomes", "content"],
  traces: ["traces"],
  candidates: ["outcomes"],
  "candidates,content": ["outcomes", "content", "starting"],
  admin: ["outcomes", "content", "traces", "starting"],
};

const ATTEMPT = "/runs/:key/cases/:case{\\d+}/attempts/:repeat{\\d+}";
const ROUTES = {
  outcomes: [
    ...["/", "/trend", "/runs/:key", "/jobs", "/agents", "/agents/:agent", "/findings", "/findings/:id", "/metrics"],
    ...["/comparisons", "/comparisons/:id"],
  ],
  content: [
    ...["journal/:nth{\\d+}", "named/:hash", "compare", "calibration", "label", "cases/:case{\\d+}"].map(
      (page) => `/runs/:key/${page}`,
    ),
    ...[
      ATTEMPT,
      `${ATTEMPT}/save`,
      "/jobs/:id",
      "/jobs/:id/keep",
      "/causes",
      "/causes/:id",
      "/files/:sha256{[0-9a-f]{64}}",
      "/comparisons/:id/export",
      "/comparisons/:id/cases/:case{\\d+}",
    ],
    ...["/runs/:key/label", `${ATTEMPT}/save`, "/jobs/:id/keep", "/findings/:id/resolve"].map((path) => `POST ${path}`),
  ],
  starting: [
    "/comparisons/new",
    "/comparisons/starts/:key",
    "POST /comparisons",
    "POST /comparisons/:id/resume",
    "POST /comparisons/starts/:key/stop",
  ],
  traces: ["POST /v1/traces", "POST /v1/logs", "POST /v1/jobs"],
};

test("the table of routes is whole", () => {
  const { routes } = consoleApp({ viewer: { roles: [] }, catalog: {} });
  const own = routes.filter(({ method }) => method !== "ALL").map(({ method, path }) => `${method} ${path}`);
  const listed = Object.values(ROUTES)
    .flat()
    .filter((route) => !/v1|metrics/.test(route));
  expect(own.map((route) => route.replace("GET ", "")).sort()).toEqual(listed.sort());
});

overlapping("every route answers each role as it should, and content reaches only those who may read it", async () => {
  const { where, run, comparison, finding } = await teamProject();
  const tokens = {};
  const revoked = await withProject(where.dir, async (opened) => {
    for (const roles of Object.keys(HOLDERS))
      tokens[roles] = await createToken(opened, roles.replace(",", " and "), roles.split(","));
    const trouble = { code: "suite.duplicate-case", message: `Two cases are named "${CONTENT} one".` };
    await saveProgress(opened.db, "nightly", {
      ticks: {},
      failures: 1,
      last: { at: Date.now(), trouble, troubled: 1 },
    });
    return createToken(opened, "gone", ["admin"]);
  });
  const { send } = await serve(where);
  await send("/v1/jobs", {
    token: tokens.traces,
    headers: JSON_BODY,
    body: JSON.stringify([job("a".repeat(16)), job("b".repeat(16), SUBJECT)]),
  });
  const jobs = (await where.json(["jobs", "list"])).result;
  const [jobId, personal] = [null, SUBJECT].map((wanted) => jobs.find(({ subject }) => subject === wanted).id);
  expect((await send("/", { token: revoked })).status).toBe(200);
  await where.cli("token", "revoke", "gone");

  const idFor = (route: string) =>
    route.includes("/jobs") ? jobId : route.includes("/findings") ? finding : comparison;
  const ask = (route: string, token?: string, query = "") => {
    const path = route.replace("POST ", "").replace(":key", run).replace(":id", idFor(route)).replace(":agent", "desk");
    const form = route.includes("/v1/")
      ? { body: route.endsWith("jobs") ? "[]" : "{}", headers: JSON_BODY }
      : { body: "" };
    const address = path.replace(/:\w+\{\\d\+\}/g, "1").replace(/:sha256.*/, "0".repeat(64));
    return send(address + query, { token, ...(route.startsWith("POST") && form) });
  };
  const wrong = [];
  const withContent = new Set<string>();
  for (const [needs, routes] of Object.entries(ROUTES)) {
    for (const route of routes) {
      for (const token of [undefined, revoked, "stillpass_unknown"]) {
        const { status, text } = await ask(route, token);
        if (status !== 401 || !/Sign in|token is needed/.test(text))
          wrong.push(`${route} without a valid token: ${status}`);
      }
      for (const [roles, rights] of Object.entries(HOLDERS)) {
        const { status, text } = await ask(route, tokens[roles]);
        const answered = status !== 401 && status !== 403 && status < 500;
        if (rights.includes(needs) ? !answered : status !== 403) wrong.push(`${route} as ${roles}: ${status}`);
        if (text.includes(CONTENT)) withContent.add(roles);
      }
    }
  }
  expect(wrong).toEqual([]);
  expect([...withContent].sort()).toEqual(["admin", "candidates,content", "content"]);

  const accept = { body: "reason=fine&way=accept" };
  for (const [path, form] of [
    [`/jobs/${personal}/keep`, { body: "" }],
    [`/findings/${finding}/resolve`, accept],
  ]) {
    expect((await send(path, { token: tokens.content, ...form })).text).toContain("needs the role admin");
  }

  // A search must not tell of content either, by what it finds.
  for (const route of ["/runs/:key", "/jobs", "/"]) {
    const pageFor = async (word: string) =>
      (await ask(route, tokens.outcomes, `?q=${word}&deep=1&subject=${word}-7&thread=`)).text.replaceAll(word, "");
    expect(await pageFor(CONTENT)).toBe(await pageFor("okapi"));
  }
  expect((await send("/runs/broken", { token: tokens.outcomes })).text).not.toContain(CONTENT);
  expect(await send("/healthz")).toMatchObject({ status: 200, text: "ok" });
  expect((await send("/metrics", { token: tokens.outcomes })).text).toContain(
    '# TYPE stillpass_open_findings gauge\nstillpass_open_findings{kind="regression"} 1\n',
  );

  const stored = readFileSync(join(where.dir, ".stillpass/history.db"), "latin1");
  for (const token of Object.values(tokens)) expect(stored).not.toContain(token.slice(-20));
});

overlapping("an administrator's deeds need one, and the audit log names who", async () => {
  const where = project({});
  const [ada, bob] = [await newToken(where, "ada", "admin"), await newToken(where, "bob", "content")];
  const { send } = await serve(where);
  await send("/v1/jobs", { token: ada, headers: JSON_BODY, body: JSON.stringify([job("b".repeat(16), SUBJECT)]) });
  const erase = ["erase", SUBJECT];
  for (const STILLPASS_TOKEN of [undefined, bob]) {
    expect(await where.json(erase, { STILLPASS_TOKEN })).toMatchObject({ code: 2, error: { code: "token.forbidden" } });
  }
  expect((await where.json(erase, { STILLPASS_TOKEN: ada })).code).toBe(0);
  const { result } = await where.json(["audit", "--action", "erasure", "--since", "1h"]);
  expect(new Set(result.map(({ actor }) => actor))).toEqual(new Set(["ada"]));
  expect((await where.json(["audit", "--until", "2020-01-01"])).result).toEqual([]);
  expect((await where.json(["audit", "--since", "2020-02-31"])).error.code).toBe("usage.option-value");
  expect((await where.json(["token", "create", "Ada", "--role", "admin"])).code).toBe(4);
});

overlapping("without tokens it stays on this machine, and no web page can post to it", async () => {
  const where = project({});
  const refused = await where.json(["serve", "--host", "0.0.0.0", "--port", "0"]);
  expect(refused).toMatchObject({ code: 2, error: { code: "serve.no-tokens" } });

  const { send, consoleToken, child, ended } = await serve(where);
  const post = (headers = {}) => send("/v1/traces", { body: "{}", headers: { ...JSON_BODY, ...headers } });
  const answers = [await post(), await post({ origin: "http://example.test" }), await post({ host: "example.test" })];
  expect(answers.map(({ status }) => status)).toEqual([200, 403, 403]);
  expect([(await send("/")).status, (await send(`/?token=${consoleToken}`)).status]).toEqual([403, 200]);

  // The first token closes both doors at once, and revoking it opens neither.
  await newToken(where, "ada", "admin");
  await where.cli("token", "revoke", "ada");
  expect([(await post()).status, (await send(`/?token=${consoleToken}`)).status]).toEqual([401, 401]);
  child.kill("SIGTERM");
  expect((await ended).code).toBe(0);
});
