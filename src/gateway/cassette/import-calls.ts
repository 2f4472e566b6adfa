import { hashOf } from "../../base/hash.js";
import { type GatewayCall, type Handler, readBody } from "../call.js";
import type { GatewayResponse } from "../messages.js";
import type { CassetteMiss, Playback } from "./playback.js";
import type { Recording } from "./recording.js";
import { requestKeyOf } from "./request-key.js";

/**
 * Calls outside any attempt, which every host makes anew as it imports the suite. Attempts build on their answers,
 * so all hosts get the same ones, and so does a recording that leaves other cassettes as they are.
 */
export class ImportCalls {
  /** The first miss of a replay. The import may have swallowed it. */
  miss: string | undefined;
  readonly recording: Recording | undefined;
  readonly #playback: Playback | undefined;
  readonly #answers = new Map<string, Promise<GatewayResponse>>();

  constructor(playback: Playback | undefined, recording: Recording | undefined) {
    this.#playback = playback;
    this.recording = recording;
  }

  answer(call: GatewayCall, next: Handler): Promise<GatewayResponse> | CassetteMiss {
    const played = this.#playback?.play(call, true) ?? { miss: "there is no recording." };
    if (!this.recording) {
      if ("miss" in played) this.miss ??= played.miss;
      return played;
    }
    const key = hashOf(requestKeyOf(call));
    const known = "miss" in played ? this.#answers.get(key) : played;
    call.free = known !== undefined;
    if (known) return known;

    const taking = this.recording.take(call, next(call));
    const whole = taking.then(async (answer) => ({ ...answer, body: [await readBody(answer.body)] }));
    const forget = (): boolean => this.#answers.delete(key);
    this.#answers.set(key, whole);
    whole.then(({ status }) => status >= 400 && forget(), forget);
    return whole;
  }
}
