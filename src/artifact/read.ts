import * as z from "zod/mini";
import { type StillpassError, usageError } from "../base/errors.js";
import { isObject, parseJsonOrThrow } from "../base/json.js";
import { messageOf } from "../base/text.js";
import {
  ARTIFACT_KIND,
  ARTIFACT_VERSION,
  type Artifact,
  type CaseResult,
  type RunHead,
  type StoredRun,
} from "./format.js";
import { splitJsonFile } from "./json-ranges.js";
import { casesAt } from "./write.js";

const MAX_HEAD_SIZE = 64 * 2 ** 20;
/** Cases from which a compiled schema pays for itself. */
const WORTH_COMPILING = 500;
const count = z.int().check(z.minimum(0));
const unknownOr = z.nullable(z.number());

const headSchema = z.object({
  id: z.string(),
  suite: z.string(),
  repeats: z.int().check(z.minimum(1)),
  status: z.enum(["complete", "budget", "interrupted"]),
  startedAt: z.string(),
  endedAt: z.string(),
  configHash: z.string(),
  models: z.array(z.string()),
  regression: z.catchall(
    z.object({
      metrics: z.optional(
        z.record(z.string(), z.object({ better: z.string(), limit: z.union([z.number(), z.string()]) })),
      ),
      tags: z.optional(z.union([z.boolean(), z.array(z.string())])),
    }),
    z.number(),
  ),
  summary: z.object({
    cases: count,
    attempts: count,
    unscored: count,
    passRate: unknownOr,
    passAtK: z.array(unknownOr),
    passHatK: z.array(unknownOr),
    spentUsd: unknownOr,
  }),
  cases: z.array(z.literal(0)),
  requests: z.optional(z.record(z.string(), z.unknown())),
});

const caseSchema = z.object({
  name: z.string(),
  inputHash: z.string(),
  gradingHash: z.string(),
  passed: count,
  scored: count,
  attempts: z.array(
    z.object({
      repeat: z.int().check(z.minimum(1)),
      status: z.enum(["passed", "failed", "error"]),
      reason: z.optional(z.string()),
      usd: unknownOr,
      seconds: unknownOr,
      checks: z.array(z.unknown()),
    }),
  ),
});

/** The one reader of artifacts. It takes any layout of the JSON, and holds one case in memory at a time. */
export function readArtifact(path: string): StoredRun {
  return open(path, false);
}

/** For a run in its own folder, which was written whole and has its cases last. It does not read them. */
export function readOwnHead(path: string): RunHead {
  return open(path, true).head;
}

function open(path: string, headOnly: boolean): StoredRun {
  const invalid = (cause: string, hint?: string): StillpassError =>
    usageError("run.invalid", `This is not a run that Stillpass can read: ${cause}.`, { file: path, hint });
  const valid = <T>(schema: z.ZodMiniType, value: unknown, at: PropertyKey[]): T => {
    const issue = schema.safeParse(value).error?.issues[0];
    if (issue) throw invalid(`${[...at, ...issue.path].join(".")} is missing or wrong`);
    return value as T;
  };

  let parsed: unknown;
  let ranges: ReturnType<typeof splitJsonFile>["items"];
  try {
    const { rest, items } = splitJsonFile(path, "cases", MAX_HEAD_SIZE, headOnly);
    [parsed, ranges] = [parseJsonOrThrow(rest), items];
  } catch (thrown) {
    if (thrown instanceof SyntaxError) throw invalid("it is not whole JSON", "Was it cut short?");
    throw usageError("run.not-found", `The run cannot be read: ${messageOf(thrown)}.`, { file: path });
  }
  if (!isObject(parsed) || parsed.kind !== ARTIFACT_KIND) {
    throw invalid(
      `its "kind" is not "${ARTIFACT_KIND}"`,
      "Give the file that --report wrote, or the results of promptfoo or Inspect.",
    );
  }
  if (parsed.version !== 1 && parsed.version !== ARTIFACT_VERSION) {
    const message = `The run is of version ${JSON.stringify(parsed.version)}, and this Stillpass reads up to version ${ARTIFACT_VERSION}.`;
    throw usageError("run.unknown-version", message, { file: path, hint: "Upgrade Stillpass." });
  }
  const { cases: _, requests, ...head } = valid<Artifact>(headSchema, parsed, []);
  if (!headOnly && ranges.length !== head.summary.cases)
    throw invalid(`it holds ${ranges.length} of its ${head.summary.cases} cases`);

  return {
    path,
    head,
    requests,
    *cases(indexes = [...ranges.keys()]) {
      let read = 0;
      const schema = indexes.length > WORTH_COMPILING ? z.compile(caseSchema) : caseSchema;
      try {
        for (const result of casesAt(path, ranges, indexes))
          yield valid<CaseResult>(schema, result, ["cases", indexes[read++] as number]);
      } catch (thrown) {
        throw thrown instanceof SyntaxError ? invalid(`cases.${indexes[read]} is not JSON`) : thrown;
      }
    },
  };
}
