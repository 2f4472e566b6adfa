/** Turns another tool's outcomes into a run in memory, by the same writer that stores Stillpass's own. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as z from "zod/mini";
import { type Attempt, type CaseResult, type RunHead, RunWriter, type StoredRun } from "../../artifact/index.js";
import { type Fault, type StillpassError, usageError } from "../../base/errors.js";
import { hashOf } from "../../base/hash.js";
import type { Json } from "../../base/json.js";
import type { Masker } from "../../base/mask.js";
import type { CheckResult } from "../../checks/types.js";
import { nameCase } from "../../suite/resolve/case-names.js";
import { fieldName } from "../../suite/resolve/faults.js";

export const MAX_MEGABYTES = 200;

export type ImportedAttempt = Pick<Attempt, "status" | "reason" | "output" | "usd" | "seconds" | "checks">;

export interface ImportedCase {
  name: string;
  input?: Json;
  reference?: Json;
  /** What decides an attempt, beside the reference. */
  grading?: unknown;
  attempts: ImportedAttempt[];
}

export interface ImportedRun {
  tool: NonNullable<RunHead["importedFrom"]>;
  id: string;
  suite: string;
  startedAt: Date;
  durationMs: number;
  models: string[];
  /** What tells one version of the agent from another. */
  config?: unknown;
  stoppedBy?: Fault;
  cases: ImportedCase[];
}

export function invalidResults(file: string, cause: string, hint?: string): StillpassError {
  return usageError("run.invalid", `These results cannot be read: ${cause}.`, { file, hint });
}

export function validated<T>(file: string, schema: z.ZodMiniType<T>, value: unknown, at: PropertyKey[] = []): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw invalidResults(file, `${fieldName([...at, ...(error.issues[0]?.path ?? [])])} is missing or wrong`);
  return data;
}

/** A number from 0 to 1 is a score. Any other is a metric. */
export function measured(value: number): Pick<CheckResult, "score" | "metrics"> {
  return value >= 0 && value <= 1 ? { score: value } : { metrics: { value } };
}

export function toStoredRun(file: string, part: string | undefined, run: ImportedRun, masker: Masker): StoredRun {
  if (run.cases.length === 0) throw invalidResults(file, "they hold no case");
  const specs = run.cases.map(({ name, input, reference, grading }) => ({
    name: masker.text(name) === name ? name : nameCase({ name }, [], masker.text),
    inputHash: hashOf([input]),
    gradingHash: hashOf([reference, grading]),
    turns: input === undefined ? [] : [input],
    reference,
  }));
  const scratch = mkdtempSync(join(tmpdir(), "stillpass-results-"));
  try {
    const startedAt = run.startedAt.toISOString();
    const header = {
      id: "imported",
      suite: masker.text(run.suite),
      startedAt,
      configHash: hashOf([run.models, run.config]),
    };
    const writer = RunWriter.begin(scratch, header, specs, masker);
    try {
      for (const [index, { attempts }] of run.cases.entries()) {
        for (const [at, attempt] of attempts.entries()) {
          const checks = attempt.checks.map((check) => ({ ...check, name: masker.text(check.name) }));
          writer.results.add(index, { id: `${index + 1}-${at + 1}`, repeat: at + 1, ...attempt, checks, trace: null });
          if (attempt.usd !== null || attempt.status !== "error") writer.results.charge({ usd: attempt.usd });
        }
      }
      const own = writer.head(run.startedAt.getTime() + run.durationMs, run.stoppedBy);
      const head = { ...own, id: run.id, models: run.models.map(masker.text), importedFrom: run.tool };
      const cases = [...writer.write(head).cases()];
      return {
        path: part === undefined ? file : `${file}#${part}`,
        head,
        cases: (indexes) => indexes?.map((index) => cases[index] as CaseResult) ?? cases,
      };
    } finally {
      writer.close();
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
