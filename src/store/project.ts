/** A project with its config and its history, as the commands that read or write history need it. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeOwnFolder } from "../artifact/index.js";
import { type Clock, SYSTEM_CLOCK } from "../base/clock.js";
import { EXIT, projectError, StillpassError } from "../base/errors.js";
import { systemUser } from "../base/user.js";
import { expand } from "../base/variables.js";
import { ownVariables, readConfig } from "../loader/index.js";
import { findConfig, findRoot } from "../suite/files/project.js";
import type { ConfigSpec } from "../suite/manifest.js";
import type { Identity } from "./roles.js";
import type { Db } from "./schema.js";
import { stampOf } from "./stamp.js";
import { openStore, POSTGRES_URL, type Store } from "./store.js";
import { hasTeam, holderOfToken } from "./tokens.js";

export const embeddedFile = (root: string): string => join(root, ".stillpass", "history.db");

export interface Project extends Store, Identity {
  root: string;
  config: ConfigSpec;
  /** Which state of the config's file was last read. */
  configStamp?: string;
  clock: Clock;
}

/** A `config` that the caller has loaded is not loaded again. */
export async function openProject(
  cwd: string,
  given: Partial<Pick<Project, "clock" | "config">> = {},
): Promise<Project> {
  const root = findRoot(cwd);
  const configStamp = stampOf(findConfig(root) ?? "");
  const { clock = SYSTEM_CLOCK, config = await readConfig(root) } = given;
  const url = databaseUrl(root, config);
  if (url) await checkMoved(embeddedFile(root));
  else makeOwnFolder(root);
  const store = await openStore(url ?? embeddedFile(root));
  try {
    return { ...store, root, config, configStamp, clock, ...(await identityAtTerminal(store.db, root, clock)) };
  } catch (thrown) {
    await store.close();
    throw thrown;
  }
}

/** A history that was left behind would seem lost, and would keep what is erased in the new one. */
async function checkMoved(file: string): Promise<void> {
  if (!existsSync(file)) return;
  const [{ countRows }, embedded] = await Promise.all([import("./move.js"), openStore(file)]);
  if (Object.keys(await countRows(embedded.db).finally(embedded.close)).length === 0) return;
  throw new StillpassError(EXIT.conflict, {
    code: "store.not-moved",
    file,
    message: "The config names a `database`, and this file still holds a history.",
    hint: "Carry it over with: stillpass history move. Or remove the file, if you do not need it.",
  });
}

/** Whoever can open the database can read it. In a team, an administrator's actions still need a name for the audit log. */
async function identityAtTerminal(db: Db, root: string, clock: Clock): Promise<Identity> {
  if (!(await hasTeam(db))) return { actor: systemUser(), roles: ["admin"] };
  const { STILLPASS_TOKEN: secret } = ownVariables(root);
  const holder = secret ? await holderOfToken({ db, clock }, secret.trim()) : undefined;
  return {
    actor: holder?.actor ?? `${systemUser()} (no valid token)`,
    roles: ["content", "traces", ...(holder?.roles ?? [])],
  };
}

export async function withProject<T>(
  cwd: string,
  work: (project: Project) => Promise<T>,
  config?: ConfigSpec,
): Promise<T> {
  const project = await openProject(cwd, { config });
  try {
    return await work(project);
  } finally {
    await project.close();
  }
}

/** For a process that outlasts edits. A config that no longer loads throws once, and the last good one holds. */
export async function refreshConfig(project: Project): Promise<void> {
  const stamp = stampOf(findConfig(project.root) ?? "");
  if (stamp === project.configStamp) return;
  project.configStamp = stamp;
  project.config = await readConfig(project.root);
}

export function databaseUrl(root: string, { database, file }: ConfigSpec): string | undefined {
  if (database === undefined) return undefined;
  const url = expand(database, ownVariables(root));
  if (POSTGRES_URL.test(url)) return url;
  const message = "`database` must be a URL that starts with postgres://.";
  throw projectError({ code: "config.invalid", file, message, hint: "Leave it out for the embedded store." });
}
