/** Finds the commits that behave as a neighbour does, so that the search need not pay to tell them apart. */
import type { Attempt, StoredRun } from "../artifact/index.js";
import type { ResultsOf, SearchPlan } from "../explain/search-plan.js";
import { isScored, rateOf, tallyOf } from "../stats/cases.js";
import type { Tally } from "../stats/reliability.js";
import { canBeFollowed, type Recording } from "./likeness.js";

/** The most attempts that are followed, and the most of one case. */
const MAX_RECORDINGS = 48;
const MAX_OF_A_CASE = 3;

interface AlikeOptions {
  cases: SearchPlan<number>["cases"];
  /** The position of the bad commit. */
  last: number;
  /** Whether the commit at this position follows each list. */
  follows(position: number, lists: Recording[][]): Promise<boolean[]>;
}

export class AlikeCommits {
  /** By the position of each commit that was compared: the positions that it is like. */
  readonly compared: Map<number, number[]>;
  readonly #options: AlikeOptions;
  /** By the position of an end: the attempts of the baseline or of the gate, which that commit follows. */
  readonly #stored = new Map<number, Recording[]>();

  constructor(options: AlikeOptions, compared: Iterable<[number, number[]]>) {
    this.#options = options;
    this.compared = new Map(compared);
  }

  /** A stored run stands for an end only if that commit follows it. It may have run at another, or with uncommitted changes. */
  async useRun(end: number, run: StoredRun): Promise<void> {
    const wanted = this.#fallen(() => undefined).slice(0, MAX_RECORDINGS);
    const attempts = new Map<string, Attempt[]>(wanted.map((index) => [this.#nameOf(index), []]));
    for (const result of run.cases()) if (attempts.has(result.name)) attempts.set(result.name, result.attempts);
    const recordings = chosen(wanted, (index) => attempts.get(this.#nameOf(index)) ?? []);
    if (recordings.length > 0 && (await this.#options.follows(end, [recordings]))[0]) this.#stored.set(end, recordings);
  }

  /** Those of the nearest known commits, before and after it, that a commit is like. */
  async likeOf(position: number, resultsOf: ResultsOf<number>): Promise<number[]> {
    const known = this.compared.get(position);
    if (known) return known;
    const fallen = this.#fallen(resultsOf);
    const neighbours = [-1, 1].flatMap((step) => {
      for (let at = position + step; at >= 0 && at <= this.#options.last; at += step) {
        const recordings = this.#recordingsOf(at, fallen, resultsOf);
        if (recordings.length > 0) return { at, recordings };
      }
      return [];
    });
    const lists = neighbours.map(({ recordings }) => recordings);
    const answers = lists.length > 0 ? await this.#options.follows(position, lists) : [];
    const like = neighbours.filter((_, side) => answers[side]).map(({ at }) => at);
    this.compared.set(position, like);
    return like;
  }

  /** How many commits lie after one that they are like. */
  get count(): number {
    const alike = new Set<number>();
    for (const [position, others] of this.compared)
      for (const other of others)
        for (let at = Math.min(position, other); at < Math.max(position, other); at++) alike.add(at);
    return alike.size;
  }

  /** A commit that has not run has those of the one that it is like. */
  #recordingsOf(position: number, fallen: number[], resultsOf: ResultsOf<number>): Recording[] {
    const results = resultsOf(position);
    const own = results
      ? chosen(fallen, (index) => Array.from(results.read(results.attempts[index] ?? []), ([, attempt]) => attempt))
      : [];
    const [other] = this.compared.get(position) ?? [];
    const more =
      other === undefined ? (this.#stored.get(position) ?? []) : this.#recordingsOf(other, fallen, resultsOf);
    return [...more, ...own].slice(0, MAX_RECORDINGS);
  }

  /** The cases that did worse at the bad end than at the good one, by index, the largest drop first. */
  #fallen(resultsOf: ResultsOf<number>): number[] {
    const rateAt = (end: number, index: number, known: Tally): number => {
      const fresh = tallyOf(resultsOf(end)?.attempts[index] ?? [], isScored);
      return rateOf(known.scored > 0 ? known : fresh);
    };
    return this.#options.cases
      .map(({ good, bad }, index) => ({ index, drop: rateAt(0, index, good) - rateAt(this.#options.last, index, bad) }))
      .filter(({ drop }) => drop > 0)
      .sort((a, b) => b.drop - a.drop)
      .map(({ index }) => index);
  }

  #nameOf(index: number): string {
    return this.#options.cases[index]?.name as string;
  }
}

function chosen(cases: number[], attemptsOf: (index: number) => Attempt[]): Recording[] {
  const recordings: Recording[] = [];
  for (const index of cases) {
    if (recordings.length >= MAX_RECORDINGS) break;
    for (const attempt of attemptsOf(index).filter(canBeFollowed).slice(0, MAX_OF_A_CASE))
      recordings.push({ case: index, attempt });
  }
  return recordings;
}
