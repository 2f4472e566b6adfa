/** Markdown for a job summary or a pull request comment. Words from users and models cannot mark up, link or mention. */
import { relative } from "node:path";
import { describeFault, EXIT, type Fault } from "../base/errors.js";
import { formatCount, plural } from "../base/text.js";
import type { RunHead, StoredRun } from "../run/artifact.js";
import type { BaselineReport } from "../run/baseline-report.js";
import { exitOf, type Problem } from "../run/outcome.js";
import type { Findings } from "./formats.js";
import { oneLine } from "./ink.js";
import { notListed, passColumns, settlements, standingRows } from "./standing-rows.js";
import { passes, STANDINGS, standingCounts, type Tone } from "./standing-words.js";
import { verdictWords } from "./verdict-words.js";
import { aboutRun, effort, firstTrouble, notesOf, rates, troubleText } from "./words.js";

/** GitHub takes 65,536 characters in a comment. The rest is room for what a workflow adds. */
const MOST_BYTES = 64_000;
/** Rows a suite: the first that fits is taken. */
const ROOMS = [60, 12, 0];
const MOST_NOTES = 20;
const SIGNS: Record<Tone, string> = { good: "✅", warn: "⚠️", bad: "❌" };

export function markdown({ runs, problems, warnings }: Findings): string[] {
  const problemsOf = ({ suite }: RunHead): Problem[] => problems.filter((problem) => problem.suite === suite);
  const urgency = ({ head }: StoredRun): number => exitOf(problemsOf(head)) || Number.MAX_VALUE;
  const ordered = runs.toSorted((a, b) => urgency(a) - urgency(b));
  const opening = [
    `## ${title({ runs, problems, warnings })}`,
    notes(
      "Error",
      problems.toSorted((a, b) => a.exit - b.exit),
    ),
    notes("Warning", warnings),
  ];
  const bytes = (parts: string[]): number => parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
  let parts: string[] = [];
  for (const room of ROOMS) {
    parts = [blocks(opening), ...ordered.map((run) => blocks(section(run, problemsOf(run.head), room)))];
    if (bytes(parts) <= MOST_BYTES) return parts;
  }
  while (bytes(parts) > MOST_BYTES) parts.pop();
  return [...parts, `No room for ${plural(runs.length + 1 - parts.length, "more suite")}.\n`];
}

function title({ runs, problems, warnings }: Findings): string {
  if (exitOf(problems) === EXIT.worse) return `${SIGNS.bad} Stillpass: worse`;
  if (problems.length > 0) return `${SIGNS.warn} Stillpass: no answer`;
  if (!runs.some(({ head }) => head.baseline || head.threshold !== undefined))
    return "Stillpass: nothing gates this run";
  return warnings.length > 0 ? `${SIGNS.warn} Stillpass: passed, with warnings` : `${SIGNS.good} Stillpass: passed`;
}

function notes(label: string, faults: Fault[]): string {
  const line = (fault: Fault): string =>
    `- **${label}:** ${text(describeFault({ ...fault, file: fault.file && relative(".", fault.file) }), 300)}`;
  const more = faults.length > MOST_NOTES ? [`- And ${formatCount(faults.length - MOST_NOTES)} more.`] : [];
  return [...faults.slice(0, MOST_NOTES).map(line), ...more].join("\n");
}

function section(run: StoredRun, problems: Problem[], room: number): string[] {
  const { head } = run;
  const words = head.baseline && verdictWords(head.baseline, head);
  const tone = problems.length === 0 ? words?.tone : exitOf(problems) === EXIT.worse ? "bad" : "warn";
  const facts = [
    ...(head.baseline ? [{ label: "Cases", text: standingCounts(head.baseline).join(" · ") }] : []),
    ...(words?.facts ?? []),
    { label: "Result", text: rates(head).join(" · ") },
    { label: "Run", text: [head.id, ...aboutRun(head), ...effort(head)].join(" · ") },
  ];
  return [
    `### ${tone ? `${SIGNS[tone]} ` : ""}${text(head.suite, 100)}${words ? `: ${words.headline}` : ""}`,
    words?.why ?? "",
    facts.map((fact) => `- **${fact.label}:** ${text(fact.text, 400)}`).join("\n"),
    ...notesOf(head).map((note) => text(note, 1000)),
    ...(room === 0 ? [] : head.baseline ? standings(run, head.baseline, room) : failures(run, room)),
  ];
}

function standings(run: StoredRun, report: BaselineReport, room: number): string[] {
  const rows = standingRows(run, report, room).filter(({ status }) => status !== "unchanged");
  const { titles, cells } = passColumns(rows);
  const left = notListed(report, rows);
  return [
    table(
      ["case", ...titles, "standing", "first failure"],
      rows.map((row) => [text(row.name, 80), ...cells(row), STANDINGS[row.status].word, text(row.trouble ?? "", 200)]),
    ),
    left && rows.length > 0 ? `Not listed: ${left}.` : "",
    ...settlements(report, rows),
  ];
}

function failures(run: StoredRun, room: number): string[] {
  const rows: string[][] = [];
  let troubled = 0;
  for (const result of run.cases()) {
    const trouble = firstTrouble(result);
    if (trouble && ++troubled <= room)
      rows.push([text(result.name, 80), passes(result), text(troubleText(trouble), 200)]);
  }
  const left = troubled - rows.length;
  return [
    table(["case", "passed", "first failure"], rows),
    left > 0 ? `Not listed: ${formatCount(left)} more with failures or errors.` : "",
  ];
}

function table(titles: string[], rows: string[][]): string {
  const lines = [titles, titles.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return rows.length > 0 ? lines.join("\n") : "";
}

function blocks(parts: string[]): string {
  return parts.flatMap((part) => (part ? `${part}\n\n` : [])).join("");
}

/**
 * Text for the middle of a line. GitHub finds mentions, references, emoji and bare addresses after it has undone the
 * escapes, so those are broken up by a zero-width space.
 */
function text(raw: string, limit: number): string {
  return oneLine(raw.toWellFormed(), limit)
    .replace(/(?:[#:]|(?<!pass)@|@(?!\d+ ))(?=\S)|www(?=\.)|GH(?=-\d)/gi, "$&\u200b")
    .replace(/[\\`*_[\]|~$#]/g, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}
