/** Gathers each case's part of the artifact from the suite and the journal. */
import type { JsonObject } from "../base/json.js";
import type { Masker } from "../base/mask.js";
import { isCodeRef, isPattern } from "../suite/describe.js";
import { modelName } from "../suite/helper-models.js";
import type { CaseSpec, CheckSpec } from "../suite/manifest.js";
import type { CaseResult, CheckIdentity } from "./artifact.js";
import type { CaseParts } from "./artifact-write.js";
import type { Journal } from "./journal.js";
import { RangeReader } from "./json-split.js";
import { type Results, tallyOf } from "./results.js";

export function* caseParts(results: Results, journal: Journal, masker: Masker): Iterable<CaseParts> {
  // A case's first attempts lie near each other in the journal, as do its second ones.
  const readers = Array.from({ length: 8 }, () => new RangeReader(journal.path));
  try {
    for (const [index, testCase] of results.cases.entries()) {
      const kept = (results.attempts[index] ?? []).toSorted((a, b) => a.repeat - b.repeat);
      const { name, inputHash, gradingHash } = testCase;
      yield {
        fields: {
          name,
          inputHash,
          gradingHash,
          ...tallyOf(kept),
          ...contentOf(testCase, masker),
          checks: testCase.checks?.map(identityOf),
        },
        attempts: kept.map(({ range, repeat }) => (readers[repeat % readers.length] as RangeReader).read(range)),
      };
    }
  } finally {
    for (const reader of readers) reader.close();
  }
}

export function identityOf({ name, hash }: CheckSpec): CheckIdentity {
  return { name, hash };
}

function contentOf(
  { turns, history, context, reference, expect, tags, user }: CaseSpec,
  masker: Masker,
): Partial<CaseResult> {
  const readable = (_key: string, value: unknown): unknown =>
    isCodeRef(value) ? "[code]" : isPattern(value) ? `/${value.$regex}/${value.flags}` : value;
  const plain =
    expect && (JSON.stringify(expect).includes('{"$') ? JSON.parse(JSON.stringify(expect, readable)) : expect);
  const content = {
    [turns.length === 1 ? "input" : "turns"]: turns.length === 1 ? turns[0] : turns,
    user: user && { goal: user.goal, persona: user.persona, maxTurns: user.maxTurns, model: modelName(user) },
    history,
    context,
    reference,
    expect: plain as JsonObject,
    tags,
  };
  if (!masker.mayApplyTo(JSON.stringify(content))) return content;
  return Object.fromEntries(Object.entries(content).map(([key, value]) => [key, masker.value(value)]));
}
