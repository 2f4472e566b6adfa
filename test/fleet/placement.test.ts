import { execFile } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { deferred } from "../../src/base/deferred.js";
import { parseLabels } from "../../src/suite/options/fleet.js";
import { cases, echo, yamlSuite } from "../compare/repository.js";
import { aJob } from "../jobs/support.js";
import { AGENT, codes, SUITE, script, store } from "../keep/support.js";
import { newToken, serve } from "../operation/support.js";
import { overlapping } from "../support/overlapping.js";
import { lacksPostgres } from "../support/postgres.js";
import { ASK, model, project } from "../support/project.js";
import { config, leftovers, MODULE, outlastLease, outputs, query, saying, team, until } from "./support.js";

test("labels are names with one value each", () => {
  expect(parseLabels(" pool = dev, os.name=linux-6")).toEqual({ pool: "dev", "os.name": "linux-6" });
  for (const bad of ["", "dev", "pool=", "a=1,", "a=1,a=2", "a=b=c"]) expect(parseLabels(bad), bad).toBeUndefined();
});

overlapping("what cannot run on a fleet is refused by name", async () => {
  const where = project({ "agent.js": "export default () => 'good';", "a.eval.yaml": yamlSuite(MODULE) });
  const refusal = async (...args: string[]) => (await where.json(args)).error?.code;
  expect(
    await Promise.all([["pool=dev"], ["dev"], ["any", "--replay"]].map((nodes) => refusal("run", "--nodes", ...nodes))),
  ).toEqual(["fleet.not-configured", "usage.option-value", "usage.conflicting-options"]);
  where.write({ "stillpass.config.yaml": "fleet: true" });
  expect(await refusal("worker")).toBe("fleet.not-configured");
  expect(await refusal("run", "--nodes", "local")).toBeUndefined();
});

describe.skipIf(lacksPostgres)("on a fleet", { timeout: 180_000 }, () => {
  overlapping("a run waits, and says why, until a worker has its labels and its version", async () => {
    const files = {
      "agent.js": saying("old"),
      "a.eval.yaml": yamlSuite("shop"),
      "stillpass.config.js": `import shop from "./agent.js"; export default { ...${config()}, agents: { shop } };`,
    };
    const where = await team(files, (await echo()).env);
    const [, dev] = await Promise.all(["pool=night", "pool=dev"].map((labels) => where.worker(["--labels", labels])));
    const head = where.commit({ "agent.js": saying("good") });
    const running = where.start(["run", "--nodes", "pool=dev", "--json"]);
    const says = (words: string) => until(() => expect(running.printed.stderr).toContain(words));
    await says(`, not ${head.slice(0, 7)}`);

    // Without git, as in an image, the suite's own code tells.
    rmSync(join(dev.dir, ".git"), { recursive: true });
    await says("has other agent or suite code");
    dev.write({ "agent.js": saying("good") });
    const { code, stdout } = await running.ended;
    expect([code, outputs(JSON.parse(stdout).result.runs[0])]).toEqual([0, ["good w2"]]);
    expect((await where.cli("workers")).stdout).toMatch(/pool=night +[0-9a-f]{7} +0 of 8/);
  });

  overlapping("a draft goes only to a worker that is open to candidates, has it alone, and is removed", async () => {
    const gate = deferred();
    const provider = await model(async ({ lastUser }) =>
      lastUser.startsWith("good") ? gate.promise.then(() => lastUser) : lastUser,
    );
    const files = {
      "agent.js": saying("bad"),
      "a.eval.yaml": yamlSuite(MODULE),
      "b.eval.js": "export default { agent: () => process.env.WORKER, cases: [{ input: 1 }] };",
    };
    const where = await team(files, provider.env);
    await where.worker();
    // A released agent with another model is no candidate.
    expect((await where.once("a", "--variant", "model=gpt-4o")).answers).toEqual(["bad w1", "bad w1"]);

    const open = await where.worker(["--candidates", "--labels", "pool=dev"]);
    const released = ["agent.js", "a.eval.yaml"].map((name) => [name, where.read(name)]);
    where.write({
      "agent.js": saying("good"),
      "a.eval.yaml": yamlSuite(MODULE, { cases: cases(4), readOnly: ["prompt"] }),
      ".env": "TOKEN=never-sent",
    });
    const comparing = where.once("a", "--variant", "draft");
    await until(() => expect(provider.requests.map(({ lastUser }) => lastUser)).toContain("good w2"));
    const trees = await query(where.url, "select tarball from fleet_trees order by lane");
    const sent = trees.map(({ tarball }) => gunzipSync(tarball).toString());
    expect([sent[1].includes('"good "'), sent.join().includes("never-sent")]).toEqual([true, false]);

    where.write(Object.fromEntries(released));
    const other = where.start(["run", "b", "--nodes", "pool=dev", "--json"]);
    await until(() => expect(other.printed.stderr).toContain("is busy with other runs"));
    gate.resolve();
    const { answers, passed, result } = await comparing;
    expect([answers, passed, outputs(JSON.parse((await other.ended).stdout).result.runs[0])]).toEqual([
      ["bad w2", "good w2"],
      [0, 4],
      ["w2"],
    ]);
    await until(() =>
      expect(open.printed.stdout).toMatch(
        /Working on a, a candidate.*\n.*Done with a.*\n.*Working on b.*\n.*Done with b/,
      ),
    );
    expect([readdirSync(open.temp), open.read("agent.js")]).toEqual([[], saying("bad")]);
    await until(async () => expect(await leftovers(where.url)).toEqual([]));
    const audited = await query(where.url, "select action, target from audit order by seq");
    expect(audited).toEqual(["candidate.placed", "candidate.removed"].map((action) => ({ action, target: result.id })));

    await where.cli("token", "create", "ann", "--role", "admin");
    where.write({ "agent.js": saying("good") });
    expect((await where.compare("a", "--variant", "draft")).error.code).toBe("token.forbidden");
    expect(readdirSync(join(where.dir, ".stillpass/comparisons"))).toHaveLength(2);
  });

  overlapping("a draft's folder goes to the fleet without the keys that git ignores", async () => {
    const gate = deferred();
    const provider = await model(({ lastUser }) => gate.promise.then(() => lastUser));
    const files = {
      "agent.js": saying("bad"),
      "a.eval.yaml": yamlSuite(MODULE),
      ".gitignore": "*.json\n*.db\n!package.json",
      "stillpass.config.yaml": config({ compare: {} }),
    };
    const where = await team(files, provider.env);
    await where.worker(["--candidates"]);
    where.write({
      "credentials.json": "never-sent",
      "../draft/proj-4f2a91.json": "never-sent",
      "../draft/customers.db": "never-sent",
      "../draft/package.json": where.read("package.json"),
      "../draft/a.eval.yaml": files["a.eval.yaml"],
      "../draft/agent.js": saying("good"),
    });
    const comparing = where.once("a", "--variant", "draft=../draft");
    await until(() => expect(provider.requests).not.toEqual([]));
    const trees = await query(where.url, "select tarball from fleet_trees");
    const sent = trees.map(({ tarball }) => gunzipSync(tarball)).join();
    gate.resolve();
    expect([sent.includes('"good "'), sent.includes("never-sent")]).toEqual([true, false]);
    expect((await comparing).passed).toEqual([0, 3]);
  });

  overlapping(
    "keep gets its cassette back from a worker, a data subject's case never goes to one, and erasure purges the queue",
    async () => {
      const provider = await model(script);
      const where = await team({ "agent.js": AGENT, "refunds.eval.yaml": SUITE }, provider.env);
      where.write({ ".env": `DATABASE_URL=${where.url}` });
      const result = { order: "7", owner: "someone" };
      const trace = { steps: [{ id: "1", kind: "tool", name: "get_order", args: {}, status: "succeeded", result }] };
      const failed = { agent: "refunds", input: "My order 7 came broken", status: "failed", error: "not JSON", trace };
      const jobs = [aJob(failed), aJob({ ...failed, subject: "anna" })];
      await store(where, jobs);
      const worker = await where.worker();

      const kept = await where.json(["keep", jobs[0].id, "--case", "broken", "--repeats", "2", "--confirm-shared"]);
      expect(kept.result, kept.stderr).toMatchObject({ label: "regression", failed: 2 });
      const { attempts } = await where.run(["--case", "broken", "--replay"]);
      expect(attempts[0].reason).toContain("not valid JSON");
      expect(readdirSync(worker.home)).not.toContain("refunds");

      const personal = await where.json(["keep", jobs[1].id, "--repeats", "1", "--confirm-subject"], provider.env);
      expect([personal.result.failed, worker.printed.stdout.match(/Working on/g).length]).toEqual([1, 2]);
      expect((await where.json(["run", "refunds:private"])).error.code).toBe("private.local-only");

      // With no worker left, only the erasure can find what a killed coordinator left in the queue.
      worker.child.kill("SIGKILL");
      const killed = where.start(["run", "--case", "broken"]);
      await until(async () => expect(await leftovers(where.url)).toContain("bullmq.job"));
      killed.child.kill("SIGKILL");
      await killed.ended;
      await outlastLease(where.url);
      expect((await where.json(["erase", "anna"])).code).toBe(0);
      expect(await leftovers(where.url)).toEqual(["fleet_spend"]);
    },
  );

  overlapping("a routine waits for a worker, and the kill switch stops its attempts there", async () => {
    const gate = deferred();
    const provider = await model(async ({ lastUser, index }) =>
      index < 2 ? lastUser : gate.promise.then(() => lastUser),
    );
    const routines = [{ name: "nightly", budget: 1, dailyBudget: 2, repeats: 2, nodes: "pool=night" }];
    const files = {
      "agent.js": saying("good"),
      "a.eval.yaml": yamlSuite(MODULE, { concurrency: 2 }),
      "stillpass.config.yaml": config({ routines }),
    };
    const where = await team(files, provider.env);
    expect((await where.cli("routine", "run", "nightly")).stderr).toContain("no worker is running");

    const worker = await where.worker(["--labels", "pool=night"]);
    const running = where.start(["routine", "run", "nightly"]);
    await until(() => expect(provider.requests).toHaveLength(4));
    await where.cli("agent", "stop", "a", "--reason", "it loops");
    expect((await running.ended).stderr).toContain("stopped the agent a");
    await until(() => expect(worker.printed.stdout).toMatch(/Done with.*: 2 attempts/));
    gate.resolve();
    await where.cli("agent", "start", "a");
    expect((await where.cli("routine", "run", "--due")).code).toBe(0);
    expect((await where.json(["runs"])).result).toMatchObject([{ status: "complete", attempts: 6 }]);
    expect(provider.requests).toHaveLength(8);
  });

  overlapping("a gate's baseline is scored again on a worker, and its agent is not run again", async () => {
    const provider = await echo();
    const files = {
      "agent.js": saying("good"),
      "a.eval.yaml": yamlSuite(MODULE, { repeats: 1 }),
      "stillpass.config.yaml": config({ profiles: { p: { env: { A: "1" } } } }),
    };
    const where = await team(files, provider.env);
    await where.run(["--nodes", "local", "--profile", "p"], provider.env);
    where.commit({ "a.eval.yaml": yamlSuite(MODULE, { repeats: 1, cases: cases(3, "w1") }) });
    await where.worker();
    const { artifact, warnings } = await where.run(["--baseline", "last", "--rule", "strict", "--profile", "p"]);
    const scored = where.artifactOf(/run (\S+)\.$/.exec(warnings[0].message)[1]);
    expect([codes(warnings), scored.summary.passed, outputs(scored)]).toEqual([
      ["baseline.scored-again"],
      0,
      ["good undefined"],
    ]);
    expect([artifact.summary.passed, provider.requests.length]).toEqual([3, 6]);
  });

  overlapping("the library, --prepare and the console use the workers too", async () => {
    const files = {
      "agent.js": `import { existsSync } from "node:fs"; ${ASK}
        export default () => ask(["bad", existsSync(new URL("built", import.meta.url)), process.env.WORKER].join(" "));`,
      "a.eval.yaml": yamlSuite(MODULE, { repeats: 1, cases: cases(2) }),
      "main.js": `import { run } from "stillpass"; console.log((await run()).runs[0].head.id);`,
    };
    const where = await team(files, (await echo()).env);
    await where.worker(["--candidates"]);
    const env = { PATH: process.env.PATH, HOME: where.home, DATABASE_URL: where.url };
    const { stdout } = await promisify(execFile)(process.execPath, ["main.js"], { cwd: where.dir, env });
    expect(outputs(where.artifactOf(stdout.trim()))).toEqual(["bad false w1"]);

    where.write({ "agent.js": files["agent.js"].replace("bad", "good") });
    const { answers } = await where.once("a", "--variant", "draft", "--prepare", "touch built");
    expect(answers).toEqual(["bad true w1", "good true w1"]);

    const token = await newToken(where, "ann", "candidates,content");
    const { send } = await serve(where);
    const started = await send("/comparisons", { token, body: "target=a&budgetUsd=1&repeats=1" });
    expect(started.status).toBe(303);
    await until(async () =>
      expect((await where.json(["compare", "list"])).result.map(({ status }) => status)).toEqual([
        "complete",
        "complete",
      ]),
    );
    expect(
      await query(where.url, "select from audit where action = 'candidate.placed' and actor = 'ann'"),
    ).toHaveLength(1);
  });

  overlapping("a command's modules count for its version, and a pull request's check is a candidate", async () => {
    const files = {
      "agent.js": `import { word } from "./word.js"; ${ASK} console.log(await ask(word + " " + process.env.WORKER));`,
      "word.js": 'export const word = "good";',
      "a.eval.yaml": yamlSuite({ command: ["node", "agent.js"] }, { repeats: 1, cases: cases(2) }),
    };
    const where = await team(files, (await echo()).env);
    const worker = await where.worker(["--candidates"]);
    rmSync(join(worker.dir, ".git"), { recursive: true });
    expect(outputs((await where.run()).artifact)).toEqual(["good w1"]);

    where.git("checkout", "-qb", "change");
    where.commit({ "word.js": 'export const word = "good too";' });
    const waiting = where.start(["run"]);
    await until(() => expect(waiting.printed.stderr).toContain("has other agent or suite code"));
    waiting.child.kill("SIGINT");
    expect((await waiting.ended).code).toBe(130);

    const { result } = await where.json(["compare", "check"]);
    const { arms } = result.comparisons[0];
    expect([arms.base, arms.variant].map(({ runId }) => outputs(where.artifactOf(runId)))).toEqual([
      ["good w1"],
      ["good too w1"],
    ]);
  });
});
