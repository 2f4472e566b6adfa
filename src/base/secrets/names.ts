/** Whether a value is a secret, going by the name of its variable or field. */

/** `ambiguous`: the name, such as `token`, is as often that of something else. */
export type SecretKind = "password" | "key" | "ambiguous" | "cookie";

const SUFFIX = "(_(confirm|confirmation|value|string|base|live|prod|production|test))?_?\\d*$";
const FIELD_KINDS: [SecretKind, RegExp][] = [
  ["password", new RegExp(`(passw(or)?d|passphrase|(^|_)pwd|(^|_)(db|smtp|mail|user|admin)_pass)${SUFFIX}`)],
  [
    "key",
    new RegExp(
      `(secret|(api|secret|private|access|signing|encryption|subscription|master)_?key|(access|refresh|auth|session|security|api|bot|bearer|private|(^|_)id)_?token)${SUFFIX}`,
    ),
  ],
  ["ambiguous", /^(token|auth|pass|credentials?|account_?key)$|(^|_)authorization$/],
  ["cookie", /^(set_)?cookie$/],
];
/** `has_password` and `reset_password` hold an outcome. */
const ABOUT_A_FIELD = /^(has|is|reset|forgot|change|show|use|needs?|requires?)_/;

const VARIABLE_KINDS: [SecretKind, RegExp][] = [
  ["password", /passw(or)?d|passphrase|_pwd(_|$)|^pwd_|(^|_)pass(_|\d*$)/],
  ["key", /api_?key|(^|_)(key|token|secret|pat|credentials?)\d*(_|$)/],
  ["ambiguous", /(^|_)(auth|authorization|cookie|salt)$/],
];
/** `TOKEN_URL` and `PASSWORD_FILE` describe a secret and hold none. */
const ABOUT_A_VARIABLE =
  /_(file|path|dir|url|uri|endpoint|host|name|id|arn|type|header|field|column|prefix|format|algorithm|mode|policy|provider|region|version|ttl|expiry|limit|length|rate|enabled|required)s?$|(^|_)(sort|partition|primary|foreign|cache|idempotency|order|issue)_key$/;

const PLACEHOLDER =
  /^(?:[<[{(]\D*[>\]})]|<.*>|\{\{.*\}\}|\$[{(].*|\$[A-Z_]+|%\w+%?|([\WxX_])\1*|[Yy]our[\W_].*|YOUR_.*|\D*\b[Pp]assword\b\D*|PASSWORD)$/;
const STATUS_WORD =
  /^(?:is )?(?:null|none|undefined|true|false|string|text|\d+-[a-z]+|required|optional|missing|invalid|incorrect|expired|hidden|redacted|not[ _](?:set|provided))\.?$/i;
const UUID_OR_ADDRESS = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|0x[\da-f]{40})$/i;

const inSnakeCase = (name: string): string =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, "_")
    .replace(/[-. ]/g, "_")
    .toLowerCase();

/** Every name of a secret holds one of these. */
export const NAME_PART = /pass|pwd|secret|key|token(?!s)|auth|cookie|credential/i;

/** A name in capitals is read as a variable's, as in the output of `env`. */
export function kindOfField(name: string): SecretKind | undefined {
  if (name.length > 100 || !NAME_PART.test(name)) return undefined;
  const words = inSnakeCase(name);
  const kind = FIELD_KINDS.find(([, names]) => names.test(words))?.[0];
  if (!/^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name)) return ABOUT_A_FIELD.test(words) ? undefined : kind;
  // A database's columns are in capitals too, and `CUSTOMER_KEY` holds an id.
  const asVariable = kindOfVariable(name);
  return asVariable === "key" && kind === undefined && words.endsWith("_key") ? "ambiguous" : asVariable;
}

export function kindOfVariable(name: string): SecretKind | undefined {
  const words = inSnakeCase(name);
  return ABOUT_A_VARIABLE.test(words) ? undefined : VARIABLE_KINDS.find(([, names]) => names.test(words))?.[0];
}

/** False for what stands in for a secret, such as `<your key>`, and for what the kind's values never look like. */
export function isSecretOfKind(kind: SecretKind, value: string): boolean {
  if (value.length < 4 || PLACEHOLDER.test(value) || STATUS_WORD.test(value)) return false;
  // `pwd` is also the working directory.
  if (kind === "password") return !/^~?(\/[\w.-]+)+\/?$/.test(value);
  if (kind === "cookie") return /^[\w.-]+=\S{8}/.test(value);
  if (kind === "key") return value.length >= 8 && !/\s/.test(value);
  return !/\s/.test(value) && looksRandom(value) && !UUID_OR_ADDRESS.test(value);
}

export function isSecretField(name: string, value: string): boolean {
  const kind = kindOfField(name);
  return kind !== undefined && isSecretOfKind(kind, value);
}

export const hasLetterAndDigit = (text: string): boolean => /[A-Za-z]/.test(text) && /\d/.test(text);

/** Whether the text holds a long stretch of letters and digits that is no word and no number. */
export function looksRandom(text: string): boolean {
  const isRandom = (run: string): boolean =>
    hasLetterAndDigit(run) || (run.length >= 20 && /[A-Z].*[A-Z]/.test(run) && /[a-z]/.test(run));
  return (text.match(/[A-Za-z\d]{12,}/g) ?? []).some(isRandom);
}

/** Whether masking it wherever it stands leaves ordinary text alone. "postgres" is a password, and also a word. */
export function isDistinctive(secret: string): boolean {
  const isPlain = /^([A-Za-z_. -]+|[\d.]+)$/.test(secret);
  return secret.length >= (isPlain ? 10 : 6);
}
