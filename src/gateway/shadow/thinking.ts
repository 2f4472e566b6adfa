/**
 * Claude binds a thinking block to the system prompt, the tools and the messages before it, and refuses a request in
 * which they have changed. Blocks may be left out from the start or the end of a conversation, but not from its middle.
 */
import { hashOf } from "../../base/hash.js";
import { isObject, type Json, type JsonObject, mapValues } from "../../base/json.js";
import { type Editor, type Field, historyOf, object, objects, string, without } from "../../wire/index.js";

/** What the request held that a turn's thinking was written for. */
interface ThinkingOrigin {
  prefix: string;
  /** The signature of the thinking before it. */
  previous: string | undefined;
}

/** Keeps the thinking of hidden rounds, which the agent never saw, out of the requests that it no longer fits. */
export class SignedThinking {
  readonly #editor: Editor;
  readonly #blockSignature: (block: JsonObject) => string | undefined;
  /** By signature. */
  readonly #origins = new Map<string, ThinkingOrigin>();

  constructor(editor: Editor) {
    this.#editor = editor;
    this.#blockSignature = editor.thinkingSignature ?? anthropicSignature;
  }

  note(request: JsonObject, reply: JsonObject): void {
    const [signature] = this.#editor.turn(reply, request).flatMap((item) => this.#signatureOf(item) ?? []);
    if (signature === undefined) return;
    const history = historyOf(this.#editor, request);
    const previous = history.map((item) => this.#signatureOf(item)).findLast(Boolean);
    this.#origins.set(signature, { prefix: history.reduce(extended, startOf(request)), previous });
  }

  /** `restored` is the agent's request `own`, with the hidden rounds put back. */
  fitted(own: JsonObject, restored: JsonObject): JsonObject {
    if (restored === own || this.#origins.size === 0) return restored;
    const agents = new Set(historyOf(this.#editor, own).map((item) => this.#signatureOf(item)));
    const history = historyOf(this.#editor, restored);
    const signatures = history.map((item) => this.#signatureOf(item));
    const lastOwn = signatures.findLastIndex((signature) => signature !== undefined && agents.has(signature));

    // Before the agent's own thinking, exactly what that thinking followed must stay.
    const kept = new Set(agents);
    let needed: string | undefined;
    for (const signature of signatures.slice(0, lastOwn + 1).reverse()) {
      if (signature === undefined || (signature !== needed && !agents.has(signature))) continue;
      kept.add(signature);
      needed = this.#origins.get(signature)?.previous;
    }

    // After it, thinking stays while nothing before it has changed.
    let prefix = startOf(restored);
    const fitted = history.map((item, at) => {
      const signature = signatures[at];
      const fits =
        signature === undefined ||
        (at <= lastOwn ? kept.has(signature) : this.#origins.get(signature)?.prefix === prefix);
      const sent = fits ? item : this.#withoutThinking(item);
      prefix = extended(prefix, sent);
      return sent;
    });
    return { ...restored, [this.#editor.history]: fitted };
  }

  /** A turn's blocks stay or go together, so the last stands for all. */
  #signatureOf(item: JsonObject): string | undefined {
    const blocks = this.#editor.thinkingFields?.flatMap((field) => objects(item[field]));
    return blocks?.map(this.#blockSignature).findLast(Boolean);
  }

  #withoutThinking(item: JsonObject): JsonObject {
    const fields = this.#editor.thinkingFields ?? [];
    return mapValues(item, (value, field) =>
      fields.includes(field) && Array.isArray(value)
        ? objects(value).filter((block) => !this.#blockSignature(block))
        : value,
    );
  }
}

/** Anthropic's blocks, which LiteLLM passes on as they are, and OpenRouter under a format's name. */
function anthropicSignature({ type, format, signature, data }: JsonObject): string | undefined {
  const isClaudes = type === "thinking" || type === "redacted_thinking" || string(format).startsWith("anthropic");
  return (isClaudes && string(signature || data)) || undefined;
}

const startOf = ({ system, tools, toolConfig }: JsonObject): string =>
  hashOf([comparable(system), comparable(tools ?? object(toolConfig).tools)]);

const extended = (prefix: string, item: JsonObject): string =>
  hashOf([prefix, { ...without(item, "cache_control"), content: comparable(item.content) }]);

/** Clients move their cache markers, and spell a text as a block to give it one. Neither counts as a change. */
function comparable(blocks: Field): Json {
  if (typeof blocks === "string") return [{ type: "text", text: blocks }];
  return Array.isArray(blocks)
    ? blocks
        .filter((block) => !object(block).cachePoint)
        .map((block) => (isObject(block) ? without(block, "cache_control") : block))
    : null;
}
