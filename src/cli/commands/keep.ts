import { join } from "node:path";
import { usageError } from "../../base/errors.js";
import { asText, type JsonObject, stringifyJson } from "../../base/json.js";
import { formatSeconds, plural } from "../../base/text.js";
import { expectIn, valuesIn } from "../../jobs/keep/inputs.js";
import { type KeepRequest, type KeepResult, keep as keepJob } from "../../jobs/keep/keep.js";
import type { ReproductionAttempt } from "../../jobs/keep/reproduce.js";
import { adviceFor, CASSETTE_WORDS, labelWords, planWords, replayCommand } from "../../jobs/keep/text.js";
import { indented, oneLine, type Styler } from "../../report/terminal/styles.js";
import { costWords } from "../../report/text/figures.js";
import { withProject } from "../../store/project.js";
import { interruption } from "../interruption.js";
import { type CommandOutcome, type Output, shortPath } from "../output.js";
import { fileOrStdin } from "../stdin.js";

interface KeepFlags extends Omit<KeepRequest, "expect"> {
  case?: string;
  expect?: string;
  redact?: string[];
  redactValueFile?: string[];
}

const MAX_WIDTH = 200;

export async function keep(job: string, flags: KeepFlags, output: Output): Promise<CommandOutcome> {
  const { redactValueFile: files = [], expect: expectFile } = flags;
  if ([...files, expectFile].filter((file) => file === "-").length > 1)
    throw usageError("usage.conflicting-options", "Only one option can read standard input.");
  const nameOf = (file: string): string => (file === "-" ? "stdin" : file);
  const values = await Promise.all(files.map(async (file) => valuesIn(await fileOrStdin(file), nameOf(file))));
  const readExpect = async (given: string): Promise<JsonObject> =>
    /^\s*\{|: /.test(given) ? expectIn(given, "--expect") : expectIn(await fileOrStdin(given), nameOf(given));
  const expect = expectFile === undefined ? undefined : await readExpect(expectFile);

  return withProject(process.cwd(), async (project) => {
    const kept = await keepJob(project, job, {
      ...{ ...flags, expect, name: flags.case, pointers: flags.redact, values: values.flat(), cwd: process.cwd() },
      signal: interruption(),
      onPrint: (text) => output.aside(text),
      onWarning: (warning) => output.warn(warning),
      onAttempt: (attempt) => output.print([attemptLine(attempt, output.styler)]),
    });
    const { outcome, notes } = kept;
    const command = replayCommand(kept);
    const file = shortPath(join(project.root, kept.file));
    output.print(outcome ? keptLines(kept, outcome, output.styler) : previewLines(kept, file, output.styler));
    for (const note of notes) output.warn(note);
    return {
      result: { ...kept, ...outcome, outcome: undefined, created: undefined, written: outcome !== undefined },
      created: outcome?.created,
      next: command ? [`Replay it: ${command}`] : [],
    };
  });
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
    ...part("What the job did, which the case does not hold", [...calls, ...answer]),
    ...(supplied && kept.limits
      ? part("A failing attempt's cassette would go with it", [
          ...supplied.flatMap(({ from, value }) => indented(`${from}: ${asText(value)}`, "  ")),
          styler("dim", `  ${CASSETTE_WORDS}`),
        ])
      : []),
    ...redactedLines(kept),
    planWords(kept),
    `Nothing ran, and nothing was written. To keep it, put --confirm-${kept.private ? "subject" : "shared"} in place of --preview.`,
  ];
}
