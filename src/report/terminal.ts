/** A run as a table for the terminal. */
import { formatCount, plural } from "../base/text.js";
import type { Attempt, CaseResult, StoredRun } from "../run/artifact.js";
import { caseTable, type Ink, indented, oneLine, shellWord } from "./ink.js";
import { standingLines, verdictLines } from "./terminal-gate.js";
import { aboutRun, effort, firstTrouble, isUnstable, notesOf, rates, troubleText } from "./words.js";

const MOST_ROWS = 60;
const MOST_MARKS = 12;
const REASON_LINES = 6;
const MARKS = { passed: ["green", "✓"], failed: ["red", "✗"], error: ["yellow", "?"] } as const;

interface Row {
  cells: string[];
  /** The first failure. */
  below: string[];
}

export interface Listing {
  /** Without it, a long table keeps only the cases that need a look. */
  all?: boolean;
  /** The run as the user named it. Default: its id. */
  reference?: string;
  /** The command that prints this again. Default: `show` with the reference. */
  command?: string;
}

export function runLines(run: StoredRun, ink: Ink, listing: Listing = {}): string[] {
  const { head } = run;
  const { all = false, reference = head.id, command = `show ${shellWord(reference)}` } = listing;
  const listAll = `To list all: stillpass ${command} --all`;
  return [
    [ink("bold", oneLine(head.suite, 100)), ...aboutRun(head).map((fact) => oneLine(fact, 200))].join(" · "),
    "",
    ...(head.baseline
      ? standingLines(run, head.baseline, ink, all ? Infinity : MOST_ROWS, listAll)
      : attemptLines(run, ink, all, listAll)),
    "",
    ink("bold", rates(head).join(" · ")),
    effort(head).join(" · "),
    ...notesOf(head).map((note) => ink("yellow", oneLine(note, 1000))),
    ...(head.baseline ? ["", ...verdictLines(head.baseline, head, ink, reference)] : []),
  ];
}

function attemptLines(run: StoredRun, ink: Ink, all: boolean, listAll: string): string[] {
  const { repeats: k, summary } = run.head;
  const everyCase = all || summary.cases <= MOST_ROWS;
  const rows: Row[] = [];
  let troubled = 0;
  for (const result of everyCase || summary.passed < summary.attempts ? run.cases() : []) {
    const trouble = firstTrouble(result);
    if (trouble) troubled++;
    if (everyCase || (trouble && troubled <= MOST_ROWS)) rows.push(rowOf(result, trouble, k, ink));
  }

  const titles = ["case", "attempts", ...(k > 1 ? [`pass@${k}`, `pass^${k}`, ""] : [])].map((title) =>
    ink("dim", title),
  );
  const [header = "", ...lines] = caseTable([titles, ...rows.map(({ cells }) => cells)]);
  const hidden = [
    ...(troubled > rows.length ? [`${formatCount(troubled - rows.length)} more with failures or errors`] : []),
    ...(summary.cases > troubled ? [`${plural(summary.cases - troubled, "case")} without a failure`] : []),
  ];
  return [
    ...(rows.length > 0 ? [header, ...lines.flatMap((line, index) => [line, ...(rows[index]?.below ?? [])])] : []),
    ...(everyCase ? [] : [ink("dim", `Not listed: ${hidden.join(", and ")}. ${listAll}`)]),
  ];
}

export function mark({ status }: Pick<Attempt, "status">, ink: Ink): string {
  return ink(MARKS[status][0], MARKS[status][1]);
}

function rowOf(result: CaseResult, trouble: Attempt | undefined, k: number, ink: Ink): Row {
  const { name, passed, scored, attempts } = result;
  const marks =
    attempts.length <= MOST_MARKS ? attempts.map((attempt) => mark(attempt, ink)).join("") : `${passed}/${scored}`;
  // With attempts missing, only what no further attempt could change is known.
  const whole = scored >= k;
  const passAt = passed > 0 ? "yes" : whole ? "no" : "?";
  const passHat = passed < scored ? "no" : whole ? "yes" : "?";
  return {
    cells: [
      oneLine(name, 60),
      marks || "not run",
      ...(k > 1 ? [passAt, passHat, isUnstable(result) ? ink("yellow", "unstable") : ""] : []),
    ],
    below: trouble ? indented(troubleText(trouble), "  ", REASON_LINES).map((line) => ink("dim", line)) : [],
  };
}
