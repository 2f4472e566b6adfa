import type { JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { GAVE_UP } from "../errors.js";
import { contentText, type Field, isBlank, nonEmpty, numbered, object, objects, string } from "../fields.js";
import type { ModelReply, ToolCall } from "../types.js";
import { hasForeignCall, hasForeignPart, MISSING_CALL, NAMELESS_CALL, UNKNOWN_CALL } from "../uncertain-calls.js";
import { openAiUsage, reportedUsd, withExtras } from "../usage.js";
import { callEntries, hasMisshapenCall, hasNamelessCall, readCall, StreamedCalls } from "./calls.js";

/** These models search on every call, for a fee. */
const SEARCH_MODEL = /^gpt-.*-search-/;

class Choice {
  text = "";
  refusal = "";
  reasoning = "";
  hasUnknownCall = false;
  readonly calls = new StreamedCalls();
  /** The last whole message, which a body has, and some vendors' streams too. */
  #whole: JsonObject | undefined;

  add(piece: JsonObject): void {
    const [delta, message] = [object(piece.delta), object(piece.message)];
    this.calls.add(delta, message);
    this.#addText(delta);
    if (!isBlank(message)) this.#whole = message;
    this.hasUnknownCall ||= hasForeignCall(piece) || holdsUnknownCall(delta) || holdsUnknownCall(message);
  }

  /** What the deltas said, or else the whole message. */
  said(): Choice {
    if (!this.#whole || this.text !== "") return this;
    const whole = new Choice();
    whole.#addText(this.#whole);
    whole.reasoning ||= this.reasoning;
    return whole;
  }

  #addText({ content, refusal, reasoning, reasoning_content, audio }: JsonObject): void {
    this.text += contentText(content, "") || string(object(audio).transcript);
    this.refusal += string(refusal);
    this.reasoning += string(reasoning_content) || string(reasoning);
    // Mistral puts its reasoning among the parts of the content.
    for (const { thinking } of objects(content)) this.reasoning += contentText(thinking, "");
  }
}

function holdsUnknownCall(message: JsonObject): boolean {
  return (
    hasMisshapenCall(message) ||
    hasForeignCall(message, "tool_calls", "function_call") ||
    hasForeignPart(message.content)
  );
}

export class ChatAssembler implements Assembler {
  readonly endsAtDone = true;
  #id: string | undefined;
  #model: string | undefined;
  #usage: Field;
  #tier: Field;
  readonly #choices = new Map<number, Choice>();
  /** The first choice's, or else another's. */
  #finishReason = "";

  /** Some vendors never send `[DONE]`, so a finish reason has to do as proof of a whole answer. */
  get state(): Assembler["state"] {
    return this.#finishReason === "" ? "open" : "answered";
  }

  whole(body: JsonObject): boolean {
    this.#read(body, [...objects(body.choices).entries()]);
    return Array.isArray(body.choices);
  }

  event(data: JsonObject): void {
    this.#read(data, numbered(data.choices));
  }

  reply(): ModelReply {
    const choices = [...this.#choices].sort(([one], [other]) => one - other).map(([, choice]) => choice);
    const messages = choices.map(({ calls }) => calls.message());
    const toolCalls = messages.flatMap((message, at) =>
      callEntries(message).map((entry): ToolCall => ({ ...readCall(entry), ...(at > 0 && { laterChoice: true }) })),
    );
    const said = choices.map((choice) => choice.said());
    const { text, refusal, reasoning } = said.find((one) => one.text + one.refusal !== "") ?? said[0] ?? new Choice();
    const splitNames = choices.flatMap(({ calls }) => calls.splitNames);
    const fees = { web_search: SEARCH_MODEL.test(this.#model ?? "") ? 1 : 0 };
    return {
      id: this.#id,
      model: this.#model,
      text: text + refusal,
      reasoning: reasoning || undefined,
      toolCalls,
      unreadableCall: this.#unreadableCall(messages, text === "" && toolCalls.length === 0),
      splitNames: splitNames.length > 0 ? splitNames : undefined,
      finish: this.#finish(refusal !== "", toolCalls.length > 0),
      usage: withExtras(openAiUsage(this.#usage, this.#tier), { fees }),
      reportedUsd: reportedUsd(this.#usage),
    };
  }

  #read(data: JsonObject, pieces: [number, JsonObject][]): void {
    this.#id ??= nonEmpty(data.id);
    this.#model ??= nonEmpty(data.model);
    this.#usage = data.usage ?? object(data.x_groq).usage ?? pieces[0]?.[1].usage ?? this.#usage;
    this.#tier = data.service_tier ?? this.#tier;
    for (const [index, piece] of pieces) {
      const choice = this.#choices.get(index) ?? new Choice();
      this.#choices.set(index, choice);
      choice.add(piece);
      const reason = string(piece.finish_reason);
      this.#finishReason = index === 0 ? reason || this.#finishReason : this.#finishReason || reason;
    }
  }

  #unreadableCall(messages: JsonObject[], isEmpty: boolean): string | undefined {
    if ([...this.#choices.values()].some(({ hasUnknownCall }) => hasUnknownCall)) return UNKNOWN_CALL;
    if (messages.some(hasNamelessCall)) return NAMELESS_CALL;
    return isEmpty && /^(tool_calls|function_call)$/.test(this.#finishReason) ? MISSING_CALL : undefined;
  }

  #finish(refuses: boolean, callsTools: boolean): ModelReply["finish"] {
    if (this.#finishReason === "" || GAVE_UP.test(this.#finishReason)) return undefined;
    if (this.#finishReason.endsWith("length")) return "length";
    if (this.#finishReason === "content_filter") return "filtered";
    if (refuses) return "refusal";
    return callsTools ? "tool-calls" : "stop";
  }
}
