// The fleet's figures, on a PostgreSQL server of its own with default durability. Linux only. From the repository's root:
//   npm run bench fleet [table...]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { startPostgres } from "../../test/support/postgres.js";
import { type Fleet, withFleet } from "./fleet.js";

const SLOTS = 8;
const MODEL_MS = 1000;

const cases = (count: number): string => `Array.from({ length: ${count} }, (_, n) => ({ name: "c" + n, input: n }))`;
const asking = (count: number): string => `export default { repeats: 1, cases: ${cases(count)}, async agent() {
  const body = JSON.stringify({ model: "gpt-4o-mini", messages: [{ role: "user", content: String(process.env.WORKER) }] });
  const headers = { "content-type": "application/json", authorization: "Bearer " + process.env.OPENAI_API_KEY };
  return (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body })).text();
} };`;

const server = await startPostgres("");

const TABLES: Record<string, () => Promise<object[]>> = {
  /** Whole commands, with start-up, under a budget, so that each call also reads what the others have spent. */
  async scaling() {
    const rows: { workers: number; attempts: number; seconds: number; perSecond: number }[] = [];
    for (const workers of [1, 4]) {
      const attempts = 60 * SLOTS * workers;
      const seconds = await withFleet(
        server.url,
        asking(attempts),
        () => ({ text: "ok", delayMs: MODEL_MS }),
        async (fleet) => {
          await fleet.addWorkers(workers, SLOTS);
          return fleet.run(attempts, "--concurrency", String(2 * SLOTS * workers), "--budget", "100");
        },
      );
      rows.push({ workers, attempts, seconds, perSecond: attempts / seconds });
    }
    return rows.map((row) => ({ ...row, times: row.perSecond / (rows[0]?.perSecond ?? Number.NaN) }));
  },

  async throughput() {
    const rows = [];
    for (const attempts of [2000, 20_000]) {
      const before = databaseCpuMs();
      const suite = `export default { repeats: 10, agent: (n) => n, cases: ${cases(attempts / 10)} };`;
      const seconds = await withFleet(
        server.url,
        suite,
        () => "",
        async (fleet) => {
          await fleet.addWorkers(2, 128);
          return fleet.run(attempts, "--concurrency", "512");
        },
      );
      await setTimeout(500);
      const databaseCpuMsEach = (databaseCpuMs() - before) / attempts;
      rows.push({ workers: 2, attempts, seconds, perSecond: attempts / seconds, databaseCpuMsEach });
    }
    return rows;
  },

  /** From the SIGKILL of the worker that has the only attempt to that attempt's call from another. */
  async takeover() {
    const kills = 5;
    const calls: { at: number; worker: string }[] = [];
    const hang = ({ lastUser }: { lastUser: string }) => ({
      text: "ok",
      delayMs: calls.push({ at: performance.now(), worker: lastUser }) > kills ? 0 : 60_000,
    });
    return withFleet(server.url, asking(1), hang, async (fleet) => {
      const workers = await fleet.addWorkers(kills + 1, SLOTS);
      const running = fleet.run(1);
      const killedAt: number[] = [];
      for (let kill = 0; kill < kills; kill++) {
        while (calls.length <= kill) await setTimeout(10);
        // At different points between two renewals of its lock.
        await setTimeout(3000 + 500 * kill);
        workers[Number(calls[kill]?.worker)]?.kill("SIGKILL");
        killedAt.push(performance.now());
      }
      await running;
      return killedAt.map((at, kill) => ({
        kill: kill + 1,
        seconds: ((calls[kill + 1]?.at ?? Number.NaN) - at) / 1000,
      }));
    });
  },

  /** What each further worker costs: the difference between one and five. */
  async footprint() {
    const measure = (count: number) =>
      withFleet(
        server.url,
        asking(25 * SLOTS * count),
        () => ({ text: "ok", delayMs: MODEL_MS }),
        async (fleet) => {
          const pids = (await fleet.addWorkers(count, SLOTS)).map(({ pid }) => pid as number);
          // Pools close what has been idle for 10 s.
          await setTimeout(11_000);
          const idle = await load(fleet, pids);
          const running = fleet.run(25 * SLOTS * count, "--concurrency", String(2 * SLOTS * count), "--budget", "100");
          await setTimeout(14_000);
          const busy = await load(fleet, pids);
          await running;
          return { idle, busy };
        },
      );
    const [one, five] = [await measure(1), await measure(5)];
    return (["idle", "busy"] as const).map((state) => ({
      state,
      connections: (five[state].connections - one[state].connections) / 4,
      queriesPerSecond: (five[state].queries - one[state].queries) / 4,
      megabytes: five[state].megabytes / 5,
      connectionsWithOne: one[state].connections,
    }));
  },
};

async function load(
  { ask }: Fleet,
  pids: number[],
): Promise<{ connections: number; queries: number; megabytes: number }> {
  const transactions = "select xact_commit as value from pg_stat_database where datname = current_database()";
  const before = await ask(transactions);
  await setTimeout(10_000);
  return {
    queries: ((await ask(transactions)) - before) / 10,
    connections: await ask(
      "select count(*) - 1 as value from pg_stat_activity where datname = current_database() and backend_type = 'client backend'",
    ),
    megabytes: residentMegabytes(pids),
  };
}

/** Of the connections that have closed, which the server's first process has waited for. */
function databaseCpuMs(): number {
  const pid = Number.parseInt(readFileSync(`${server.data}/postmaster.pid`, "utf8"), 10);
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(15, 17);
  return 10 * (Number(user) + Number(system));
}

/** With their hosts. */
function residentMegabytes(pids: number[]): number {
  const listed = execFileSync("ps", ["-o", "rss=", "-p", pids.join(), "--ppid", pids.join()], { encoding: "utf8" });
  return listed.split("\n").reduce((sum, kilobytes) => sum + Number(kilobytes) / 1024, 0);
}

try {
  const asked = process.argv.slice(2);
  for (const name of asked.length > 0 ? asked : Object.keys(TABLES)) {
    const rows = await TABLES[name]?.();
    console.log(name);
    console.table(
      JSON.parse(JSON.stringify(rows, (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value))),
    );
  }
} finally {
  server.close();
}
