import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, vi } from "vitest";
import { deferred } from "../../src/base/deferred.js";
import { yamlSuite } from "../compare/repository.js";
import { onTestFinished, overlapping } from "../support/overlapping.js";
import { lacksPostgres, startPostgres } from "../support/postgres.js";
import { ASK, model } from "../support/project.js";
import { leftovers, MODULE, outlastLease, outputs, query, saying, team, until } from "./support.js";

const [CASES, REPEATS] = [1000, 5];

/** Each execution leaves a byte in its worker's file. The quick ones travel several to a message, and the last singly. */
const SUITE = `import { appendFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
export default {
  repeats: ${REPEATS}, concurrency: 96, isolation: "shared",
  async agent(input, { repeat }) {
    appendFileSync(process.env.MARKS + "/" + process.env.WORKER, ".");
    return repeat < ${REPEATS} ? input : setTimeout(50, input);
  },
  cases: Array.from({ length: ${CASES} }, (_, n) => ({ name: "c" + n, input: n, expect: { equals: n } })),
};`;

describe.skipIf(lacksPostgres)("a fleet", { timeout: 300_000 }, () => {
  overlapping(
    "counts 5,000 attempts once each, though workers are killed, PostgreSQL restarts and the coordinator is killed",
    async () => {
      const server = await startPostgres();
      onTestFinished(() => server.close());
      const where = await team({ "many.eval.js": SUITE }, {}, server.url);
      const worker = () => where.worker(["--concurrency", "32"], { MARKS: where.home });
      const begun = () => readdirSync(where.home).reduce((sum, name) => sum + statSync(join(where.home, name)).size, 0);
      const reach = (count: number) =>
        vi.waitFor(() => expect(begun()).toBeGreaterThan(count), { timeout: 120_000, interval: 10 });

      const workers = await Promise.all([worker(), worker(), worker()]);
      const first = where.start(["run"]);
      await reach(600);
      workers[0].child.kill("SIGKILL");
      await reach(1400);
      server.kill();
      await until(() => expect(first.printed.stderr).toContain("the database does not answer"));
      server.start();
      await reach(2400);
      first.child.kill("SIGKILL");
      await first.ended;
      const resumed = where.run(["--resume"]);
      await reach(3400);
      workers[1].child.kill("SIGKILL");

      const { code, artifact, attempts } = await resumed;
      expect([code, artifact.status, artifact.summary.attempts, artifact.summary.passed]).toEqual([
        0,
        "complete",
        5000,
        5000,
      ]);
      for (const [n, { attempts }] of artifact.cases.entries())
        expect(attempts.map(({ repeat, output }) => [repeat, output])).toEqual(
          [1, 2, 3, 4, 5].map((repeat) => [repeat, n]),
        );
      expect(new Set(attempts.map(({ id }) => id)).size).toBe(5000);
      // Each of the four faults repeats at most the attempts that were under way.
      expect(begun()).toBeGreaterThan(5000);
      expect(begun()).toBeLessThanOrEqual(5000 + 4 * 96);
      await until(async () => expect(await leftovers(where.url)).toEqual([]));
    },
  );

  overlapping("charges a resumed run what its workers spent after the coordinator was killed", async () => {
    const [gate, held] = [deferred(), 2];
    const provider = await model(async ({ index }) => {
      if (index >= held) await gate.promise;
      return { text: "ok", usage: { inputTokens: 1, outputTokens: 0 } };
    });
    const suite = `${ASK} export default { repeats: 1, prices: { "gpt-4o-mini": { input: 1e6, output: 0 } },
    async agent(input) { for (let call = 0; call < 6; call++) await ask(input); }, cases: [{ input: "a" }] };`;
    const where = await team({ "a.eval.js": suite }, provider.env);
    const worker = await where.worker();
    const killed = where.start(["run", "--budget", "8"]);
    await until(() => expect(provider.requests).toHaveLength(held + 1));
    killed.child.kill("SIGKILL");
    await killed.ended;
    gate.resolve();
    await until(async () => expect(await query(where.url, "select from fleet_spend where usd = 6")).toHaveLength(1));
    await outlastLease(where.url);
    await until(() => expect(worker.printed.stdout).toContain("Done with"));

    const { artifact } = await where.run(["--resume"]);
    expect([artifact.status, artifact.summary.spentUsd, provider.requests.length]).toEqual(["budget", 8, 8]);
    await until(async () => expect(await leftovers(where.url)).toEqual([]));
  });

  overlapping(
    "lets a worker's attempts end on SIGTERM, and stops and purges those of a silent coordinator until it is back",
    async () => {
      let gate = deferred();
      const provider = await model(async ({ lastUser }) => gate.promise.then(() => lastUser));
      const where = await team(
        { "agent.js": saying("good"), "a.eval.yaml": yamlSuite(MODULE, { repeats: 1, concurrency: 2 }) },
        provider.env,
      );
      const first = await where.worker();
      const running = where.run();
      await until(() => expect(provider.requests).toHaveLength(2));
      first.child.kill("SIGTERM");
      await until(() => expect(first.printed.stdout).toContain("Draining: 2 attempts"));
      gate.resolve();
      expect((await first.ended).code).toBe(0);
      const second = await where.worker();
      const { attempts, warnings } = await running;
      expect(attempts.map(({ output }) => output)).toEqual(["good w1", "good w1", "good w2"]);
      expect([provider.requests.length, ...new Set(warnings.map(({ code }) => code))]).toEqual([3, "fleet.waiting"]);

      gate = deferred();
      const asleep = where.start(["run", "--json"]);
      await until(() => expect(provider.requests).toHaveLength(5));
      asleep.child.kill("SIGSTOP");
      await until(async () => {
        await outlastLease(where.url);
        expect(second.printed.stdout).toMatch(/Done with.*: 0 attempts/);
      });
      await until(async () => expect(await leftovers(where.url)).toEqual(["fleet_spend"]));
      gate.resolve();
      asleep.child.kill("SIGCONT");
      expect(JSON.parse((await asleep.ended).stdout).result.runs[0].summary).toMatchObject({ attempts: 3, passed: 3 });
    },
  );

  overlapping("takes a run from a worker whose checkout moves to another commit", async () => {
    const provider = await model(({ lastUser }) => (lastUser.endsWith("w1") ? new Promise(() => {}) : lastUser));
    const where = await team(
      { "agent.js": saying("good"), "a.eval.yaml": yamlSuite(MODULE, { repeats: 1, concurrency: 2 }) },
      provider.env,
    );
    const pulling = await where.worker();
    const running = where.run();
    await until(() => expect(provider.requests).toHaveLength(2));
    where.git("-C", pulling.dir, "commit", "--allow-empty", "-m", "later");
    await where.worker();
    expect(outputs((await running).artifact)).toEqual(["good w2"]);
    expect(pulling.printed.stdout).toContain("this worker is at commit");
  });
});
