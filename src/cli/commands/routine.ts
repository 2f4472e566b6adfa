import { resolve } from "node:path";
import { scheduleWords } from "../../base/schedule.js";
import { plural } from "../../base/text.js";
import { timeWords } from "../../base/time.js";
import { escapeControls, oneLine, shellWord, table } from "../../report/terminal/styles.js";
import { dollars, rate } from "../../report/text/figures.js";
import { checkAgent } from "../../routines/definitions/known-agents.js";
import {
  findRoutine,
  pauseRoutine,
  removeRoutine,
  resumeRoutine,
  saveRoutine,
} from "../../routines/definitions/registry.js";
import { readRoutineFile } from "../../routines/definitions/routine-file.js";
import { listRuns, versionWords } from "../../routines/history/series.js";
import { listBaselines } from "../../routines/history/suite-state.js";
import { listStops, startAgent, stopAgent, stopWords } from "../../routines/schedule/kill-switch.js";
import { listRoutines, NO_ROUTINES, type RoutineState, stateOf } from "../../routines/status.js";
import { runTable } from "../../routines/terminal.js";
import { type Project, withProject } from "../../store/project.js";
import { sendNoticesNow } from "../notices.js";
import type { CommandOutcome, Output } from "../output.js";

const RUNS_SHOWN = 10;

const here = (work: (project: Project) => Promise<CommandOutcome>): Promise<CommandOutcome> =>
  withProject(process.cwd(), work);
const whenWords = ({ schedule }: RoutineState): string => schedule?.map(scheduleWords).join(", ") ?? "when asked";
const todayWords = ({ spentTodayUsd, dailyBudget }: RoutineState): string =>
  `${dollars(spentTodayUsd)} of ${dollars(dailyBudget)}`;

async function tellState(project: Project, name: string, output: Output): Promise<CommandOutcome> {
  const routine = await stateOf(project, await findRoutine(project, name));
  output.print([`${output.styler("bold", name)}: ${escapeControls(routine.words)}`]);
  return { result: routine };
}

export function save({ file }: { file: string }, output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    const routine = await readRoutineFile(resolve(file));
    // A mistake should show now, and not as a failure at night.
    await (await import("../../routines/run/local-environment.js")).checkRoutine(project, routine);
    await saveRoutine(project, routine);
    output.print([`Saved. To run it now: stillpass routine run ${routine.name}`]);
    return tellState(project, routine.name, output);
  });
}

export function list(output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    const routines = await listRoutines(project);
    const rows = routines.map((routine) => [
      routine.name,
      escapeControls(whenWords(routine)),
      todayWords(routine),
      output.styler(routine.needsAttention ? "yellow" : undefined, oneLine(routine.words, 400)),
    ]);
    output.print(rows.length > 0 ? table([["routine", "schedule", "spent today", "state"], ...rows]) : [NO_ROUTINES]);
    for (const stop of await listStops(project.db))
      output.warn({ code: "agent.stopped", message: `${stopWords(stop)}.` });
    return { result: routines };
  });
}

export function show(name: string, output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    const routine = await stateOf(project, await findRoutine(project, name));
    const { suites, agent, source, owner, rule = "sequential", budget } = routine;
    const baselines = await listBaselines(project.db, name);
    const runs = await listRuns(project.db, { routine: name, limit: RUNS_SHOWN });
    const facts = [
      ["Suites", `${suites?.join(", ") ?? "all"}${agent ? ` of ${agent}` : ""}`],
      ["Schedule", whenWords(routine)],
      ["Rule", rule],
      ["Budget", `${dollars(budget)} a run; today ${todayWords(routine)}`],
      ["Defined", `${source === "config" ? "in the config" : "by routine save"}${owner ? `, for ${owner}` : ""}`],
      ...baselines.map(({ suite, passRate, cases, attempts, startedAt, version }) => [
        "Baseline",
        `${suite}: ${rate(passRate)} in ${plural(attempts, "attempt")} of ${plural(cases, "case")}, since ${timeWords(startedAt)}, at ${versionWords(version)}`,
      ]),
    ];
    output.print([
      `${output.styler("bold", name)}: ${escapeControls(routine.words)}`,
      ...table(facts.map(([label = "", text = ""]) => [output.styler("dim", label), oneLine(text, 400)])),
      ...(runs.length > 0 ? ["", ...runTable(runs, output.styler)] : []),
    ]);
    return { result: { ...routine, baselines, runs } };
  });
}

export function remove(name: string, output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    await removeRoutine(project, name);
    output.print([`Removed ${name}. Its series and findings stay.`]);
    return { result: { name } };
  });
}

export function pause(name: string, { reason }: { reason?: string }, output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    await pauseRoutine(project, name, reason);
    await sendNoticesNow(project, output);
    return tellState(project, name, output);
  });
}

export function resume(name: string, output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    await resumeRoutine(project, name);
    return tellState(project, name, output);
  });
}

export function stop(agent: string, { reason }: { reason?: string }, output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    for (const fault of await checkAgent(project, agent)) output.warn(fault);
    const changed = await stopAgent(project, agent, reason);
    output.print([
      `${escapeControls(agent)} is stopped${changed ? "" : " already"}. Its routines wait for: stillpass agent start ${shellWord(agent)}`,
    ]);
    return { result: { agent, stopped: true } };
  });
}

export function start(agent: string, output: Output): Promise<CommandOutcome> {
  return here(async (project) => {
    if (await startAgent(project, agent))
      output.print([`${escapeControls(agent)} is started. What waited for it is due now.`]);
    else {
      await checkAgent(project, agent);
      const stopped = (await listStops(project.db)).map((one) => one.agent);
      const hint = stopped.length > 0 ? `Stopped: ${stopped.join(", ")}.` : undefined;
      output.warn({ code: "agent.not-stopped", message: `"${agent}" was not stopped.`, hint });
    }
    return { result: { agent, stopped: false } };
  });
}
