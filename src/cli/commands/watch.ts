import { createInterface } from "node:readline";
import type { Problem } from "../../artifact/index.js";
import { EXIT, usageError } from "../../base/errors.js";
import { formatCount, listSome, plural } from "../../base/text.js";
import { FORMATS } from "../../report/formats.js";
import type { ReportData } from "../../report/report-data.js";
import { oneLine } from "../../report/terminal/styles.js";
import { dollars } from "../../report/text/figures.js";
import { LOCAL } from "../../suite/options/fleet.js";
import type { HeldRun, WaitingState } from "../../watch/index.js";
import { Watch } from "../../watch/index.js";
import { interruption } from "../interruption.js";
import { type CommandOutcome, type Output, shortPath } from "../output.js";
import { ProgressLine } from "../progress.js";
import { failWith, type ReportFlags, withReports } from "../reports.js";
import { printRun, type RunFlags } from "./run.js";

const MAX_NAMED = 3;

export async function watch(
  suites: string[],
  flags: RunFlags & { json?: true },
  output: Output,
): Promise<CommandOutcome> {
  if (flags.json)
    throw conflict("--json", "It prints one result, and a watch has no end. Use --report for each run's JSON.");
  if ((flags.nodes ?? LOCAL) !== LOCAL) throw conflict("--nodes", "A watch runs your edits, on this machine.");
  if (flags.why) throw conflict("--why", "After a red gate, run: stillpass why --budget <usd>");
  if (flags.resume) throw conflict("--resume", "Finish that run first, then watch.");

  const progress = new ProgressLine(output);
  /** Each suite's latest, for the report files. */
  const latest = new Map<string | undefined, ReportData>();
  const writeReports = async (): Promise<void> => {
    const all = [...latest.values()];
    const { faults = [] } = await withReports(flags, output, async () => ({
      runs: all.flatMap(({ runs }) => runs),
      problems: all.flatMap(({ problems }) => problems),
      warnings: [...new Set(all.flatMap(({ warnings }) => warnings))],
      result: null,
    }));
    for (const fault of faults) output.fail(fault);
  };
  /** A fault of the config is that of every suite. */
  const told = new Set<string>();
  await withReports(flags, output, async () => ({ runs: [], problems: [STARTING], warnings: [], result: null }));

  const watching = new Watch({
    ...flags,
    suites,
    cases: flags.case,
    tags: flags.tag,
    signal: interruption(),
    written: [...Object.keys(FORMATS), "html"].flatMap((name) => flags[name as keyof ReportFlags] ?? []),
    onStart(run) {
      progress.stop();
      progress.onStart?.(run);
    },
    onProgress: progress.onProgress,
    onPrint: progress.onPrint,
    onWarning: (warning) => output.warn(warning),
    async onOutcome(outcome) {
      progress.stop();
      for (const stored of outcome.runs) printRun(stored, output);
      for (const fault of failWith(outcome.problems, flags.fail, output).faults ?? []) output.fail(fault);
      latest.set(outcome.runs[0]?.head.suite, outcome);
      await writeReports();
    },
    async onFaults({ faults, exit, message }, suite) {
      progress.stop();
      if (!told.has(message)) for (const fault of faults) output.fail(fault);
      told.add(message);
      latest.set(suite, { runs: [], problems: faults.map((fault) => ({ ...fault, suite, exit })), warnings: [] });
      await writeReports();
    },
    onSaved(paths) {
      progress.stop();
      told.clear();
      latest.delete(undefined);
      output.print(["", output.styler("bold", `Changed: ${some(paths.map(shortPath))}`)]);
    },
    onOutputs(paths) {
      const text = `Taken as the run's own output, which reruns nothing: ${some(paths.map(shortPath))}`;
      output.print([output.styler("dim", text)]);
    },
    onWaiting(state) {
      progress.stop();
      told.clear();
      output.print(waitingLines(state, flags.budget, output));
    },
  });

  // Without raw mode, the terminal itself turns Ctrl-C into a signal.
  const keys = createInterface({ input: process.stdin, terminal: false }).on("line", () => watching.enter());
  try {
    await watching.run();
  } finally {
    progress.stop();
    keys.close();
    process.stdin.destroy();
  }
  return { result: null, exit: EXIT.interrupted };
}

const STARTING: Problem = { code: "run.unfinished", message: "The watch has no result yet.", exit: EXIT.noAnswer };

function conflict(option: string, hint: string): Error {
  return usageError("usage.conflicting-options", `--watch and ${option} exclude each other.`, { hint });
}

function waitingLines(
  { suites, held, idle, billedUsd }: WaitingState,
  budget: number | undefined,
  { styler }: Output,
): string[] {
  const spent = budget === undefined ? "" : ` Spent ${dollars(billedUsd)} of ${dollars(budget)}.`;
  const next =
    held.length === 0
      ? "Enter reruns all"
      : held.some(({ overBudget }) => !overBudget)
        ? styler("bold", `Press Enter to run ${held.length === 1 ? "it" : "them"}`)
        : "The budget covers no more";
  return [
    ...held.map((one) => styler("yellow", heldText(one))),
    ...(idle && held.length === 0 && suites.length > 0 ? ["No case to run."] : []),
    `Watching ${plural(suites.length, "suite")}.${spent} ${next}; Ctrl-C ends.`,
  ];
}

function heldText({ suite, due, providers, last }: HeldRun): string {
  const name = oneLine(shortPath(suite), 60);
  const calls = providers.length > 0 ? `It calls ${some(providers)}` : "It may call a live provider";
  const { spentUsd = null, attempts = 0 } = last?.summary ?? {};
  const before = !last
    ? "No earlier run of this watch shows its cost"
    : spentUsd === null
      ? "The cost of its last run is unknown"
      : `Its last run cost ${dollars(spentUsd)} for ${plural(attempts, "attempt")}`;
  if (!due) return `${name} is waiting: its imports call ${some(providers)}. ${before}.`;
  const { cases, of, repeats } = due;
  const which =
    cases.length < of ? `${formatCount(cases.length)} of ${plural(of, "case")} (${some(cases)})` : plural(of, "case");
  const how = repeats === undefined ? "against its baseline" : `× ${plural(repeats, "attempt")}`;
  return `${name} would run ${which} ${how}. ${calls}. ${before}.`;
}

function some(names: string[]): string {
  return listSome(names, MAX_NAMED, (name) => oneLine(name, 60));
}
