/** Writes values as JavaScript. A value may hold expressions, such as a function that the suite imports. */
import { randomBytes } from "node:crypto";
import { basename, extname } from "node:path";
import { copyJson, type Json } from "../../base/json.js";
import { fitted, type LiteralStyle, quoted } from "../../suite/case-writer/literal.js";

const STYLE: LiteralStyle = {
  ...{ quote: '"', bareKey: /^[A-Za-z_$][\w$]*$/, isCode: true, braceGap: " ", gap: " " },
  ...{ trailingComma: true, unit: "  ", lineEnd: "\n", width: 120 },
};

export class SuiteCode {
  readonly #imports = new Map<string, string>();
  readonly #expressions: string[] = [];
  /** No text of the user's can hold it. */
  readonly #mark = randomBytes(8).toString("hex");

  literal(value: unknown, indent = "", taken = 0): string {
    const text = fitted(copyJson(value) as Json, STYLE, indent, taken);
    const marks = new RegExp(`"${this.#mark}(\\d+)"`, "g");
    return text.replace(marks, (_, index) => this.#expressions[index] as string);
  }

  /** `path` starts at the suite's folder. */
  url(path: string): string {
    const escaped = path.replace(/[%#?\\]/g, encodeURIComponent);
    return this.#expression(`new URL(${quoted(`./${escaped}`)}, import.meta.url)`);
  }

  imported(path: string, name = "default"): string {
    const [first = name, ...inner] = name.split(".");
    const key = `${first} ${path}`;
    if (!this.#imports.has(key)) {
      const words = `${basename(path, extname(path))} ${first === "default" ? "" : first}`.match(/[A-Za-z]+/g) ?? [
        "code",
      ];
      const camel = words.map((word, at) => (at === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1)));
      // With its number, the name is unique and no keyword.
      this.#imports.set(key, `${camel.join("")}${this.#imports.size + 1}`);
    }
    return this.#expression([this.#imports.get(key), ...inner].join("."));
  }

  get importLines(): string[] {
    return Array.from(this.#imports, ([key, local]) => {
      const [name, path] = [key.slice(0, key.indexOf(" ")), key.slice(key.indexOf(" ") + 1)];
      const from = quoted(path.startsWith("../") ? path : `./${path}`);
      return `import ${name === "default" ? local : `{ ${name} as ${local} }`} from ${from};`;
    });
  }

  #expression(code: string): string {
    return `${this.#mark}${this.#expressions.push(code) - 1}`;
  }
}

/** Kebab-case, and unlike the names that are taken. */
export function freeName(words: string, taken: object, fallback: string): string {
  const plain =
    words
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-")
      .slice(0, 50)
      .replace(/-$/, "") ?? "";
  // An object would put a key that is a number first.
  const name = /\p{L}/u.test(plain) ? plain : fallback;
  let free = name;
  for (let count = 2; Object.hasOwn(taken, free); count++) free = `${name}-${count}`;
  return free;
}
