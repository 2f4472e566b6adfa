import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, vi } from "vitest";
import { repository } from "../compare/repository.js";
import { ASK, repository as ownFolder, project } from "../support/project.js";
import { newDatabase } from "../support/stores.js";

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

export const MODULE = { module: "./agent.js" };
/** As an SDK's client does, it wants a key when it is imported. */
export const saying = (word: string) => `${ASK}if (!process.env.OPENAI_API_KEY) throw new Error("no key");
  export default (input) => ask("${word} " + process.env.WORKER);`;
export const outputs = ({ cases }) => [
  ...new Set(cases.flatMap(({ attempts }) => attempts.map(({ output }) => output))),
];

export const config = (more = {}) => JSON.stringify({ database: `\${DATABASE_URL}`, fleet: true, ...more });

export async function query(url: string, text: string) {
  const client = new pg.Client(url);
  await client.connect();
  return client
    .query(text)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

/** As if the run's coordinator had been silent for longer than its lease. */
export const outlastLease = (url: string) => query(url, "update fleet_runs set seen_at = 0");

/** The tables that hold anything of a run. */
export async function leftovers(url: string) {
  const tables = ["fleet_runs", "fleet_trees", "fleet_spend", "bullmq.job", "bullmq.event", "bullmq.meta"];
  const found = await query(url, tables.map((table) => `select '${table}' as name from ${table}`).join(" union "));
  return found.map(({ name }) => name);
}

/**
 * A committed project with a fleet. Its own commands have no key.
 * Each worker has a copy of the checkout as it is then, and `keys`.
 */
export async function team(files: Record<string, string>, keys = {}, server?: string) {
  const url = await newDatabase(server);
  const repo = repository(files["stillpass.config.js"] ? files : { "stillpass.config.yaml": config(), ...files }, {
    DATABASE_URL: url,
  });
  const withPackage = ({ dir }) => {
    mkdirSync(join(dir, "../node_modules"));
    symlinkSync(ownFolder, join(dir, "../node_modules/stillpass"));
  };
  withPackage(repo);
  let count = 0;
  const worker = async (args: string[] = [], more = {}) => {
    const name = `w${++count}`;
    const own = project({}, { DATABASE_URL: url, WORKER: name, ...keys, ...more });
    cpSync(repo.dir, own.dir, { recursive: true });
    withPackage(own);
    const started = own.start(["worker", ...args]);
    const isListed = `select from fleet_workers where state::json->>'pid' = '${started.child.pid}'`;
    await Promise.race([
      until(async () => expect(await query(url, isListed)).toHaveLength(1)),
      started.ended.then(({ stderr }) => expect.fail(stderr)),
    ]);
    return { ...own, ...started, name };
  };
  return { ...repo, url, worker };
}
