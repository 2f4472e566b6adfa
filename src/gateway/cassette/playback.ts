import { canonicalJson, type JsonObject } from "../../base/json.js";
import type { Pattern } from "../../suite/manifest.js";
import type { Answer, Call } from "../call.js";
import { describeDifferences, differences } from "./difference.js";
import { type Cassette, decodeBody, type RecordedCall, type RecordedStep, withRepetition } from "./format.js";
import { identityOf, type Scrub } from "./recording.js";
import { type Locals, mapStrings, withLocals } from "./volatile.js";

export interface RecordedSteps {
  steps: RecordedStep[];
  volatile: { days: string[]; ignore: Pattern[] };
}

export interface PlaybackOptions {
  scrub: Scrub;
  blank(text: string): string;
  volatile: RecordedSteps["volatile"];
  locals: Locals;
  /** Every host makes the calls of the suite's imports anew. */
  reusable: boolean;
}

/** Answers an attempt's calls from its cassette. Each recorded call answers once. */
export class Playback {
  /** For the host, where `traced()` runs. */
  readonly traced: RecordedSteps;
  readonly #unplayed: (RecordedCall & { key: string })[];
  readonly #options: PlaybackOptions;

  constructor({ calls, steps }: Cassette, options: PlaybackOptions) {
    this.#options = options;
    this.traced = { steps: mapStrings(steps, withLocals(options.locals)), volatile: options.volatile };
    this.#unplayed = withRepetition(calls).map((call) => {
      // Scrubbed again, since the masks may have grown since the recording.
      const request = this.#comparable(call.request);
      return { ...call, request, key: call.api + canonicalJson(request) };
    });
  }

  /** The recorded answer, or how the request differs from the nearest one. */
  play(call: Call): Answer | { miss: string } {
    const identity = identityOf(call);
    const request = this.#comparable(identity.request);
    const key = identity.api + canonicalJson(request);
    const index = this.#unplayed.findIndex((recorded) => recorded.key === key);
    const recorded = this.#unplayed[index];
    if (!recorded) return { miss: this.#explainMiss(identity.api, request) };
    if (!this.#options.reusable) this.#unplayed.splice(index, 1);

    const response = mapStrings(recorded.response, withLocals(this.#options.locals));
    function* body(): Iterable<Uint8Array> {
      yield decodeBody(response);
      if (response.broken) throw new Error("The connection broke, as it did in the recording");
    }
    return {
      status: response.status,
      headers: { "content-type": response.contentType, "retry-after-ms": "1" },
      body: body(),
    };
  }

  #comparable(request: JsonObject): JsonObject {
    return mapStrings(this.#options.scrub(request), this.#options.blank);
  }

  #explainMiss(api: string, request: JsonObject): string {
    const [nearest] = this.#unplayed
      .filter((recorded) => recorded.api === api)
      .map((recorded) => ({ recorded, distance: differences(recorded.request, request, "").length }))
      .sort((a, b) => a.distance - b.distance);
    if (!nearest) return `the recording has no further ${api} call.`;
    return `the request differs from the recorded one.\n${describeDifferences(nearest.recorded.request, request).join("\n")}`;
  }
}
