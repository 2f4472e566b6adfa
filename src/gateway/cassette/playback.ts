import { once } from "node:events";
import { groupBy } from "../../base/group-by.js";
import { canonicalJson, differences, stringifyJson } from "../../base/json.js";
import { MASKED } from "../../base/mask.js";
import type { Pattern } from "../../suite/references.js";
import type { GatewayRequest, GatewayResponse } from "../messages.js";
import { describeDifferences } from "./difference.js";
import { type Cassette, decodeBody, type RecordedStep } from "./format.js";
import type { RecordedCall, RecordedResponse } from "./recorded-call.js";
import { daysAround, type RequestKey, requestKeyOf, volatileReplacer } from "./request-key.js";
import type { Locals, Scrubber } from "./scrubber.js";

export interface CassetteMiss {
  miss: string;
}

/** For the host, where `traced()` runs. */
export interface RecordedSteps {
  steps: RecordedStep[];
  locals: Locals;
  days: string[];
  ignore: Pattern[];
}

type PlaybackEntry = RecordedCall & { played?: true };

const unplayed = ({ played }: PlaybackEntry): boolean => !played;

/** Answers an attempt's calls from its cassette. */
export class Playback {
  readonly traced: RecordedSteps;
  readonly #cassette: Cassette;
  readonly #scrubber: Scrubber;
  readonly #calls: PlaybackEntry[];
  readonly #byExactRequest: Map<string, PlaybackEntry[]>;
  #byComparableRequest: Map<string, PlaybackEntry[]> | undefined;

  constructor(cassette: Cassette, scrubber: Scrubber, ignore: Pattern[]) {
    const days = [...new Set([...cassette.days, ...daysAround(Date.now())])];
    this.traced = { steps: cassette.steps, locals: scrubber.locals, days, ignore };
    this.#cassette = cassette;
    this.#scrubber = scrubber;
    this.#calls = cassette.calls.map((call) => ({ ...call }));
    this.#byExactRequest = groupBy(this.#calls, ({ api, request }) => stringifyJson({ api, request }));
  }

  /** True when it passed as recorded, and a replay hands the agent `[masked]` for some of what it saw then. */
  get passedWithSecrets(): boolean {
    const { passed, calls, steps } = this.#cassette;
    const answers = [calls.map(({ response }) => response), steps.map(({ result, error }) => [result, error])];
    return passed === true && stringifyJson(answers).includes(MASKED);
  }

  /** Each recorded call answers once. With `again`, the last of its kind goes on answering. */
  play(call: GatewayRequest, again: boolean): Promise<GatewayResponse> | CassetteMiss {
    const identity = requestKeyOf(call);
    // Most requests are as they were recorded, to the letter, and need no scrubbing.
    const text = stringifyJson(identity);
    const exact = text.includes(MASKED) ? undefined : this.#byExactRequest.get(text)?.find(unplayed);
    if (exact) return this.#answer(exact, [], call);

    const { stored, secrets } = this.#scrubber.question(identity);
    const sent = this.#comparable(stored);
    this.#byComparableRequest ??= groupBy(this.#calls, (entry) => canonicalJson(this.#comparable(entry)));
    const inTurn = (entries: PlaybackEntry[]): PlaybackEntry[] => [
      ...entries.filter(unplayed),
      ...(again ? entries.toReversed() : []),
    ];
    const [same] = inTurn(this.#byComparableRequest.get(canonicalJson(sent)) ?? []);
    if (same && secrets.length === 0) return this.#answer(same, [], call);

    // Where the recording hid more than this replay knows to, only a request that holds a mask can fit.
    for (const entry of same ? [same] : inTurn(this.#calls)) {
      const { api, request } = entry;
      if (api !== identity.api || !(same || stringifyJson(request).includes(MASKED))) continue;
      const hidden = this.#scrubber.match({ api, request }, identity, this.#blank);
      if (hidden) return this.#answer(entry, hidden, call);
    }
    return { miss: this.#explainMiss(sent) };
  }

  get #blank(): (text: string) => string {
    return volatileReplacer(this.traced.days, this.traced.ignore);
  }

  #answer(entry: PlaybackEntry, secrets: string[], { signal }: GatewayRequest): Promise<GatewayResponse> {
    entry.played = true;
    return answerWith(this.#scrubber.restored(entry.response, secrets), signal);
  }

  #comparable({ api, request }: RequestKey): RequestKey {
    return this.#scrubber.comparable({ api, request }, this.#blank);
  }

  #explainMiss({ api, request }: RequestKey): string {
    const [nearest] = this.#calls
      .filter(unplayed)
      .map((entry) => this.#comparable(entry))
      .filter((recorded) => recorded.api === api)
      .map((recorded) => ({ recorded, distance: differences(recorded.request, request).length }))
      .sort((a, b) => a.distance - b.distance);
    if (!nearest) return `the recording has no further ${api} call.`;
    return `the request differs from the recorded one.\n${describeDifferences(nearest.recorded.request, request).join("\n")}`;
  }
}

/** What the client gave up on, it must give up on again. */
async function answerWith(response: RecordedResponse, signal: AbortSignal): Promise<GatewayResponse> {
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
