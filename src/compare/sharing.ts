/** The second attempt of each pair follows the first, so that the arms pay once for the calls that they have in common. */
import { type Deferred, deferred } from "../base/deferred.js";
import { type Executor, type FollowPlan, following } from "../engine/index.js";
import type { ArmRequest } from "../stats/compare/types.js";

export class SharedCalls {
  /** The first attempts of the pairs whose second has yet to start, by case and repeat. */
  readonly #firsts = new Map<string, Deferred<FollowPlan["earlier"]> & { arm: string }>();

  intercept(arm: string, hosts: Executor): Executor {
    const keyOf = ({ case: { name }, repeat }: Parameters<Executor["execute"]>[0]): string => `${repeat} ${name}`;
    const second = following(hosts, async (order) => {
      const first = this.#firsts.get(keyOf(order));
      this.#firsts.delete(keyOf(order));
      return { earlier: await first?.promise };
    });
    return {
      stop: (attemptError) => hosts.stop(attemptError),
      execute: async (order) => {
        const other = this.#firsts.get(keyOf(order));
        if (other && other.arm !== arm) return second.execute(order);
        const first = { ...deferred<FollowPlan["earlier"]>(), arm };
        this.#firsts.set(keyOf(order), first);
        try {
          const execution = await hosts.execute(order);
          const { status, checks, replies, seconds } = execution;
          if (status !== "error" && replies) first.resolve({ repeat: order.repeat, status, checks, replies, seconds });
          return execution;
        } finally {
          first.resolve(undefined);
        }
      },
    };
  }
}

/** Puts each pair's second attempt behind the first of `lag` further pairs, so that it seldom has to wait for its own. */
export function staggered(requests: ArmRequest[], lag: number): ArmRequest[] {
  const places = new Map<string, number>();
  const placed = requests.map((request) => {
    const key = `${request.repeat} ${request.case}`;
    const first = places.get(key);
    if (first === undefined) places.set(key, places.size);
    return { request, place: first === undefined ? places.size - 1 : first + lag + 0.5 };
  });
  return placed.sort((a, b) => a.place - b.place).map(({ request }) => request);
}
