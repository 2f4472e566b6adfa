import { EXIT, type Fault, INTERRUPTED, usageError } from "../../base/errors.js";
import { scheduleWords } from "../../base/schedule.js";
import { plural } from "../../base/text.js";
import { dayWords, timeWords } from "../../base/time.js";
import {
  escapeControls,
  oneLine,
  type Styler,
  shellWord,
  type TextStyle,
  table,
} from "../../report/terminal/styles.js";
import { costWords, dollars } from "../../report/text/figures.js";
import { canariesOf, findCanary, HOW_TO_ADD } from "../../routines/canary/canary.js";
import { type CanaryCheck, listChecks, resetCanary } from "../../routines/canary/history.js";
import { canaryState, listCanaries } from "../../routines/canary/state.js";
import { changeWords, checkWords } from "../../routines/canary/text.js";
import { withProject } from "../../store/project.js";
import { interruption } from "../interruption.js";
import { sendNoticesNow } from "../notices.js";
import type { CommandOutcome, Output } from "../output.js";

const CHECKS_SHOWN = 15;
const STYLES: Record<CanaryCheck["outcome"], TextStyle | undefined> = {
  reference: undefined,
  unchanged: "green",
  changed: "red",
  unanswered: "yellow",
};

export function runCanaries(names: string[], output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const { config } = project;
    const canaries =
      names.length > 0 ? [...new Set(names)].map((name) => findCanary(config, name)) : canariesOf(config);
    if (canaries.length === 0) throw usageError("canary.none", "The config has no canary.", { hint: HOW_TO_ADD });
    // Loaded here, since the other commands of this file need no runner.
    const [{ runCanary }, { runRoutinesNow }] = await Promise.all([
      import("../../routines/canary/run.js"),
      import("./routine-run.js"),
    ]);
    const signal = interruption();
    const warnings: Fault[] = [];
    const checks: CanaryCheck[] = [];
    for (const canary of canaries) {
      for (const check of signal.aborted ? [] : await runCanary(project, canary, { signal, warnings })) {
        checks.push(check);
        output.print(checkLines(check, output.styler));
      }
    }
    for (const warning of warnings) output.warn(warning);
    await sendNoticesNow(project, output);
    const routines = [...new Set(checks.flatMap((check) => check.routines ?? []))];
    const ran = routines.length > 0 && !signal.aborted ? await runRoutinesNow(project, routines, output) : undefined;

    const changes = checks
      .filter(({ outcome }) => outcome === "changed")
      .map(({ model }) => ({ code: "canary.changed" as const, message: `The model behind ${model} has changed.` }));
    const faults = [...changes, ...checks.flatMap(({ fault }) => fault ?? []), ...(ran?.faults ?? [])];
    if (signal.aborted) return { result: checks, faults: [INTERRUPTED], exit: EXIT.interrupted };
    return {
      result: checks,
      faults,
      exit: changes.length > 0 ? EXIT.worse : faults.length > 0 ? EXIT.noAnswer : EXIT.ok,
    };
  });
}

function checkLines(check: CanaryCheck, styler: Styler): string[] {
  const { id, canary, outcome, answers, usd, fault, affected, routines = [] } = check;
  const effort = `check ${id} · ${plural(answers, "answer")} · ${costWords(usd)}`;
  const more = [
    ...(fault ? [] : [outcome === "changed" ? changeWords(check) : checkWords(check)]),
    ...(affected ?? []).map(({ agent, how, finding }) => `finding ${finding} for ${agent}, as ${how}`),
    ...(affected?.length === 0 ? ["no agent is known to use it"] : []),
    ...(routines.length > 0 ? [`asked to run: ${routines.join(", ")}`] : []),
  ];
  const head = `${styler("bold", escapeControls(canary))} ${styler(STYLES[outcome], outcome)}  ${styler("dim", effort)}`;
  return [head, ...more.map((line) => `  ${escapeControls(line)}`)];
}

export function printCanaries(output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const canaries = await listCanaries(project);
    const rows = canaries.map(({ name, schedule, last, lastChange, words, needsAttention }) => [
      escapeControls(name),
      scheduleWords(schedule),
      last ? timeWords(last.at) : "never",
      lastChange ? dayWords(lastChange.at) : "none",
      output.styler(needsAttention ? "yellow" : undefined, oneLine(words, 200)),
    ]);
    const titles = ["canary", "schedule", "last check", "last change", "state"];
    output.print(rows.length > 0 ? table([titles, ...rows]) : [`No canaries. ${HOW_TO_ADD}`]);
    return { result: canaries };
  });
}

export function showCanary(name: string, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const { db, config } = project;
    const [one] = await listChecks(db, { id: name }, 1);
    if (one) {
      const differing = (one.test?.differing ?? []).map((prompt) => `  differs: ${oneLine(prompt, 100)}`);
      output.print([timeWords(one.at), ...checkLines(one, output.styler), ...differing]);
      return { result: one };
    }
    const canary = await canaryState(project, findCanary(config, name));
    const { model, prompts, samples, schedule, budget, dailyBudget, falseAlarmRate, words } = canary;
    const checks = await listChecks(db, { canary: name }, CHECKS_SHOWN);
    const rows = checks.map((check) => [
      check.id,
      timeWords(check.at),
      output.styler(STYLES[check.outcome], check.outcome),
      dollars(check.usd),
      oneLine(checkWords(check), 200),
    ]);
    output.print([
      `${output.styler("bold", escapeControls(name))}: ${escapeControls(words)}`,
      `Asks ${escapeControls(model)} ${plural(prompts.length, "prompt")} ${samples} times, ${scheduleWords(schedule)}, for at most ${dollars(budget)} a check and ${dollars(dailyBudget)} a day.`,
      `A check of an unchanged model finds a change with a chance of at most ${falseAlarmRate}.`,
      ...(rows.length > 0 ? ["", ...table([["check", "when", "outcome", "cost", ""], ...rows])] : []),
    ]);
    return { result: { ...canary, checks } };
  });
}

export function reset(name: string, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    await resetCanary(project, findCanary(project.config, name));
    output.print([`The reference is dropped. To take the new one now: stillpass canary run ${shellWord(name)}`]);
    return { result: { canary: name } };
  });
}
