import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { dirname } from "node:path";
import { expect, vi } from "vitest";
import type { Artifact } from "../../src/artifact/format.js";
import type { project } from "../support/project.js";

type Project = ReturnType<typeof project>;

export const like = (pattern: RegExp) => expect.stringMatching(pattern);

export const until = (condition: () => unknown) =>
  vi.waitFor(async () => expect(await condition()).toBeTruthy(), { timeout: 60_000, interval: 20 });

/** Each case's first attempt, as "passed" or "status: reason". */
export const outcomes = ({ cases }: Artifact) =>
  Object.fromEntries(
    cases.map(({ name, attempts: [{ status, reason }] }) => [name, reason ? `${status}: ${reason}` : status]),
  );

/** The lines that the user's code has appended to a file of the project. */
export const linesOf = ({ dir, read }: Project, name: string) =>
  existsSync(`${dir}/${name}`) ? read(name).split("\n").slice(0, -1) : [];

/** Source for a test's suite: `log(text)` appends a line to the project's file `log`. */
export const LOG = `
import { appendFileSync } from "node:fs";
const log = (text) => appendFileSync("log", text + "\\n");
`;

/** Processes are found by their working folder, which only Linux shows. */
function processesIn(folder: string) {
  return (existsSync("/proc") ? readdirSync("/proc") : []).filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
}

export async function expectNothingLeft({ dir, temp }: Project) {
  const left = () => ({ processes: processesIn(dirname(dir)), files: readdirSync(temp) });
  await vi.waitFor(() => expect(left()).toEqual({ processes: [], files: [] }), { timeout: 15_000 });
}
