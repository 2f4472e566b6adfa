/** Groups like failures, by their causes and their calls, and chooses a spread of them. It calls no model. */
import { groupBy } from "../../base/group-by.js";
import { asText } from "../../base/json.js";
import { causesOf } from "../../differences/index.js";
import type { Job } from "../job.js";
import type { JobScore } from "../queries.js";

const MAX_CALLS = 12;
/** One tool this often in a row is a loop, and a kind of its own. */
const LOOP_FROM = 3;
/** Of each text, for comparing jobs within a group. */
const MAX_TEXT_LENGTH = 1000;
/** After this many of its jobs could not be kept, a group is given up. */
const MAX_REFUSALS = 20;

export interface Failure {
  job: string;
  /** What went wrong, without the values that differ from job to job. */
  cause: string;
  calls: string;
  /** The words of its error, its user's comment and its judges' reasons; then those of its input and tool results. */
  words: [why: string[], what: string[]];
}

/** `failedBy` are the verdicts of the judges that failed it. */
export function failureOf(job: Job, failedBy: Pick<JobScore, "judge" | "reason">[]): Failure {
  const { id, input, error, feedback, rating, status, trace } = job;
  const tools = (trace?.steps ?? []).filter((step) => step.kind === "tool");
  const causes = [
    ...(status === "failed"
      ? causesOf({ status, reason: error, checks: [] }).map(({ title }) => `error: ${title}`)
      : []),
    ...(status === "incomplete" ? ["no answer"] : []),
    ...tools.flatMap(({ name, status }) => (status === "failed" ? `${name} failed` : [])).sort(),
    ...failedBy.map(({ judge }) => `failed by the judge ${judge}`).sort(),
  ];
  // Few users give feedback, so it would only split the failures whose cause is known.
  if (causes.length === 0) causes.push(rating === "negative" ? "negative feedback" : "no known fault");
  return {
    job: id,
    cause: [...new Set(causes)].join("; "),
    calls: tools.length > 0 ? callsOf(tools.map(({ name }) => name)) : trace ? "no tool calls" : "calls unknown",
    words: [
      wordsIn([error, feedback?.comment, ...failedBy.map(({ reason }) => reason)]),
      wordsIn([input, ...tools.slice(0, MAX_CALLS).map(({ result }) => result)].map(asText)),
    ],
  };
}

function callsOf(names: string[]): string {
  const runs: { name: string; count: number }[] = [];
  for (const name of names) {
    const last = runs.at(-1);
    if (last?.name === name) last.count++;
    else runs.push({ name, count: 1 });
  }
  const shown = runs.slice(0, MAX_CALLS).map(({ name, count }) => (count >= LOOP_FROM ? `${name} (repeated)` : name));
  return [...shown, ...(runs.length > MAX_CALLS ? ["…"] : [])].join(" → ");
}

function wordsIn(texts: (string | undefined)[]): string[] {
  const words = texts.flatMap(
    (text = "") =>
      text
        .slice(0, MAX_TEXT_LENGTH)
        .toLowerCase()
        .match(/[\p{L}\p{M}]+/gu) ?? [],
  );
  return [...new Set(words)];
}

/** Each cause's largest group comes before any cause's second, so that one cause with many orders of calls crowds out none. */
export function groupFailures(failures: Failure[]): Failure[][] {
  const bySize = (a: unknown[], b: unknown[]): number => b.length - a.length;
  return [...groupBy(failures, ({ cause }) => cause).values()]
    .sort(bySize)
    .flatMap((ofCause) => [...[...groupBy(ofCause, ({ calls }) => calls).values()].sort(bySize).entries()])
    .sort(([a], [b]) => a - b)
    .map(([, group]) => group);
}

/**
 * By group, what `take` made of its chosen jobs. Every group gets a place before any gets two, and further places go by
 * the square root of a group's size. `take` gives `undefined` for a job that cannot be kept.
 */
export async function spread<Taken>(
  groups: Failure[][],
  limit: number,
  take: (failure: Failure) => Promise<Taken | undefined>,
): Promise<Taken[][]> {
  const all = groups.map((group) => ({ size: group.length, order: varied(group), taken: [] as Taken[], refusals: 0 }));
  const claimOf = ({ size, taken }: (typeof all)[number]): number =>
    taken.length === 0 ? Number.POSITIVE_INFINITY : Math.sqrt(size) / (taken.length + 1);
  const open = new Set(all);
  for (let count = 0; count < limit && open.size > 0; ) {
    const group = [...open].reduce((best, other) => (claimOf(other) > claimOf(best) ? other : best));
    const { done, value } = group.order.next();
    const taken = done ? undefined : await take(value);
    if (taken !== undefined) {
      group.taken.push(taken);
      count++;
    } else if (done || ++group.refusals >= MAX_REFUSALS) open.delete(group);
  }
  return all.map(({ taken }) => taken);
}

/** Each next job has the most of the group's common words that no earlier one has, so it is typical of what they lack. */
function* varied(group: Failure[]): Generator<Failure, undefined> {
  const [why, what] = [new Map<string, number>(), new Map<string, number>()];
  const tiers = [why, what];
  // A word that only one job has says nothing of a kind.
  for (const { words } of group)
    for (const [tier, others] of tiers.entries())
      for (const word of words[tier] ?? []) others.set(word, (others.get(word) ?? -1) + 1);
  const gain = (words: string[], others: Map<string, number>): number =>
    words.reduce((sum, word) => sum + (others.get(word) ?? 0), 0);
  for (const left = new Set(group); left.size > 0; ) {
    const { failure } = [...left]
      .map((failure) => ({ failure, first: gain(failure.words[0], why), second: gain(failure.words[1], what) }))
      .reduce((best, other) => ((other.first - best.first || other.second - best.second) > 0 ? other : best));
    left.delete(failure);
    for (const [tier, others] of tiers.entries()) for (const word of failure.words[tier] ?? []) others.delete(word);
    yield failure;
  }
  return undefined;
}
