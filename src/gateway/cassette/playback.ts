import { once } from "node:events";
import { canonicalJson, type JsonObject } from "../../base/json.js";
import { MASKED } from "../../base/mask.js";
import type { Pattern } from "../../suite/manifest.js";
import type { Answer, Call } from "../call.js";
import { describeDifferences, differences } from "./difference.js";
import {
  type Cassette,
  decodeBody,
  type RecordedCall,
  type RecordedResponse,
  type RecordedStep,
  withRepetition,
} from "./format.js";
import type { Locals, Scrubber } from "./scrub.js";
import { blanker, daysAround, identityOf } from "./volatile.js";

export interface Miss {
  miss: string;
}

/** For the host, where `traced()` runs. */
export interface RecordedSteps {
  steps: RecordedStep[];
  locals: Locals;
  days: string[];
  ignore: Pattern[];
}

/** Answers an attempt's calls from its cassette. */
export class Playback {
  readonly traced: RecordedSteps;
  readonly #cassette: Cassette;
  readonly #scrubber: Scrubber;
  readonly #blank: (text: string) => string;
  /** By request, in the order of the recording. */
  readonly #calls = new Map<string, (RecordedCall & { played?: true })[]>();

  constructor(cassette: Cassette, scrubber: Scrubber, ignore: Pattern[]) {
    const days = [...cassette.days, ...daysAround(Date.now())];
    this.traced = { steps: cassette.steps, locals: scrubber.locals, days, ignore };
    this.#cassette = cassette;
    this.#scrubber = scrubber;
    this.#blank = blanker(days, ignore);
    for (const { api, request, response } of withRepetition(cassette.calls)) {
      const identity = scrubber.comparable({ api, request }, this.#blank);
      const key = canonicalJson(identity);
      this.#calls.set(key, [...(this.#calls.get(key) ?? []), { ...identity, response }]);
    }
  }

  /** True when it passed as recorded, and a replay hands the agent `[masked]` for some of what it saw then. */
  get passedWithSecrets(): boolean {
    const { passed, calls, steps } = this.#cassette;
    const answers = [calls.map(({ response }) => response), steps.map(({ result, error }) => [result, error])];
    return passed === true && JSON.stringify(answers).includes(MASKED);
  }

  /** Each recorded call answers once. With `again`, the last of its kind goes on answering. */
  play(call: Call, again: boolean): Promise<Answer> | Miss {
    const { stored, secrets } = this.#scrubber.question(identityOf(call));
    const identity = this.#scrubber.comparable(stored, this.#blank);
    const same = this.#calls.get(canonicalJson(identity));
    const recorded = same?.find(({ played }) => !played) ?? (again ? same?.at(-1) : undefined);
    if (!recorded) return { miss: this.#explainMiss(identity.api, identity.request) };
    recorded.played = true;
    return answerWith(this.#scrubber.restored(recorded.response, secrets), call.signal);
  }

  #explainMiss(api: string, request: JsonObject): string {
    const [nearest] = [...this.#calls.values()]
      .flat()
      .filter((recorded) => recorded.api === api && !recorded.played)
      .map((recorded) => ({ recorded, distance: differences(recorded.request, request, "").length }))
      .sort((a, b) => a.distance - b.distance);
    if (!nearest) return `the recording has no further ${api} call.`;
    return `the request differs from the recorded one.\n${describeDifferences(nearest.recorded.request, request).join("\n")}`;
  }
}

/** What the client gave up on, it must give up on again. */
async function answerWith(response: RecordedResponse, signal: AbortSignal): Promise<Answer> {
  const { status, contentType = "text/plain", cut } = response;
  const breakOff = async (): Promise<never> => {
    if (cut === "abandoned" && !signal.aborted) await once(signal, "abort");
    throw new Error("The connection broke, as it did in the recording");
  };
  async function* partOfBody(): AsyncIterable<Uint8Array> {
    yield decodeBody(response);
    await breakOff();
  }
  if (status === 0) await breakOff();
  const headers = { "content-type": contentType, "retry-after-ms": "1" };
  return { status, headers, body: cut ? partOfBody() : [decodeBody(response)] };
}
