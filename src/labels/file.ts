/** A suite's labels: a JSON line each, or a table from a spreadsheet. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { appendLine, editFile } from "../base/edit-file.js";
import { EXIT, type ExitCode, type Fault, StillpassError, usageError } from "../base/errors.js";
import { isObject, parseJson } from "../base/json.js";
import { formatCount } from "../base/text.js";
import { suiteFile } from "../run/store.js";
import { isPrivate, privateFolder } from "../suite/case-file/kept.js";
import { Faults } from "../suite/faults.js";
import { readText } from "../suite/source.js";
import { listKnown } from "../suite/spelling.js";
import { BadLabel, type Label, labelField, labelKey, parseLabel } from "./label.js";

const MAX_MEGABYTES = 50;
const MAX_FAULTS = 20;
const TABLE = /\.[ct]sv$/i;
const NEEDED = ["id", "judge", "labeler", "passed"];
const OPINION = new Set<unknown>(["passed", "score", "tags", "note"]);

export interface Labels {
  file: string;
  labels: (Label & { line: number })[];
}

interface Row {
  line: number;
  /** `undefined` for a line that is no JSON object. */
  entries: [string, unknown][] | undefined;
}

export function labelsFile(root: string, suite: string): string {
  return suiteFile(join(isPrivate(suite) ? privateFolder(root) : join(root, "evals"), "labels"), suite, ".jsonl");
}

export function invalidLabels(
  file: string,
  found: Pick<Fault, "line" | "message" | "hint">[],
  exit: ExitCode = EXIT.usage,
): StillpassError {
  const more =
    found.length > MAX_FAULTS ? [{ message: `${formatCount(found.length - MAX_FAULTS)} more are wrong.` }] : [];
  const faults = [...found.slice(0, MAX_FAULTS), ...more].map((fault) => ({ ...fault, code: "labels.invalid", file }));
  return new StillpassError(exit, faults);
}

/** Throws `labels.not-found`, or `labels.invalid` with each wrong line. */
export async function readLabels(file: string): Promise<Labels> {
  if (!existsSync(file)) {
    const hint = "Write one as docs/guides/judges.md shows, or name yours with --labels.";
    throw usageError("labels.not-found", "There is no such file of labels.", { file, hint });
  }
  const text = await readText(file, MAX_MEGABYTES);
  return labelsIn(file, TABLE.test(file) ? await tableRows(file, text) : jsonRows(text.split("\n")), EXIT.usage);
}

/** Adds the label, or replaces that of the same attempt, judge and labeler. Other lines and unknown fields stay. */
export async function saveLabel(file: string, label: Label): Promise<void> {
  if (TABLE.test(file)) throw usageError("labels.read-only", "Labels are saved to JSONL files only.", { file });
  await editFile(file, (text) => {
    const lines = text.split(/(?<=\n|\r(?!\n))/);
    const rows = jsonRows(lines);
    const key = labelKey(label);
    const earlier = labelsIn(file, rows, EXIT.conflict).labels.findIndex((other) => labelKey(other) === key);
    const { line, entries = [] } = rows[earlier] ?? {};
    const unknown = entries.filter(([name]) => !labelField(name));
    const json = JSON.stringify({ ...parseLabel(Object.entries(label)), ...Object.fromEntries(unknown) });
    if (line === undefined) return appendLine(text, json);
    return lines.map((old, index) => (index === line - 1 ? old.replace(/\{.*\}/s, () => json) : old)).join("");
  });
}

function jsonRows(lines: string[]): Row[] {
  return lines.flatMap((text, index) => {
    if (text.trim() === "") return [];
    const value = parseJson(text.trim());
    return { line: index + 1, entries: isObject(value) ? Object.entries(value) : undefined };
  });
}

async function tableRows(file: string, text: string): Promise<Row[]> {
  const { parseDelimited } = await import("../suite/case-file/delimited.js");
  const faults = new Faults();
  const { columns, rows, headerLine, placeOf } = parseDelimited(file, text, (name) => !!labelField(name), faults);
  const missing = NEEDED.find((field) => !columns.some((name) => labelField(name) === field));
  if (missing) {
    const message = `No column is named \`${missing}\`.`;
    throw invalidLabels(file, [{ line: headerLine, message, hint: listKnown(columns) }]);
  }
  if (faults.count > 0) {
    const reword = (fault: Fault): Fault => ({ ...fault, message: fault.message.replace("The case", "The row") });
    throw invalidLabels(file, (faults.toError() as StillpassError).faults.map(reword));
  }
  return rows.flatMap((cells, row) => {
    const entries = columns.map((name, column): [string, unknown] => [name, cells[column]]);
    // A sheet lists attempts that nobody has got to yet.
    if (!entries.some(([name, cell]) => cell !== undefined && OPINION.has(labelField(name)))) return [];
    return { line: placeOf(row).lineOf([]) as number, entries };
  });
}

function labelsIn(file: string, rows: Row[], exit: ExitCode): Labels {
  const labels = new Map<string, Labels["labels"][number]>();
  const wrong: { line: number; message: string }[] = [];
  for (const { line, entries } of rows) {
    try {
      if (!entries) throw new BadLabel("This is not a label. Each line must hold one whole JSON object.");
      const label = parseLabel(entries);
      const twin = labels.get(labelKey(label));
      if (twin) {
        const { labeler, judge } = label;
        throw new BadLabel(`${labeler} labelled this attempt for "${judge}" on line ${twin.line} too. Remove one.`);
      }
      labels.set(labelKey(label), { ...label, line });
    } catch (thrown) {
      if (!(thrown instanceof BadLabel)) throw thrown;
      wrong.push({ line, message: thrown.message });
    }
  }
  if (wrong.length > 0) throw invalidLabels(file, wrong, exit);
  return { file, labels: [...labels.values()] };
}
