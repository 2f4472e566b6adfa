import { spawnSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Attempt } from "../../src/artifact/format.js";
import { ASK, model, project } from "../support/project.js";

type Project = ReturnType<typeof project>;

const preload = spawnSync("faketime", ["-f", "+0", "printenv", "LD_PRELOAD"], { encoding: "utf8" }).stdout?.trim();

/** These zones are 26 hours apart, so their dates always differ. With `faketime` installed, so do the month and year. */
export const THEN = {
  TZ: "Etc/GMT+12",
  ...(preload && { LD_PRELOAD: preload, FAKETIME: "-400d", FAKETIME_DONT_FAKE_MONOTONIC: "1", NO_FAKE_STAT: "1" }),
};
const NOW = { TZ: "Etc/GMT-14" };

/** A checkout on another machine: another folder, home and date, and no key or base URL. */
export function elsewhere({ dir }: Project, variables = {}) {
  const copy = project({}, { ...NOW, ...variables });
  cpSync(dir, copy.dir, { recursive: true, verbatimSymlinks: true, filter: (path) => !path.endsWith(".stillpass") });
  return copy;
}

/** A suite of a few lines, which may call `ask`, and its provider. */
export async function suiteWith(source: string, script: Parameters<typeof model>[0], files = {}) {
  const provider = await model(script);
  const suite = (text: string) => ({ "a.eval.ts": `import { check, traced } from "stillpass";${ASK}${text}` });
  const made = project({ ...suite(source), ...files }, { ...provider.env, ...THEN });
  return { ...made, provider, rewrite: (text: string, where: Project = made) => where.write(suite(text)) };
}

export const numbered = ({ lastUser, index }) => `${lastUser} #${index}`;

export const cassettesOf = ({ dir }: Project, folder = "cassettes/a") =>
  readdirSync(join(dir, folder))
    .map((name) => name.replace(/-\w{8}\./, "."))
    .sort();

export const results = (attempts: Attempt[]) =>
  attempts.map(({ status, reason, output }) => ({ status, reason, output }));

export function expectPassed(attempts: Attempt[], count: number) {
  expect(attempts.map(({ status, reason }) => reason ?? status)).toEqual(Array(count).fill("passed"));
}
