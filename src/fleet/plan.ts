/** From a run's arms to what is put in the database for its workers. */

import { mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { usageError } from "../base/errors.js";
import { isWithin } from "../base/files.js";
import { stringifyJson } from "../base/json.js";
import { listSome } from "../base/text.js";
import type { FleetArm } from "../engine/index.js";
import { refusePrivate } from "../loader/index.js";
import { isSource } from "../loader/sources/index.js";
import type { ArmSpec, Tree } from "../revision/index.js";
import { envFilesOf, needsEntry, runProgram } from "../revision/index.js";
import type { Project } from "../store/project.js";
import { findConfig } from "../suite/files/project.js";
import type { CaseSpec, ConfigSpec } from "../suite/manifest.js";
import type { FleetPlan } from "./protocol.js";
import { type Checkout, checkoutOf, dataFilesOf, NO_EDITS, profileHashOf, versionOf, writtenCases } from "./version.js";

export interface Planned {
  plan: FleetPlan;
  /** A tarball for each arm of a candidate, and else none. */
  trees: Buffer[];
}

const MAX_MEGABYTES = 64;

export async function planOf(project: Project, fleetArms: [FleetArm, ...FleetArm[]]): Promise<Planned> {
  const [{ id, suite, derived, selection, workspace }] = fleetArms;
  const arms = fleetArms.flatMap(({ derived }) => (derived && "arm" in derived ? [derived] : []));
  const own = arms[0]?.own ?? suite;
  refusePrivate(own.spec.name);
  const { env, profile, shadow, allowUnobserved, chaos, chaosSeed, chaosFailures } = selection;
  const checkout = await checkoutOf(project.root);
  const plan: FleetPlan = {
    journal: id,
    file: relative(project.root, own.spec.file).replaceAll(sep, "/"),
    suite: own.spec.name,
    cases: writtenCases(own).map(({ name }) => name),
    selection: { env, profile, shadow, allowUnobserved, chaos, chaosSeed, chaosFailures },
    checkout: { ...checkout, files: await dataFilesOf(own) },
    version: versionOf(own),
  };
  // The case that was kept just before is an edit, and has no bearing on this one.
  if (derived && "only" in derived)
    return { plan: { ...plan, only: derived.only, checkout: { ...checkout, edits: undefined } }, trees: [] };
  if (!arms[0]) return { plan, trees: [] };

  plan.arms = arms.map(({ arm: { model, profile, alteration } }) => ({ model, profile, alteration }));
  plan.profiles = fleetArms.map(({ suite }, at) => (plan.arms?.[at]?.profile ? profileHashOf(suite) : null));
  if (
    !isCandidate(
      arms.map(({ arm }) => arm),
      arms[0].prepare,
      checkout,
    )
  )
    return { plan, trees: [] };

  const config = await workspace.config(findConfig(own.folder));
  const trees = await Promise.all(arms.map(({ tree }) => pack(tree, config, workspace.hostServer.scratch)));
  const { access } = own.spec.agent;
  // The agent comes with the run, and what is plain data. The code of checks and setup is still the worker's own.
  const candidate: FleetPlan = {
    ...plan,
    cases: writtenCases(own).map((one) => (isPlainData(one) ? one : one.name)),
    toolLists: access && { readOnly: access.readOnly, allowWrites: access.allowWrites },
    checkout: {},
    version: { ...plan.version, agent: undefined },
    prepare: arms[0].tree.build,
  };
  return { plan: candidate, trees };
}

/** Whether the arms run code that a worker at this checkout does not have. */
export function isCandidate(arms: ArmSpec[], prepare: string | undefined, { commit, edits }: Checkout): boolean {
  const isReleased = arms.every(({ tree }) => tree.kind === "commit" && tree.commit === commit);
  return !isReleased || prepare !== undefined || edits !== NO_EDITS;
}

function isPlainData({ checks, user, workdir, files, expect }: CaseSpec): boolean {
  return (checks ?? user ?? workdir ?? files) === undefined && !stringifyJson(expect ?? {}).includes('"$code"');
}

/** Packs a tree's source files and what the config lists to copy: no packages, no build and no file of variables. */
async function pack(tree: Tree, config: ConfigSpec, scratch: string): Promise<Buffer> {
  const folder = mkdtempSync(join(scratch, "pack-"));
  const [list, tarball] = [join(folder, "files"), join(folder, "tree.tgz")];
  const { copy = [], link = [] } = config.compare ?? {};
  const isIn = (paths: string[], file: string): boolean => paths.some((path) => isWithin(file, path));
  const secrets = [...link, ...envFilesOf(config)];
  const own = [...tree.files.keys(), ...tree.copied].filter(
    (file) => isSource(file, tree.home) && !tree.borrowed.has(file) && !isIn(secrets, file),
  );
  const unlisted = new Set(own.filter((file) => tree.ignored.has(file) && !isIn(copy, file)));
  const needed = [...unlisted].filter((file) => needsEntry(tree.mapPath(file), tree.top));
  if (needed.length > 0) {
    const names = listSome(needed, 5, (file) => relative(tree.home, file));
    throw usageError("fleet.ignored-files", `The tarball holds files that git ignores: ${names}.`, {
      hint: "List them under compare.copy in the config to send them to workers, or compare with --nodes local.",
    });
  }
  const files = own.filter((file) => !unlisted.has(file));
  writeFileSync(list, files.map((file) => `./${relative(tree.home, file)}\0`).join(""));
  const purpose = { code: "fleet.pack-failed", failure: "The candidate cannot be packed" } as const;
  await runProgram(["tar", "-czf", tarball, "--null", "-T", list], { cwd: tree.top }, purpose);
  if (statSync(tarball).size <= MAX_MEGABYTES * 2 ** 20) return readFileSync(tarball);
  throw usageError("fleet.candidate-too-large", `The candidate is larger than ${MAX_MEGABYTES} MB when packed.`, {
    hint: "Let git ignore what the agent does not need, or compare with --nodes local.",
  });
}
