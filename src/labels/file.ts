/** A suite's labels: a JSON line each, or any other table. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { suiteFile } from "../artifact/index.js";
import { appendLine, editFile } from "../base/edit-file.js";
import { EXIT, type ExitCode, type Fault, StillpassError, usageError } from "../base/errors.js";
import { parseJsonOrThrow, stringifyJson } from "../base/json.js";
import { formatCount } from "../base/text.js";
import { isPrivate, privateFolder } from "../suite/case-file/kept.js";
import { linesWithEnds, withNewlines } from "../suite/files/source.js";
import { Faults } from "../suite/resolve/faults.js";
import { listKnown } from "../suite/spelling.js";
import { formatOf, parseTable, readTable } from "../suite/tables/read.js";
import type { Table } from "../suite/tables/table.js";
import { BadLabel, type Label, labelField, labelKey, parseLabel } from "./label.js";

const MAX_MEGABYTES = 50;
const MAX_FAULTS = 20;
const NEEDED = ["id", "judge", "labeler", "passed"];
const OPINION = new Set<unknown>(["passed", "score", "tags", "note"]);
const COLUMNS = { isKnown: (name: string): boolean => labelField(name) !== undefined };

export interface LabelFile {
  file: string;
  labels: (Label & { line: number })[];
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
  const faults = [...found.slice(0, MAX_FAULTS), ...more].map((fault) => ({
    ...fault,
    code: "labels.invalid" as const,
    file,
  }));
  return new StillpassError(exit, faults);
}

/** Throws `labels.not-found`, or `labels.invalid` with each wrong line. */
export async function readLabels(file: string): Promise<LabelFile> {
  if (!existsSync(file)) {
    const hint =
      "Label some attempts in stillpass ui, or in the sheet that stillpass calibrate --sheet labels.csv writes.";
    throw usageError("labels.not-found", "There is no such file of labels.", { file, hint });
  }
  return labelsIn(file, (faults) => readTable(file, MAX_MEGABYTES, COLUMNS, faults), EXIT.usage);
}

/** Adds the label, or replaces that of the same attempt, judge and labeler. Other lines and unknown fields stay. */
export async function saveLabel(file: string, label: Label): Promise<void> {
  if (formatOf(file) !== "lines")
    throw usageError("labels.read-only", "Labels are saved to JSONL files only.", { file });
  await editFile(file, async (text) => {
    const read = (faults: Faults): Promise<Table> => parseTable(file, withNewlines(text), COLUMNS, faults);
    const key = labelKey(label);
    const earlier = (await labelsIn(file, read, EXIT.conflict)).labels.find((other) => labelKey(other) === key);
    const fields = parseLabel(Object.entries(label));
    if (!earlier) return appendLine(text, stringifyJson(fields));
    const replaced = (old: string): string => {
      const unknown = Object.entries(parseJsonOrThrow<object>(old)).filter(([name]) => !labelField(name));
      return stringifyJson({ ...fields, ...Object.fromEntries(unknown) });
    };
    return linesWithEnds(text)
      .map((line, index) => (index === earlier.line - 1 ? line.replace(/\{.*\}/s, replaced) : line))
      .join("");
  });
}

async function labelsIn(file: string, read: (faults: Faults) => Promise<Table>, exit: ExitCode): Promise<LabelFile> {
  const faults = new Faults();
  const table = await read(faults).catch(faults.keepThrown);
  if (!table) throw invalidLabels(file, faults.errors, exit);
  const { columns, rows, textCells, headerLine, placeOf } = table;
  const fields = columns.map(labelField);
  const missing = textCells && NEEDED.find((field) => !fields.includes(field as keyof Label));
  if (missing) {
    const message = `No column is named \`${missing}\`.`;
    throw invalidLabels(file, [{ line: headerLine, message, hint: listKnown(columns) }], exit);
  }

  const labels = new Map<string, LabelFile["labels"][number]>();
  const wrong: Pick<Fault, "line" | "message">[] = [...faults.errors];
  for (const [row, cells] of rows.entries()) {
    // A sheet lists attempts that nobody has got to yet.
    if (textCells && !fields.some((field, column) => cells[column] !== undefined && OPINION.has(field))) continue;
    const { path, lineOf } = placeOf(row);
    const line = lineOf(path) as number;
    try {
      const label = parseLabel(columns.map((name, column) => [name, cells[column]]));
      const duplicate = labels.get(labelKey(label));
      if (duplicate) {
        const { labeler, judge } = label;
        throw new BadLabel(
          `${labeler} labelled this attempt for "${judge}" on line ${duplicate.line} too. Remove one.`,
        );
      }
      labels.set(labelKey(label), { ...label, line });
    } catch (thrown) {
      if (!(thrown instanceof BadLabel)) throw thrown;
      wrong.push({ line, message: thrown.message });
    }
  }
  wrong.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (wrong.length > 0) throw invalidLabels(file, wrong, exit);
  return { file, labels: [...labels.values()] };
}
