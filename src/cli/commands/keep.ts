import { join } from "node:path";
import { usageError } from "../../base/errors.js";
import { groupBy } from "../../base/group-by.js";
import { asText, stringifyJson } from "../../base/json.js";
import { formatCount, formatSeconds, plural } from "../../base/text.js";
import { expectIn, valuesIn } from "../../jobs/keep/inputs.js";
import { type KeepRequest, type KeepResult, keep as keepJob } from "../../jobs/keep/keep.js";
import { type KeepManyResult, keepMany } from "../../jobs/keep/keep-many.js";
import type { ReproductionAttempt } from "../../jobs/keep/reproduce.js";
import { adviceFor, CASSETTE_WORDS, labelWords, planWords, replayCommand } from "../../jobs/keep/text.js";
import type { JobQuery } from "../../jobs/search.js";
import { indented, oneLine, type Styler, shellWord, table } from "../../report/terminal/styles.js";
import { costWords, dollars } from "../../report/text/figures.js";
import { type Project, withProject } from "../../store/project.js";
import { interruption } from "../interruption.js";
import { type CommandOutcome, type Output, shortPath } from "../output.js";
import { fileOrStdin, yamlOption } from "../stdin.js";
import { type FilterFlags, queryOf } from "./jobs.js";

interface KeepFlags extends Omit<KeepRequest, "expect">, FilterFlags {
  search?: string;
  limit?: number;
  case?: string;
  expect?: string;
  redact?: string[];
  redactValueFile?: string[];
}

const MAX_WIDTH = 200;

export async function keep(job: string | undefined, flags: KeepFlags, output: Output): Promise<CommandOutcome> {
  const query = queryOf(flags, Date.now());
  const isMany = [flags.limit, flags.previewed, ...Object.values(query)].some((given) => given !== undefined);
  if (isMany === (job !== undefined)) {
    const message = isMany ? "Name a job, or give a filter, but not both." : "Name a job, or give a filter or --limit.";
    throw usageError("usage.conflicting-options", message, {
      hint: "For example: keep last, or keep --feedback negative --limit 20",
    });
  }
  if (isMany && flags.case !== undefined)
    throw usageError("usage.conflicting-options", "--case names one case, so it cannot go with a filter.");
  const { redactValueFile: files = [], expect: expectFile } = flags;
  if ([...files, expectFile].filter((file) => file === "-").length > 1)
    throw usageError("usage.conflicting-options", "Only one option can read standard input.");
  const nameOf = (file: string): string => (file === "-" ? "stdin" : file);
  const values = await Promise.all(files.map(async (file) => valuesIn(await fileOrStdin(file), nameOf(file))));
  const expect = expectFile === undefined ? undefined : await expectIn(...(await yamlOption("--expect", expectFile)));

  return withProject(process.cwd(), async (project) => {
    const request: KeepRequest = {
      ...{ ...flags, expect, name: flags.case, pointers: flags.redact, values: values.flat(), cwd: process.cwd() },
      signal: interruption(),
      onPrint: (text) => output.aside(text),
      onWarning: (warning) => output.warn(warning),
    };
    if (job === undefined) return keepSpread(project, query, request, output);
    const kept = await keepJob(project, job, {
      ...request,
      onAttempt: (attempt) => output.print([attemptLine(attempt, output.styler)]),
    });
    const { outcome, notes } = kept;
    const command = replayCommand(kept);
    const file = shortPath(join(project.root, kept.file));
    const toKeep = `Nothing ran, and nothing was written. To keep it, put --confirm-${kept.private ? "subject" : "shared"} in place of --preview.`;
    output.print(
      outcome
        ? keptLines(kept, outcome, output.styler)
        : [...previewLines(kept, file, output.styler), planWords(kept), toKeep],
    );
    for (const note of notes) output.warn(note);
    return {
      result: flattened(kept),
      created: outcome?.created,
      next: command ? [`Replay it: ${command}`] : [],
    };
  });
}

function flattened({ outcome, ...kept }: KeepResult): object {
  return { ...kept, ...outcome, created: undefined, written: outcome !== undefined };
}

async function keepSpread(
  project: Project,
  query: JobQuery,
  request: KeepRequest,
  output: Output,
): Promise<CommandOutcome> {
  const { styler } = output;
  const { faults, exit, ...result } = await keepMany(project, query, {
    ...request,
    onKept: ({ job, outcome }) => output.print(outcome ? [`Kept job ${job}: ${labelWords(outcome)}`] : []),
  });
  const cases = result.groups.flatMap((group) => group.cases);
  const written = cases.filter(({ outcome }) => outcome);
  if (request.preview)
    for (const kept of cases)
      output.print([...previewLines(kept, shortPath(join(project.root, kept.file)), styler), ""]);
  output.print([...(written.length > 0 ? [""] : []), ...groupLines(result, styler), "", ...closingLines(result)]);
  for (const note of result.notes) output.warn(note);
  return {
    result: { ...result, groups: result.groups.map((group) => ({ ...group, cases: group.cases.map(flattened) })) },
    created: [...new Set(written.flatMap(({ outcome }) => outcome?.created ?? []))],
    next: [...new Set(written.map(({ suite }) => `Run them: stillpass run ${shellWord(suite)} --case 'job *'`))],
    faults,
    exit,
  };
}

type Spread = Omit<KeepManyResult, "faults" | "exit">;

function groupLines({ jobs, groups, unrepresented, spentUsd }: Spread, styler: Styler): string[] {
  const rows = groups.map(({ jobs, cases, cause, calls }) => {
    const labels = cases.flatMap(({ outcome }) => outcome?.label ?? []);
    const counts = [...groupBy(labels, String)].map(([label, all]) => `${all.length} ${label}`);
    const kept = spentUsd === undefined ? String(cases.length) : counts.join(", ") || "none";
    return [formatCount(jobs), kept, oneLine(cause, 80), oneLine(calls, 80)];
  });
  const others = `The ${plural(unrepresented.groups, "other group")}, with ${plural(unrepresented.jobs, "job")}, got no case.`;
  return [
    styler("bold", `${plural(jobs, "job")} in ${plural(groups.length + unrepresented.groups, "group")}`),
    ...table([["jobs", "cases", "cause", "calls"].map((title) => styler("dim", title)), ...rows]),
    ...(unrepresented.groups > 0 ? [others] : []),
  ];
}

function closingLines({ groups, limits, print, spentUsd }: Spread): string[] {
  const cases = groups.flatMap((group) => group.cases);
  if (spentUsd !== undefined) {
    const written = cases.filter(({ outcome }) => outcome);
    const cost = limits ? `, for ${dollars(spentUsd)} of the budget of ${dollars(limits.budget)}` : "";
    return [`Kept ${written.length} of ${plural(cases.length, "case")}${cost}.`];
  }
  const confirmations = new Set(cases.map((kept) => `--confirm-${kept.private ? "subject" : "shared"}`));
  return [
    limits
      ? `Each would first run ${plural(limits.repeats, "time")} against the live model, shadowed, for at most ${dollars(limits.budget)} in all.`
      : "They would not be reproduced.",
    `Nothing ran, and nothing was written. To keep ${plural(cases.length, "case")}, put ${[...confirmations].join(" ")} --previewed ${print} in place of --preview.`,
  ];
}

function attemptLine({ repeat, status, reason, usd, seconds }: ReproductionAttempt, styler: Styler): string {
  const word = styler(
    status === "passed" ? "green" : status === "failed" ? "red" : "yellow",
    status === "error" ? "unscored" : status,
  );
  const effort = styler("dim", `(${costWords(usd)}, ${formatSeconds(seconds)})`);
  return `Attempt ${repeat}: ${word}${reason ? `: ${oneLine(reason, MAX_WIDTH)}` : ""} ${effort}`;
}

function keptLines(kept: KeepResult, outcome: NonNullable<KeepResult["outcome"]>, styler: Styler): string[] {
  const { job, name, suite } = kept;
  return [
    `Kept job ${job} as the case "${oneLine(name, MAX_WIDTH)}" of ${oneLine(suite, MAX_WIDTH)}: ${styler("bold", labelWords(outcome))}`,
    ...redactedLines(kept),
    ...adviceFor(kept).map((advice) => styler("dim", advice)),
  ];
}

function redactedLines({ redacted }: KeepResult): string[] {
  return redacted
    .filter(({ places }) => places > 0)
    .map(({ mark, of, places }) => `Redacted ${oneLine(of, MAX_WIDTH)} as ${mark}, in ${plural(places, "place")}`);
}

function previewLines(kept: KeepResult, file: string, styler: Styler): string[] {
  const { job, text, steps, seen, supplied } = kept;
  const part = (title: string, lines: string[]): string[] => [styler("bold", title), ...lines, ""];
  const calls = seen.calls.map(
    ({ name, args, status }) => `  ${oneLine(`${name} ${asText(args)}`, MAX_WIDTH)} ${styler("dim", status)}`,
  );
  const answer = seen.output === undefined ? ["  no answer"] : indented(`answer: ${asText(seen.output)}`, "  ", 20);
  return [
    ...part(`Job ${job} would become this case, in ${oneLine(file, MAX_WIDTH)}`, indented(text, "  ")),
    ...(steps ? part("Its recorded steps would go with it", indented(stringifyJson(steps, null, 1), "  ")) : []),
    ...part("What the job did", [...calls, ...answer]),
    ...(supplied && kept.limits
      ? part("A failing attempt's cassette would go with it", [
          ...supplied.flatMap(({ from, value }) => indented(`${from}: ${asText(value)}`, "  ")),
          styler("dim", `  ${CASSETTE_WORDS}`),
        ])
      : []),
    ...redactedLines(kept),
  ];
}
