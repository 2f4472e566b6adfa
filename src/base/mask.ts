import { isObject } from "./json.js";

export const MASKED = "[masked]";

export interface MaskRules {
  literals: string[];
  patterns: { $regex: string; flags: string }[];
}

/** Replaces keys and the config's `masks` in whatever is about to be stored or shown. */
export class Masker {
  readonly #literals = new Set<string>();
  readonly #patterns: RegExp[];
  #anyLiteral: RegExp | undefined;

  constructor(rules: MaskRules = { literals: [], patterns: [] }) {
    this.#patterns = rules.patterns.map(({ $regex, flags }) => new RegExp($regex, `${flags.replace(/[gy]/g, "")}g`));
    for (const literal of rules.literals) this.add(literal);
  }

  get rules(): MaskRules {
    const patterns = this.#patterns.map(({ source, flags }) => ({ $regex: source, flags }));
    return { literals: [...this.#literals], patterns };
  }

  add(literal: string): void {
    if (literal === "" || this.#literals.has(literal)) return;
    this.#literals.add(literal);
    // The longest goes first, so that a secret which holds another is replaced whole.
    const spellings = [...this.#literals].flatMap(spellingsOf).sort((a, b) => b.length - a.length);
    this.#anyLiteral = new RegExp([...new Set(spellings)].map(escapeRegExp).join("|"), "g");
  }

  readonly text = (text: string): string => {
    let masked = this.#anyLiteral ? text.replace(this.#anyLiteral, MASKED) : text;
    for (const pattern of this.#patterns) masked = masked.replace(pattern, (match) => match && MASKED);
    return masked;
  };

  /** False when this JSON text certainly holds nothing to mask, which spares walking it. */
  mayApplyTo(json: string): boolean {
    return this.#patterns.length > 0 || (this.#anyLiteral !== undefined && json.search(this.#anyLiteral) >= 0);
  }

  /** A copy with every string, key and number masked. */
  value<T>(value: T): T {
    if (typeof value === "string") return this.text(value) as T;
    if (typeof value === "number") {
      const masked = this.text(String(value));
      return masked === String(value) ? value : (masked as T);
    }
    if (Array.isArray(value)) return value.map((item) => this.value(item)) as T;
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)])) as T;
  }
}

/** A secret also travels inside JSON text, JSON inside JSON, Python's ASCII-only JSON and URLs. */
function spellingsOf(literal: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const ascii = inJson(literal).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const nested = [literal, inJson(literal), inJson(inJson(literal)), ascii, inJson(ascii)];
  return [...nested, ...nested.map(inJson), encodeURIComponent(literal.toWellFormed())];
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
