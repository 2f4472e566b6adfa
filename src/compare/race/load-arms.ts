/** Loads a race's arms, each challenger as a pair with the one base. */
import { usageError } from "../../base/errors.js";
import { hashOf } from "../../base/hash.js";
import { type LoadedSuite, releaseHosts } from "../../loader/index.js";
import type { CompareContext } from "../context.js";
import type { ComparisonRequest } from "../options.js";
import { type ArmPair, loadArmPair } from "../pairing.js";
import { type ComparisonResumption, mismatch } from "../resume.js";
import { armsOf, challengersOf } from "../variant.js";

export type ArmPairs = [ArmPair, ...ArmPair[]];

export const fingerprintOf = (pairs: ArmPair[]): string => hashOf(pairs.map(({ fingerprint }) => fingerprint));

export async function loadRaceArms(
  context: CompareContext,
  suites: LoadedSuite[],
  request: ComparisonRequest,
  resumption: ComparisonResumption | undefined,
): Promise<ArmPairs> {
  const [own, another] = suites as [LoadedSuite, LoadedSuite?];
  if (another) {
    throw usageError("usage.option-value", `A race takes one suite, and "${request.target}" has ${suites.length}.`, {
      hint: `Name one by its file. They are ${suites.map(({ spec }) => spec.name).join(", ")}.`,
    });
  }
  const named = resumption?.challengers?.map((variant) => ({ base: resumption.arms.base, variant })) ?? [];
  if (!resumption)
    for (const parts of challengersOf(request)) named.push(await armsOf(parts, request.base ?? "HEAD", context));
  const pairs: ArmPair[] = [];
  for (const arms of named) {
    const pair = await loadArmPair(context, own, arms, request, { base: pairs[0]?.arms.base });
    // Its hosts start again with its first attempt, so that a plan of many arms does not hold many processes.
    releaseHosts(pair.arms.variant.suite);
    pairs.push(pair);
  }
  if (resumption && resumption.fingerprint !== fingerprintOf(pairs))
    throw mismatch(resumption.earlier.id, "one of its agents has changed since it began");
  return pairs as ArmPairs;
}
