import { cpSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { readerOf } from "../docs/reader.js";

/** What a release answered to a command, with `--json`. */
export interface Answer {
  command: string;
  result: unknown;
}

/** The name of `.stillpass` in a sample, which git would ignore. */
export const STATE = "dot-stillpass";

/** Stands for the project's folder in the answers. */
export const PROJECT = "<project>";

export const releases = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));

/** A copy of the project that a release left. */
export async function sampleOf(release: string) {
  const folder = join(import.meta.dirname, release);
  const app = await readerOf({ empty: true });
  cpSync(join(folder, "project"), app.dir, { recursive: true });
  renameSync(join(app.dir, STATE), join(app.dir, ".stillpass"));
  const answers: { stopped: string; files: Answer[]; history: Answer[] } = JSON.parse(
    readFileSync(join(folder, "answers.json"), "utf8").replaceAll(PROJECT, app.dir),
  );
  const stillpass = (command: string) => app.json(command.split(" "), { TEAM_WEBHOOK: app.provider.url, ...app.env });
  return { ...app, ...answers, stillpass, dump: readFileSync(join(folder, "history.sql"), "utf8") };
}
