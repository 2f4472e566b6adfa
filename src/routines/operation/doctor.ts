/** What needs attention, in one list. */
import { existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { DAY_MS } from "../../base/clock.js";
import { describeFault } from "../../base/errors.js";
import { messageOf, plural } from "../../base/text.js";
import { timeWords } from "../../base/time.js";
import { listWorkers } from "../../fleet/registry.js";
import { whyNoWorker } from "../../fleet/workers.js";
import { listHolds } from "../../jobs/governance/holds.js";
import { agentsWithJobs } from "../../jobs/queries.js";
import { ownVariables } from "../../loader/index.js";
import { embeddedFile, type Project } from "../../store/project.js";
import { listCanaries } from "../canary/state.js";
import { faultOf } from "../fault.js";
import { listFindings } from "../findings/store.js";
import { withValues } from "../notify/send.js";
import { listStops, stopWords } from "../schedule/kill-switch.js";
import { listRoutines, type RoutineState } from "../status.js";

/** `worse` is about an agent. `attention` means that something is watched, sent or removed less than it was meant to be. */
export type Level = "ok" | "attention" | "worse";

export interface DoctorRow {
  area: "history" | "fleet" | "routine" | "agent" | "canary" | "finding" | "notification" | "jobs";
  name: string;
  level: Level;
  words: string;
}

const FAILURES_SHOWN_MS = 30 * DAY_MS;
const MIN_FREE_MB = 200;
const MAX_FINDINGS = 10;

export async function diagnose(project: Project): Promise<DoctorRow[]> {
  const parts = [history, fleet, routines, stops, canaries, findings, notifications, jobs];
  return (await Promise.all(parts.map((part) => part(project)))).flat();
}

function history({ engine, place, root }: Project): DoctorRow[] {
  const own = dirname(embeddedFile(root));
  const { bavail, bsize } = statfsSync(existsSync(own) ? own : root);
  const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
  const words = `${freeMb} MB are free. Once it is full, nothing runs and nothing is sent.`;
  return [
    { area: "history", name: engine === "sqlite" ? "SQLite" : "PostgreSQL", level: "ok", words: place },
    ...(freeMb < MIN_FREE_MB ? [{ area: "history", name: "disk", level: "attention", words } as const] : []),
  ];
}

async function fleet(project: Project): Promise<DoctorRow[]> {
  if (project.engine !== "postgres") return [];
  const [lack, { length }] = await Promise.all([whyNoWorker(project), listWorkers(project.db)]);
  if (lack) return [{ area: "fleet", name: "", level: "attention", words: `A run would wait: ${lack}.` }];
  return length > 0 ? [{ area: "fleet", name: "", level: "ok", words: `${plural(length, "worker")}.` }] : [];
}

function rowsOf(
  area: DoctorRow["area"],
  states: Pick<RoutineState, "name" | "words" | "needsAttention">[],
): DoctorRow[] {
  return states.map(({ name, words, needsAttention }) => ({
    area,
    name,
    level: needsAttention ? "attention" : "ok",
    words,
  }));
}

async function routines(project: Project): Promise<DoctorRow[]> {
  const rows = rowsOf(
    "routine",
    await Promise.all((await listRoutines(project)).map((one) => loadingSaved(project, one))),
  );
  return rows.length > 0
    ? rows
    : [{ area: "routine", name: "", level: "ok", words: "None: no suite runs on a schedule." }];
}

/** `check` covers the config's routines, but opens no history. */
async function loadingSaved(project: Project, routine: RoutineState): Promise<RoutineState> {
  if (routine.source === "config" || routine.needsAttention) return routine;
  const { checkRoutine } = await import("../run/local-environment.js");
  return checkRoutine(project, routine).then(
    () => routine,
    (thrown) => ({ ...routine, needsAttention: true, words: `It cannot run. ${describeFault(faultOf(thrown))}` }),
  );
}

async function stops({ db }: Project): Promise<DoctorRow[]> {
  return (await listStops(db)).map((stop) => ({
    area: "agent",
    name: stop.agent,
    level: "attention",
    words: `${stopWords(stop)}, at ${timeWords(stop.at)}.`,
  }));
}

async function canaries(project: Project): Promise<DoctorRow[]> {
  return rowsOf("canary", await listCanaries(project));
}

async function findings({ db }: Project): Promise<DoctorRow[]> {
  const open = await listFindings(db, { state: "open" });
  const ofKind = (...kinds: string[]): typeof open => open.filter(({ kind }) => kinds.includes(kind));
  const [worse, drifts, skills] = [ofKind("regression", "guardrail"), ofKind("drift"), ofKind("unused-skill")];
  const counted = (count: number, noun: string, level: Level, flags: string): DoctorRow[] =>
    count > 0
      ? [{ area: "finding", name: "", level, words: `${plural(count, noun)} open: stillpass findings${flags}` }]
      : [];
  if (open.length === 0) return [{ area: "finding", name: "", level: "ok", words: "None is open." }];
  return [
    ...worse
      .slice(0, MAX_FINDINGS)
      .map(({ id, summary }): DoctorRow => ({ area: "finding", name: id, level: "worse", words: summary })),
    ...counted(worse.length - MAX_FINDINGS, "more regression", "worse", ""),
    ...counted(drifts.length, "drift finding", "worse", " --kind drift"),
    ...counted(skills.length, "unused-skill finding", "ok", " --kind unused-skill"),
  ];
}

async function notifications({ db, config, root, clock }: Project): Promise<DoctorRow[]> {
  const unsent = await db
    .selectFrom("deliveries")
    .select(["destination", "state", "error"])
    .where("error", "is not", null)
    .where("at", ">", clock.now() - FAILURES_SHOWN_MS)
    .orderBy("notice", "desc")
    .execute();
  return Object.entries(config.notifications ?? {}).map(([name, spec]): DoctorRow => {
    const row = (level: Level, words: string): DoctorRow => ({ area: "notification", name, level, words });
    try {
      withValues(spec, ownVariables(root));
    } catch (thrown) {
      return row("attention", messageOf(thrown));
    }
    const own = unsent.filter(({ destination }) => destination === name);
    const waiting = own.filter(({ state }) => state === "pending").length;
    if (!own[0]) return row("ok", "Nothing has failed to be sent in 30 days.");
    return row(
      "attention",
      `${waiting} to be tried again, ${own.length - waiting} given up. The latest: ${own[0].error}.`,
    );
  });
}

async function jobs({ db }: Project): Promise<DoctorRow[]> {
  const row = (name: string, level: Level, words: string): DoctorRow => ({ area: "jobs", name, level, words });
  const unfinished = await db.selectFrom("removals").select("id").execute();
  const holds = await listHolds(db);
  return [
    ...(await agentsWithJobs(db)).map(({ agent, jobs: count, lastAt }) =>
      row(agent, "ok", `${plural(count, "job")}, the latest at ${timeWords(lastAt)}.`),
    ),
    ...(holds.length > 0 ? [row("", "ok", `${plural(holds.length, "hold")} against erasure and retention.`)] : []),
    ...(unfinished.length > 0
      ? [row("", "attention", "A removal was cut off. To finish it: stillpass retention")]
      : []),
  ];
}
