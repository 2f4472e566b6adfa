import { isNumber, isObject } from "./json.js";
import { unicodeEscape } from "./text.js";

export const MASKED = "[masked]";

const LONGEST_HELD_LINE = 4096;

export interface MaskedStream {
  write(piece: string): void;
  end(): void;
}

export interface MaskRules {
  literals: string[];
  patterns: { $regex: string; flags: string }[];
}

/** A user's pattern, made to find every match whatever its own flags say. */
export function findingAll({ $regex, flags }: MaskRules["patterns"][number]): RegExp {
  return new RegExp($regex, `${flags.replace(/[gy]/g, "")}g`);
}

/** Replaces keys and the config's `masks` in whatever is about to be stored or shown. */
export class Masker {
  readonly #literals = new Set<string>();
  readonly #patterns: RegExp[];
  readonly #spellings = new Set<string>();
  #spellingsInJson: string[] = [];

  constructor(rules: MaskRules = { literals: [], patterns: [] }) {
    this.#patterns = rules.patterns.map(findingAll);
    for (const literal of rules.literals) this.add(literal);
  }

  get rules(): MaskRules {
    const patterns = this.#patterns.map(({ source, flags }) => ({ $regex: source, flags }));
    return { literals: [...this.#literals], patterns };
  }

  add(literal: string): void {
    if (literal === "" || this.#literals.has(literal)) return;
    this.#literals.add(literal);
    for (const spelling of spellingsOf(literal)) this.#spellings.add(spelling);
    this.#spellingsInJson = [...this.#spellings].map(inJson);
  }

  readonly text = (text: string): string => this.replace(text, () => MASKED);

  /** All secrets are found before any is replaced, so that one which overlaps another is masked whole. */
  replace(text: string, hide: (secret: string) => string): string {
    if (this.#patterns.length === 0 && !this.#holdsLiteral(text)) return text;
    let masked = "";
    let [from, done] = [0, 0];
    const hidden = (): string => (done > from ? hide(text.slice(from, done)) : "");
    for (const [start, end] of [...this.#secretsIn(text)].sort(([a], [b]) => a - b)) {
      if (start >= done) [masked, from] = [masked + hidden() + text.slice(done, start), start];
      done = Math.max(done, end);
    }
    return masked + hidden() + text.slice(done);
  }

  /** For text that comes in pieces. What may be the start of a secret waits for the next piece, or for the end. */
  stream(onText: (masked: string) => void): MaskedStream {
    let held = "";
    const pass = (text: string, cut: number): void => {
      held = text.slice(cut);
      if (cut > 0) onText(this.text(text.slice(0, cut)));
    };
    return {
      write: (piece) => pass(held + piece, this.#settledPart(held + piece)),
      end: () => pass(held, held.length),
    };
  }

  /** False when this JSON text certainly holds nothing to mask, which spares walking it. */
  mayApplyTo(json: string): boolean {
    return this.#patterns.length > 0 || this.#spellingsInJson.some((spelling) => json.includes(spelling));
  }

  /** A copy with every string, key and number masked. */
  value<T>(value: T): T {
    if (typeof value === "string") return this.text(value) as T;
    if (isNumber(value)) {
      const masked = this.text(String(value));
      return masked === String(value) ? value : (masked as T);
    }
    if (Array.isArray(value)) return value.map((item) => this.value(item)) as T;
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)])) as T;
  }

  /** The length of the start of a text that nothing after it can make part of a secret. A pattern gets whole lines. */
  #settledPart(text: string): number {
    const lineStart = Math.max(text.lastIndexOf("\n") + 1, text.length - LONGEST_HELD_LINE);
    let cut = this.#patterns.length > 0 ? lineStart : text.length;
    for (const spelling of this.#spellings) {
      let at = Math.max(0, text.length - spelling.length + 1);
      while (at < cut && !spelling.startsWith(text.slice(at))) at++;
      cut = Math.min(cut, at);
    }
    for (const [start, end] of [...this.#secretsIn(text)].sort(([a], [b]) => b - a))
      if (start < cut && cut < end) cut = start;
    return cut;
  }

  #holdsLiteral(text: string): boolean {
    for (const spelling of this.#spellings) if (text.includes(spelling)) return true;
    return false;
  }

  *#secretsIn(text: string): Iterable<[start: number, end: number]> {
    for (const spelling of this.#spellings) {
      for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1))
        yield [at, at + spelling.length];
    }
    if (this.#patterns.length === 0) return;
    // In JSON text, the letter of an escaped line break would hide the start of a word from a pattern.
    for (const view of new Set([text, text.replace(/\\[nrt]/g, "  ")])) {
      for (const pattern of this.#patterns) {
        for (const { 0: match, index } of view.matchAll(pattern)) if (match) yield [index, index + match.length];
      }
    }
  }
}

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** A secret also travels inside JSON text, JSON inside JSON, Python's ASCII-only JSON and URLs. */
function spellingsOf(literal: string): string[] {
  const ascii = inJson(literal).replace(/[^ -~]/g, unicodeEscape);
  const nested = [literal, inJson(literal), inJson(inJson(literal)), ascii, inJson(ascii)];
  return [...nested, ...nested.map(inJson), encodeURIComponent(literal.toWellFormed())];
}
