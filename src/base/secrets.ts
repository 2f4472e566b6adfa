/** Which variables, and which parts of a URL, are secrets. */

/** Anything shorter is a stand-in such as "ollama", and masking it would garble ordinary text. */
export const SHORTEST_KEY = 8;

/** An error's message that complains of a missing or wrong key. */
export const ABOUT_A_KEY = /\b401\b|\bapi[ _-]?key\b|_API_KEY\b|sk-stillpa/i;

const SECRET_NAME = /(^|_)(KEY|TOKEN|SECRET|PASS|PAT)(_?\d+)?$|API_?KEY|SECRET_KEY|PASSW(OR)?D$/i;
const URL_LOGIN = /:\/\/([^\s/:]*:([^\s/]+))@/g;
const URL_PARAMETER = /[?&]([\w-]+)=([^\s&#]+)/g;
const SHORTEST_SECRET = 12;

export function* secretsInVariable(name: string, value: string): Iterable<string> {
  if (SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET) yield value;
  yield* secretsInUrls(value);
}

/** A short password, such as "postgres", may be an ordinary word, so it is masked only beside its user. */
export function* secretsInUrls(text: string): Iterable<string> {
  for (const [, login = "", password = ""] of text.matchAll(URL_LOGIN)) {
    if (password.length >= SHORTEST_SECRET) yield password;
    else if (login.length >= SHORTEST_KEY) yield login;
  }
  for (const [, name = "", value = ""] of text.matchAll(URL_PARAMETER)) {
    if (SECRET_NAME.test(name.replaceAll("-", "_")) && value.length >= SHORTEST_SECRET) yield value;
  }
}
