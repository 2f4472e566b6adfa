import { canonicalJson, isObject, type Json, type JsonObject } from "../../base/json.js";
import type { Masker } from "../../base/mask.js";
import type { CodeOutcome, SpanStart } from "../../trace/recorder.js";
import type { Answer, Call } from "../call.js";
import { type Cassette, encodeResponse, type RecordedCall, type RecordedStep, withoutRepetition } from "./format.js";
import { type Locals, readByModel, withoutLocals } from "./volatile.js";

interface Taken {
  call: Call;
  answer?: Answer;
  pieces: Uint8Array[];
  broken?: true;
}

/** Makes what an attempt sent or received fit to store, and to compare with what was stored. */
export type Scrub = <T>(value: T) => T;

/** A number is masked only among a tool's arguments: elsewhere it is a count or a time, which clients validate. */
export function scrubber(masker: Masker, locals: Locals): Scrub {
  const portable = withoutLocals(locals);
  const scrub = (value: unknown, isData: boolean): unknown => {
    if (typeof value === "string") return masker.text(portable(value));
    if (Array.isArray(value)) return value.map((item) => scrub(item, isData));
    if (!isObject(value)) return isData ? masker.value(value) : value;
    const entries = Object.entries(value).map(([key, item]) => {
      const inData =
        isData ||
        (key === "input" && !Array.isArray(item)) ||
        key === "args" ||
        key === "result" ||
        key === "functionResponse";
      return [isData ? masker.text(key) : key, scrub(item, inData)];
    });
    return Object.fromEntries(entries);
  };
  return (value) => scrub(value, false) as typeof value;
}

/** What identifies a call: nothing of the provider's address, and no header. */
export function identityOf({
  conversation,
  method,
  path,
  upstream,
  json,
}: Call): Pick<RecordedCall, "api" | "request"> {
  const request: JsonObject = readByModel(json ?? {});
  if (conversation?.dialect === "gemini")
    Object.assign(request, { model: conversation.request.model, stream: conversation.request.stream });
  const tail = path
    .slice(upstream.base.pathname.replace(/\/$/, "").length)
    .replace(/^\/v1(beta)?/, "")
    .replace(/\bkey=[^&]*/, "key");
  return { api: conversation?.dialect ?? `${method} ${tail}`, request };
}

/** An attempt's calls and `traced()` steps, while they are being recorded. */
export class Recording {
  readonly #taken: Taken[] = [];
  readonly #steps = new Map<string, RecordedStep>();
  /** The steps that replay must run, since model calls or other steps happen inside them. */
  readonly #parents = new Set<string | undefined>();
  readonly save: () => void;

  constructor(scrub: Scrub, store: (contents: Pick<Cassette, "calls" | "steps">) => void) {
    this.save = () => store({ calls: withoutRepetition(scrub(this.#calls())), steps: scrub(this.#endedSteps()) });
  }

  async take(call: Call, answering: Promise<Answer>): Promise<Answer> {
    const taken: Taken = { call, pieces: [] };
    this.#taken.push(taken);
    if (call.conversation) this.#parents.add(call.span);
    const answer = await answering;
    taken.answer = answer;
    async function* copying(): AsyncIterable<Uint8Array> {
      try {
        for await (const piece of answer.body) {
          taken.pieces.push(piece);
          yield piece;
        }
      } catch (thrown) {
        if (!call.signal.aborted) taken.broken = true;
        throw thrown;
      }
    }
    return { ...answer, body: copying() };
  }

  beginStep({ id, inside, kind, name, args }: SpanStart): void {
    this.#steps.set(id, { kind, name, args });
    this.#parents.add(inside);
  }

  endStep(id: string, outcome: CodeOutcome, async: boolean): void {
    const step = this.#steps.get(id);
    if (step && !this.#parents.has(id)) Object.assign(step, { outcome, async });
  }

  #endedSteps(): RecordedStep[] {
    return [...this.#steps].filter(([id, { outcome }]) => outcome || this.#parents.has(id)).map(([, step]) => step);
  }

  /** An error that the client got past by asking again is left out, so that a replay does not wait out its back-off. */
  #calls(): RecordedCall[] {
    const calls = this.#taken.map(({ call, answer, pieces, broken }): RecordedCall => {
      const response = answer
        ? encodeResponse(
            call.conversation?.dialect,
            answer.status,
            answer.headers["content-type"] ?? "",
            Buffer.concat(pieces),
          )
        : { status: 502, contentType: "text/plain", json: "The provider could not be reached." };
      return { ...identityOf(call), response: { ...response, broken } };
    });
    const retried = ({ request, response }: RecordedCall, index: number): boolean =>
      (response.status >= 500 || [408, 429].includes(response.status) || response.broken === true) &&
      calls
        .slice(index + 1)
        .some((later) => later.response.status < 400 && !later.response.broken && same(later.request, request));
    return calls.filter((call, index) => !retried(call, index));
  }
}

function same(a: Json, b: Json): boolean {
  return canonicalJson(a) === canonicalJson(b);
}
