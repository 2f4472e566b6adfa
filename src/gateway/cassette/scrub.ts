/** Takes secrets and this machine's paths out of what is stored, and puts back what a replay can know of them. */
import { isNumber, isObject, mapStrings, parseJson, parseJsonOrThrow, stringifyJson } from "../../base/json.js";
import { MASKED, type Masker } from "../../base/mask.js";

/** By name: a folder or an id that belongs to this machine or this attempt. */
export type Locals = Record<string, string>;

type Hide = (secret: string, type: "text" | "number") => string;

const MARK = /(\[masked\]|\{\{stillpass:[\w-]+\}\})/;
const mark = (name: string): string => `{{stillpass:${name}}}`;
const hideAll: Hide = () => MASKED;
/** In a reply, other numbers are counts and times, which clients validate. */
const TOOL_DATA = new Set(["input", "args"]);
/** Encoded numbers and bytes, which a pattern could only match by chance. */
const ENCODED = new Set(["embedding", "b64_json", "base64"]);
/** Too common a word in prompts to stand for a machine. */
const USUAL_TEMP = "/tmp";

export class Scrubber {
  readonly locals: Locals;
  readonly #masker: Masker;
  readonly #longestFirst: [name: string, local: string][];

  constructor(masker: Masker, locals: Locals) {
    this.locals = locals;
    this.#masker = masker;
    this.#longestFirst = Object.entries(locals)
      .filter(([, local]) => local.length > 3 && local !== USUAL_TEMP)
      .sort(([, a], [, b]) => b.length - a.length);
  }

  /** A request or a step's arguments as they are stored, and what stood at each `[masked]`, in order. */
  question<T>(value: T): { stored: T; secrets: string[] } {
    const secrets: string[] = [];
    const hide: Hide = (secret) => {
      secrets.push(secret);
      return MASKED;
    };
    return { stored: this.#scrub(value, hide, true) as T, secrets };
  }

  /** A secret that the question held too is stored as its place there. */
  answer<T>(value: T, secrets: string[], isToolData: boolean): T {
    let hidden = false;
    const hide: Hide = (secret, type) => {
      hidden = true;
      return secret !== MASKED && secrets.includes(secret) ? mark(`${type}-${secrets.indexOf(secret)}`) : MASKED;
    };
    const stored = this.#scrub(value, hide, isToolData) as T;
    // Log probabilities spell the text out again, token by token.
    return hidden
      ? parseJsonOrThrow(stringifyJson(stored, (key, item) => (/^logprobs/.test(key) ? null : item)))
      : stored;
  }

  restored<T>(answer: T, secrets: string[]): T {
    if (!stringifyJson(answer).includes("{{stillpass:")) return answer;
    const restore = (found: string, name: string): string =>
      this.locals[name] ?? secrets[Number(name.split("-")[1])] ?? found;
    return mapStrings(answer, (text) => {
      const restored = text.replace(/\{\{stillpass:([\w-]+)\}\}/g, restore);
      const number = text.startsWith("{{stillpass:number-") && parseJson(restored);
      return isNumber(number) ? number : restored;
    });
  }

  /** Scrubs a stored question again, since the masks may have grown, and evens out what scrubbing leaves uneven. */
  comparable<T>(stored: T, blank: (text: string) => string): T {
    return mapStrings(this.question(stored).stored, (text) => {
      const inner = text.includes(MASKED) ? parseJson(text) : undefined;
      return blank((inner === undefined ? text : stringifyJson(inner)).replaceAll(mark("temp"), USUAL_TEMP));
    });
  }

  #scrub(value: unknown, hide: Hide, numbers: boolean): unknown {
    if (typeof value === "string") return this.#text(this.#unescaped(value), hide);
    if (isNumber(value) && numbers) {
      const masked = this.#masker.replace(String(value), (secret) => hide(secret, "number"));
      return masked === String(value) ? value : masked;
    }
    if (Array.isArray(value)) return value.map((item) => this.#scrub(item, hide, numbers));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => [
      this.#text(key, hideAll),
      ENCODED.has(key) && !numbers ? item : this.#scrub(item, hide, numbers || TOOL_DATA.has(key)),
    ]);
    return Object.fromEntries(entries);
  }

  /** JSON inside text can escape a secret in any way, so it is read. It is written anew only if it hid one. */
  #unescaped(text: string): string {
    const inner = text.includes("\\") ? parseJson(this.#text(text, hideAll)) : undefined;
    if (inner === undefined) return text;
    const scrubbed = stringifyJson(this.#scrub(inner, hideAll, true));
    return scrubbed === stringifyJson(inner) ? text : scrubbed;
  }

  #text(text: string, hide: Hide): string {
    const hideText = (secret: string): string => hide(secret, "text");
    const parts = text.split(MARK).map((part, index) => {
      if (index % 2 === 0) return this.#portable(this.#masker.replace(part, hideText));
      return part === MASKED ? hideText(part) : part;
    });
    return parts.join("");
  }

  /** A project in `/app` is not in `example.com/app` or `/apple`. A path may follow an escaped line break. */
  #portable(text: string): string {
    return this.#longestFirst.reduce(
      (changed, [name, local]) =>
        changed.replaceAll(local, (found, at: number) => {
          const inWord = /(?<!\\)\w$/.test(changed.slice(Math.max(0, at - 2), at)) && local.startsWith("/");
          return inWord || /\w/.test(changed[at + found.length] ?? "") ? found : mark(name);
        }),
      text,
    );
  }
}
