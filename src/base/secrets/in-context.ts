/** Secrets that only the text around them gives away: named values, credentials in headers, and parts of URLs. */
import { hasLetterAndDigit, isSecretOfKind, kindOfField, looksRandom, NAME_PART, type SecretKind } from "./names.js";

export type TextRange = [start: number, end: number];

// Each pattern also reads JSON inside JSON, where quotes and line breaks are escaped. Repetitions are bounded, or
// cannot start again inside themselves, so that the time grows with the text and not with its square.
const GAP = String.raw`(?: |\t|\\{1,8}t){0,8}`;
/** After the name of an option, as in `--password x`, or of an XML element that holds one word. */
const OTHER_SEPARATORS = String.raw`(?<=--[\w-]{1,40}) (?!-)|(?<=<[\w-]{1,40})>(?=[^<\s]{1,200}<\\{0,8}\/)`;
const NAMED_VALUE = new RegExp(
  String.raw`(?:${NAME_PART.source})[\w-]{0,30}(?=[\\"'*:= >])(?<=([\w-]{1,80}))(?:\\{0,15}["']|\*\*)?(${GAP}(?:=>|[:=])| is:? |${OTHER_SEPARATORS})(?:\*\*)?${GAP}(\\{0,15}["'\x60])?`,
  "gi",
);
const UNQUOTED = /[^\s"'`\\,;&<>]{1,4000}/y;
/** Between semicolons, a connection string's value may hold spaces, or anything inside braces. */
const UP_TO_SEMICOLON = /(?:\{[^\s"'\\}]{0,200};[^\s"'\\}]{0,200}\}|[^\s"'`\\;{=][^\r\n"'`\\;=]{0,100})(?=;)/y;
const SETTING_BEFORE = /(?:[;?&]|\w=[^\s,;]+;? )$/;
const SETTING_AFTER = /^(?:; ?[\w ]{1,30}| \w{1,30})=/;
const COOKIES = /[^\r\n"'`\\]{1,4000}/y;
const CODE = /^[\w.$]+[([]|^[A-Za-z_$][\w$]*(\.[A-Za-z_][\w$]*)+$|^[[{(]/;
const MAX_QUOTED_LENGTH = 8000;

const CREDENTIALS = new RegExp(
  withoutOpenCounts(/(Bearer|bearer|BEARER|Basic|basic|BASIC|Token|token|Api-?[Kk]ey|Bot)(?: |%20)([\w.~+/=-]{8,})/),
  "g",
);
const URL_REST = /:\/\/([^\s/"'`\\<>]{1,1000})((?:[^\s"'`\\<>()[\]{}:]|:(?!\/\/)){0,2000})/g;
const WEBHOOK_HOST = /^(?:[\w-]+\.)?(?:web)?hooks?\.[\w-]+\./;
const WEBHOOK_PATH = /\/(?:web)?hooks?\/|\/bot(?=\d+:)/;

export function* secretsInContext(text: string): Iterable<TextRange> {
  for (const match of matchesOf(NAMED_VALUE, text)) {
    const range = namedValueAt(text, match);
    if (range) yield range;
  }
  for (const { 0: whole, 1: scheme = "", 2: token = "", index } of matchesOf(CREDENTIALS, text)) {
    const trimmed = token.replace(/\.{1,3}$/, "");
    const start = index + whole.length - token.length;
    const isInHeader = /authorization\W{1,12}$/i.test(text.slice(Math.max(0, index - 25), index));
    if (areCredentials(scheme.toLowerCase(), trimmed, isInHeader)) yield [start, start + trimmed.length];
  }
  if (!text.includes("://")) return;
  for (const { 1: authority = "", 2: path = "", index } of matchesOf(URL_REST, text, "://".length))
    yield* secretsInUrl(authority, path, index + "://".length);
}

/** False when this JSON text certainly holds no such secret. */
export function mayHoldSecretInContext(json: string): boolean {
  for (const match of matchesOf(NAMED_VALUE, json)) if (kindAt(json, match)) return true;
  for (const _ of secretsInContext(json)) return true;
  return false;
}

/** The pattern's source with `x{8}x*` for `x{8,}`, which overflows V8's stack on megabytes of base64. */
export function withoutOpenCounts({ source }: RegExp): string {
  return source.replace(/(\[[^\]]+\]|\\w)\{(\d+),\}/g, "$1{$2}$1*");
}

/** As `matchAll`, which copies the pattern at each call. With `step`, a match may start inside the last one. */
export function matchesOf(pattern: RegExp, text: string, step?: number): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    matches.push(match);
    if (step) pattern.lastIndex = match.index + step;
  }
  return matches;
}

/** The length of the escape's letters, if the word at `start` begins with those of an escape such as `\n`. */
export function escapeLengthAt(text: string, start: number): number {
  if (text[start - 1] !== "\\") return 0;
  return /^(?:[bfnrt]|u[\da-f]{4})/.exec(text.slice(start, start + 5))?.[0].length ?? 0;
}

function kindAt(text: string, { 0: whole, 1: name = "", index }: RegExpExecArray): SecretKind | undefined {
  const start = index + (/^[\w-]*/.exec(whole)?.[0].length ?? 0) - name.length;
  return kindOfField(name.slice(escapeLengthAt(text, start))) ?? kindOfField(name);
}

function namedValueAt(text: string, match: RegExpExecArray): TextRange | undefined {
  const { 0: whole, 1: name = "", 2: separator = "", 3: quote, index } = match;
  const kind = kindAt(text, match);
  if (!kind || (kind === "ambiguous" && separator.includes("is"))) return undefined;
  const start = index + whole.length;
  const nameEnd = index + (/^[\w-]*/.exec(whole)?.[0].length ?? 0);
  const before = text.slice(Math.max(0, nameEnd - name.length - 100), nameEnd - name.length);
  // As in "boarding pass: …".
  if (/^pass$/i.test(name) && /[a-z] $/i.test(before)) return undefined;
  if (quote) {
    // As in `input("Password: ")`, where the quote ends a string. After a name in quotes, it opens one.
    if (!/[\\"']/.test(text[nameEnd] ?? "") && /[\s),;:+\]}]/.test(text[start] ?? " ")) return undefined;
    const value = quotedAt(text, start, quote);
    return isSecretOfKind(kind, value) ? [start, start + value.length] : undefined;
  }
  if (separator === "=" && kind === "password" && /\w=[^;]+; ?$/.test(before)) {
    UP_TO_SEMICOLON.lastIndex = start;
    const [value = ""] = UP_TO_SEMICOLON.exec(text) ?? [];
    if (!/^[\w.$]+[([]/.test(value) && isSecretOfKind(kind, value)) return [start, start + value.length];
  }
  const pattern = kind === "cookie" ? COOKIES : UNQUOTED;
  pattern.lastIndex = start;
  const word = pattern.exec(text)?.[0] ?? "";
  const value = word.replace(/[.)\]}*]{1,8}$/, "");
  // Outside a connection string, a query or a list of variables, a word after "password:" is prose or code.
  const after = text.slice(start + word.length, start + word.length + 40);
  const isAmongSettings = /^[A-Z\d_]+$/.test(name) || SETTING_BEFORE.test(before) || SETTING_AFTER.test(after);
  const isSetting = separator === ">" || (separator === "=" && isAmongSettings);
  const isValue = isSetting || hasLetterAndDigit(value) || (kind === "password" && /^\d+$/.test(value));
  const isSecret = isValue && !CODE.test(word) && !value.includes("://") && isSecretOfKind(kind, value);
  return isSecret ? [start, start + value.length] : undefined;
}

/** The text up to the quote that is escaped as often as the opening one, or "" if that one opened nothing. */
function quotedAt(text: string, start: number, quote: string): string {
  const depth = quote.length - 1;
  let backslashes = 0;
  for (let at = start; at < Math.min(text.length, start + MAX_QUOTED_LENGTH) && text[at] !== "\n"; at++) {
    if (text[at] === quote[depth] && (backslashes - depth) % (2 * depth + 2) === 0)
      return text.slice(start, at - depth);
    backslashes = text[at] === "\\" ? backslashes + 1 : 0;
  }
  return "";
}

function areCredentials(scheme: string, token: string, isInHeader: boolean): boolean {
  if (scheme === "basic") {
    const login = Buffer.from(token, "base64");
    const isEncoded = login.toString("base64").replace(/=+$/, "") === token.replace(/={1,2}$/, "");
    return (
      (isEncoded && /^[^\p{C}:\ufffd]*:[^\p{C}\ufffd]*$/u.test(login.toString())) || (isInHeader && looksRandom(token))
    );
  }
  if (!isSecretOfKind("key", token) || token.startsWith("sk-stillpass-")) return false;
  if (isInHeader) return !/^[A-Z_]+$/.test(token);
  return scheme === "bearer" && token.length >= 16 && (hasLetterAndDigit(token) || /^[A-Za-z]{20,}$/.test(token));
}

function* secretsInUrl(authority: string, path: string, start: number): Iterable<TextRange> {
  const at = authority.lastIndexOf("@");
  const login = authority.slice(0, Math.max(0, at));
  const passwordStart = login.indexOf(":") + 1;
  const password = login.slice(passwordStart);
  // A login without a password is a token, or a mere user. `host:8080?to=a@b.c` has no login.
  const isSecret = passwordStart
    ? isSecretOfKind("password", password) && !/^\d+[?#]|^pass$/.test(password)
    : looksRandom(password) && !/[?#]/.test(password);
  if (isSecret) yield [start + passwordStart, start + at];

  const pathStart = start + authority.length;
  const hook = WEBHOOK_PATH.exec(path);
  const from = WEBHOOK_HOST.test(authority.slice(at + 1)) ? 1 : hook ? hook.index + hook[0].length : undefined;
  const token = from === undefined ? "" : (/^[\w/@:~%=-]*/.exec(path.slice(from))?.[0] ?? "");
  // As in a link to `src/hooks/useOAuth2Provider.ts`.
  const isFile = /^\.[a-z]{1,4}\b/.test(path.slice((from ?? 0) + token.length)) && /\/(?:src|blob|tree)\//.test(path);
  if (from !== undefined && !isFile && (looksRandom(token) || (from === 1 && /\d.{8}/.test(token))))
    yield [pathStart + from, pathStart + from + token.length];
  const signature = /(?<=[?&](?:sig|X-Amz-Signature)=)[\w%+/=-]{20,}/.exec(path);
  if (signature) yield [pathStart + signature.index, pathStart + signature.index + signature[0].length];
}
