import type { JsonObject } from "../../base/json.js";
import type { Assembler } from "../dialect.js";
import { GAVE_UP } from "../errors.js";
import { choiceOf, contentText, type Field, jsonText, nonEmpty, object, objects, string } from "../fields.js";
import type { ModelReply } from "../types.js";
import { openAiUsage, reportedUsd, withExtras } from "../usage.js";
import { callEntries, readCall } from "./request.js";

/** These models search on every call, for a fee. */
const SEARCH_MODEL = /^gpt-.*-search-/;

interface PartialCall {
  id: string;
  name: string;
  args: string;
  custom: boolean;
  /** Where Google keeps the call's signature. */
  extra?: Field;
}

export class ChatAssembler implements Assembler {
  readonly endsAtDone = true;
  #id: string | undefined;
  #model: string | undefined;
  #text = "";
  #refusal = "";
  #reasoning = "";
  #finishReason = "";
  #usage: Field;
  #tier: Field;
  readonly #calls: PartialCall[] = [];
  readonly #open = new Map<Field, PartialCall>();

  /** Some vendors never send `[DONE]`, so a finish reason has to do as proof of a whole answer. */
  get state(): Assembler["state"] {
    return this.#finishReason === "" ? "open" : "answered";
  }

  whole(body: JsonObject): boolean {
    const choice = this.#firstChoice(body);
    const message = object(choice.message);
    this.#addText(message);
    for (const [index, entry] of callEntries(message).entries()) this.#addCall({ ...entry, index });
    return Array.isArray(body.choices);
  }

  event(data: JsonObject): void {
    const delta = object(this.#firstChoice(data).delta);
    this.#addText(delta);
    for (const entry of callEntries(delta)) this.#addCall(entry);
  }

  /** The calls so far, as a whole message holds them. */
  entries(): JsonObject[] {
    return this.#calls.map(({ id, name, args, custom, extra }) => {
      const type = custom ? "custom" : "function";
      const called: JsonObject = custom ? { name, input: args } : { name, arguments: args };
      return { id, type, [type]: called, ...(extra !== undefined && { extra_content: extra }) };
    });
  }

  reply(): ModelReply {
    const toolCalls = this.entries().map(readCall);
    const fees = { web_search: SEARCH_MODEL.test(this.#model ?? "") ? 1 : 0 };
    return {
      id: this.#id,
      model: this.#model,
      text: this.#text + this.#refusal,
      reasoning: this.#reasoning || undefined,
      toolCalls,
      finish: this.#finish(),
      usage: withExtras(openAiUsage(this.#usage, this.#tier), { fees }),
      reportedUsd: reportedUsd(this.#usage),
    };
  }

  #firstChoice(data: JsonObject): JsonObject {
    const choice = objects(data.choices).find((one) => choiceOf(one) === 0) ?? {};
    this.#id ??= nonEmpty(data.id);
    this.#model ??= nonEmpty(data.model);
    this.#usage = data.usage ?? object(data.x_groq).usage ?? choice.usage ?? this.#usage;
    this.#tier = data.service_tier ?? this.#tier;
    this.#finishReason = string(choice.finish_reason) || this.#finishReason;
    return choice;
  }

  #addText({ content, refusal, reasoning, reasoning_content, audio }: JsonObject): void {
    this.#text += contentText(content, "") || string(object(audio).transcript);
    this.#refusal += string(refusal);
    this.#reasoning += string(reasoning_content) || string(reasoning);
    // Mistral puts its reasoning among the parts of the content.
    for (const { thinking } of objects(content)) this.#reasoning += contentText(thinking, "");
  }

  #addCall(entry: JsonObject): void {
    const part = object(entry.function ?? entry.custom);
    const id = string(entry.id);
    const name = string(part.name);
    const args = jsonText(part.arguments ?? part.input ?? "");
    const key = entry.index ?? nonEmpty(id);
    let call = key === undefined ? this.#calls.at(-1) : this.#open.get(key);
    if (!call || startsAnother(call, id, name, args)) {
      call = { id: "", name: "", args: "", custom: Boolean(entry.custom) };
      this.#calls.push(call);
      this.#open.set(key, call);
    }
    call.id ||= id;
    call.name ||= name;
    call.args += args;
    call.extra ??= entry.extra_content;
  }

  #finish(): ModelReply["finish"] {
    if (this.#finishReason === "" || GAVE_UP.test(this.#finishReason)) return undefined;
    if (this.#finishReason.endsWith("length")) return "length";
    if (this.#finishReason === "content_filter") return "filtered";
    if (this.#refusal !== "") return "refusal";
    return this.#calls.length > 0 ? "tool-calls" : "stop";
  }
}

/** Some vendors give parallel calls one index or none, and others repeat the id and the name in every delta. */
function startsAnother(call: PartialCall, id: string, name: string, args: string): boolean {
  if (name === "" || call.name === "") return false;
  if (id !== "") return id !== call.id;
  return name !== call.name || (args.startsWith("{") && call.args.endsWith("}"));
}
