/** Tells, at no model cost, whether a commit behaves as another did: it follows that one's attempts on their stored replies. */
import { randomBytes } from "node:crypto";
import { type Attempt, outcomeOf, type RunSelection } from "../artifact/index.js";
import { forEachConcurrently } from "../base/concurrency.js";
import { canonicalJson } from "../base/json.js";
import { INTERRUPTION, localExecutor } from "../engine/index.js";
import { Budget } from "../gateway/index.js";
import { type LoadedSuite, releaseHosts } from "../loader/index.js";
import type { CaseSpec } from "../suite/manifest.js";

/** `case` is an index of the suite's cases. */
export interface Recording {
  case: number;
  attempt: Attempt;
}

const SILENT = { onCharge() {}, onRateLimit() {}, onWarning() {} };

/** Without replies, two attempts could only end alike by chance. */
export function canBeFollowed({ replies, status }: Attempt): boolean {
  return replies !== undefined && status !== "error";
}

/** For each list of recordings, whether the suite's agent sends the same requests in every one, and is graded the same. */
export async function follows(
  suite: LoadedSuite,
  lists: readonly (readonly Recording[])[],
  selection: RunSelection,
  signal: AbortSignal | undefined,
): Promise<boolean[]> {
  // The budget is never asked, since a probe ends where it would call a model.
  const { pool, close } = localExecutor(suite, selection, new Budget(0), SILENT);
  const isSame = async ({ case: index, attempt }: Recording): Promise<boolean> => {
    const execution = await pool.execute({
      id: randomBytes(5).toString("hex"),
      repeat: attempt.repeat,
      case: suite.spec.cases[index] as CaseSpec,
      follow: { replies: attempt.replies, notBefore: 0, probe: true },
    });
    const { followed, status, checks, trace } = execution;
    const isUntouched = followed !== undefined && followed.touch === undefined;
    return isUntouched && behaviourOf({ ...attempt, status, checks, trace }) === behaviourOf(attempt);
  };
  const stop = (): void => pool.stop(INTERRUPTION);
  signal?.addEventListener("abort", stop);
  try {
    const answers: boolean[] = [];
    for (const [first, ...rest] of lists) {
      // Most commits that differ do so in every request, and one attempt shows it.
      let isAlike = first !== undefined && (await isSame(first));
      await forEachConcurrently(rest, suite.spec.settings.concurrency, async (recording) => {
        if (isAlike && !(await isSame(recording))) isAlike = false;
      });
      answers.push(isAlike);
    }
    signal?.throwIfAborted();
    return answers;
  } finally {
    signal?.removeEventListener("abort", stop);
    await close();
    releaseHosts(suite);
  }
}

function behaviourOf(attempt: Attempt): string {
  const { status, scores, metrics } = outcomeOf(attempt);
  const calls = attempt.trace?.steps.filter((step) => step.kind === "model" && step.error === undefined).length;
  return canonicalJson({ status, scores, metrics, calls });
}
