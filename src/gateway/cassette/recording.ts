import { canonicalJson } from "../../base/json.js";
import { BEARER_VARIABLE, REGION_VARIABLES, signatureScope } from "../../suite/models/aws.js";
import type { SpanStart } from "../../trace/recorder.js";
import { replyReader } from "../../wire/index.js";
import type { GatewayRequest, GatewayResponse } from "../messages.js";
import { type Cassette, encodeBody, type RecordedStep, type StepEnding } from "./format.js";
import type { RecordedCall, RecordedResponse } from "./recorded-call.js";
import { requestKeyOf } from "./request-key.js";
import type { Scrubber } from "./scrubber.js";

interface RecordedExchange {
  call: GatewayRequest;
  answer?: GatewayResponse;
  pieces: Uint8Array[];
  end?: "whole" | "broken";
}

interface RecordedSpan extends SpanStart {
  ending: StepEnding;
  inner: RecordedSpan[];
}

/** An attempt's calls and `traced()` steps, while they are being recorded. */
export class Recording {
  readonly #scrubber: Scrubber;
  readonly #taken: RecordedExchange[] = [];
  readonly #spans = new Map<string | undefined, RecordedSpan>();
  readonly #withModelCalls = new Set<string | undefined>();

  constructor(scrubber: Scrubber) {
    this.#scrubber = scrubber;
  }

  async take(call: GatewayRequest, answering: Promise<GatewayResponse>): Promise<GatewayResponse> {
    const taken: RecordedExchange = { call, pieces: [] };
    this.#taken.push(taken);
    if (call.conversation) this.#withModelCalls.add(call.span);
    const broke = (thrown: unknown): never => {
      if (!call.signal.aborted) taken.end = "broken";
      throw thrown;
    };
    const answer = await answering.catch(broke);
    taken.answer = answer;
    async function* copying(): AsyncIterable<Uint8Array> {
      try {
        for await (const piece of answer.body) {
          taken.pieces.push(piece);
          yield piece;
        }
        taken.end = "whole";
      } catch (thrown) {
        broke(thrown);
      }
    }
    return { ...answer, body: copying() };
  }

  beginStep(start: SpanStart): void {
    const span: RecordedSpan = { ...start, ending: { async: true, pending: true }, inner: [] };
    this.#spans.get(start.inside)?.inner.push(span);
    this.#spans.set(start.id, span);
  }

  endStep(id: string, ending: StepEnding): void {
    const span = this.#spans.get(id);
    if (span) span.ending = ending;
  }

  /** AWS's clients start only with credentials and a region. In a replay, a token for Bedrock alone stands in for the first. */
  get variables(): string[] {
    return this.#taken.flatMap(({ call: { upstream, headers } }) => {
      if (!upstream.aws) return [];
      const region = upstream.aws.region ?? signatureScope(headers.authorization)?.region;
      return [BEARER_VARIABLE, ...(region ? REGION_VARIABLES.map((name) => `${name}=${region}`) : [])];
    });
  }

  /** All that was recorded so far, as it may be stored. */
  contents(): Pick<Cassette, "calls" | "steps"> {
    const calls = this.#taken.map((taken) => ({ ...requestKeyOf(taken.call), response: responseOf(taken) }));
    const steps = [...this.#spans.values()].map(({ args, ending }) => [args, ending]);
    const scrubber = this.#scrubber.learning([...calls, ...steps]);
    return { calls: withoutRetries(calls.map((call) => scrubbed(call, scrubber))), steps: this.#steps(scrubber) };
  }

  #steps(scrubber: Scrubber): RecordedStep[] {
    const runs = ({ id, ending, inner }: RecordedSpan): boolean =>
      ending.runs === true || this.#withModelCalls.has(id) || inner.some(runs);
    const stepsOf = (span: RecordedSpan): RecordedStep[] => {
      const { kind, name, ending, inner } = span;
      const { stored: args, secrets } = scrubber.question(span.args);
      const steps = inner.flatMap(stepsOf);
      if (runs(span)) return [{ kind, name, args, runs: true }, ...steps];
      return [{ kind, name, args, ...scrubber.answer(ending, secrets, true), ...(steps.length > 0 && { steps }) }];
    };
    return [...this.#spans.values()].filter(({ inside }) => !this.#spans.has(inside)).flatMap(stepsOf);
  }
}

function scrubbed({ response, ...question }: RecordedCall, scrubber: Scrubber): RecordedCall {
  const { stored, secrets } = scrubber.question(question);
  return { ...stored, response: scrubber.answer(response, secrets, false) };
}

/** A failure that the client got past by asking again is left out, so that a replay does not wait out its back-off. */
function withoutRetries(calls: RecordedCall[]): RecordedCall[] {
  const failed = ({ response: { status, cut } }: RecordedCall): boolean =>
    status >= 500 || [0, 408, 429].includes(status) || cut === "broken";
  const repeats = (one: RecordedCall, later: RecordedCall): boolean =>
    !failed(later) && later.api === one.api && canonicalJson(later.request) === canonicalJson(one.request);
  return calls.filter((call, index) => !failed(call) || !calls.slice(index + 1).some((later) => repeats(call, later)));
}

function responseOf({ call, answer, pieces, end }: RecordedExchange): RecordedResponse {
  if (!answer)
    return end ? { status: 502, text: "The provider could not be reached." } : { status: 0, cut: "abandoned" };
  const dialect = call.conversation?.dialect;
  const [{ status }, contentType = "", body] = [answer, answer.headers["content-type"], Buffer.concat(pieces)];
  // Clients hang up at a stream's last event, which abandons nothing.
  const isWhole = (): boolean => {
    const reader = dialect && replyReader(dialect, { status, contentType });
    reader?.push(body);
    return reader?.finished === true;
  };
  const cut = end === "whole" || isWhole() ? undefined : (end ?? "abandoned");
  return { status, contentType, ...encodeBody(dialect, contentType, body), cut };
}
