/** Which variables, and which parts of a URL in the config, are secrets. */
import { secretsInContext } from "./secrets/in-context.js";
import { isDistinctive, isSecretOfKind, kindOfVariable, NAME_PART } from "./secrets/names.js";

/** Anything shorter is a dummy such as "ollama", and masking it would garble ordinary text. */
export const MIN_KEY_LENGTH = 8;

/** An error's message that complains of a missing or wrong key. */
export const ABOUT_A_KEY = /\b401\b|\bapi[ _-]?key\b|_API_KEY\b|sk-stillpa/i;

const URL_LOGIN = /:\/\/([^\s/:]*:([^\s/]+))@/g;
const URL_PARAMETER = /[?&]([\w-]+)=([^\s&#]+)/g;
/** From this length, a value is a secret by its name alone. */
const LONG_SECRET = 12;

export function* secretsInVariable(name: string, value: string): Iterable<string> {
  if (isSecretVariable(name, value)) yield value;
  if (/hook/i.test(name) && /^https?:\/\/[^/]+\/\S{8,}$/.test(value)) yield value;
  if (value.includes("://")) yield* secretsInUrls(value);
  // Such as a connection string, a list of headers, or a service account's JSON.
  if (!value.includes("://") && !NAME_PART.test(value)) return;
  for (const [start, end] of secretsInContext(value))
    if (isDistinctive(value.slice(start, end))) yield value.slice(start, end);
}

/** A short password, such as "postgres", may be an ordinary word, so it is masked only beside its user. */
export function* secretsInUrls(text: string): Iterable<string> {
  for (const [, login = "", password = ""] of text.matchAll(URL_LOGIN)) {
    if (password.length >= LONG_SECRET) yield password;
    else if (login.length >= MIN_KEY_LENGTH) yield login;
  }
  for (const [, name = "", value = ""] of text.matchAll(URL_PARAMETER)) if (isSecretVariable(name, value)) yield value;
}

function isSecretVariable(name: string, value: string): boolean {
  const kind = (NAME_PART.test(name) || /pat|salt/i.test(name)) && kindOfVariable(name);
  // `GOOGLE_APPLICATION_CREDENTIALS` and the like name a file.
  if (!kind || /^[.~]?(\/[\w.-]+){2,}$/.test(value)) return false;
  if (kind !== "ambiguous" && value.length >= LONG_SECRET) return true;
  return isSecretOfKind(kind, value) && isDistinctive(value) && (kind === "password" || /\d/.test(value));
}
