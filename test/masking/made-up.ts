/** Made-up secrets, built at run time so that no scanner takes them for a leak. */
import { hash } from "node:crypto";

/** Letters and digits that depend only on `seed`. */
export function random(length: number, seed = "a"): string {
  let text = "";
  for (let round = 0; text.length < length; round++) text += hash("sha256", seed + round, "base64").replace(/\W/g, "");
  return `k7Q${text}`.slice(0, length);
}

export const basic = (login: string) => Buffer.from(login).toString("base64");

const joined = (...parts: string[]) => parts.join("");
const around = (before: string, secret: string, after = "") => ({ text: before + secret + after, secret });

/** Each text holds one secret. */
export const SECRETS = {
  "a Basic header": around("Authorization: Basic ", basic(`shop:${random(9)}`)),
  "Basic credentials alone": around("Basic ", basic("al:pw12")),
  "a Bearer token": around("curl -H 'Authorization: Bearer ", random(14, "b"), "'"),
  "a cookie": around("Cookie: ", `theme=dark-blue; sid=${random(20, "c")}`, "\n"),
  "a Slack webhook": around("https://hooks.slack.com/", `services/T0${random(7)}/B0${random(7)}/${random(24, "d")}`),
  "a Discord webhook": around("https://discord.com/api/webhooks/", `123456789012345678/${random(68, "e")}`),
  "a Teams webhook": around("https://acme.webhook.office.com/", `webhookb2/1@2/IncomingWebhook/${random(32, "f")}`),
  "a PostgreSQL URL": around(joined("postgres:", "//app:"), random(10, "g"), "@db.internal:5432/shop"),
  "a Redis URL": around(joined("rediss:", "//:"), `${random(6, "h")}@!x`, "@cache:6380"),
  "a token as a URL's user": around("https://", random(32, "i"), "@o1.ingest.example/7"),
  "a connection string": around("Server=db;User Id=sa;Password=", "Swordfish", ";Encrypt=true"),
  "a connection string's first value": around("Password=", "Marlinspike", ";Server=db"),
  "a connection string with spaces": around("Server=db; Password=", "blue whale", "; Encrypt=true"),
  "an ODBC value in braces": around("Server=db;PWD=", "{ab;c1}", ";"),
  "a libpq string with a plain word": around("host=db password=", "barracuda", " dbname=shop"),
  "a command's option": around("mysql --password ", random(9, "E"), " shop"),
  "an XML element": around("<password>", "halibut", "</password>"),
  "a header of another scheme": around("Authorization: ApiKey ", random(16, "F")),
  "a password that starts with a sign": around('{"password": "', `+${random(8, "G")}`, '"}'),
  "a password in brackets": around('{"password": "', `(${random(8, "H")})`, '"}'),
  "a libpq string": around("host=db user=app password=", random(8, "j"), " dbname=shop"),
  "a query's key": around("https://api.example/v1?api_key=", random(20, "k"), "&page=2"),
  "a signed URL": around("https://acme.blob.example/a.pdf?sv=1&sig=", `${random(40, "l")}%3D`),
  "an OpenAI key": around("Use ", joined("sk-", "proj-", random(48, "m")), "."),
  "an Anthropic key": around("", joined("sk-", "ant-api03-", random(93, "n"), "AA")),
  "a Stripe key": around("", joined("sk_", "live_", random(24, "o"))),
  "a GitHub token": around("", joined("ghp", "_", random(36, "p"))),
  "a GitLab token": around("", joined("glpat", "-", random(20, "q"))),
  "an npm token": around("", joined("npm", "_", random(36, "r"))),
  "a SendGrid key": around("", joined("SG", ".", random(22, "s"), ".", random(43, "t"))),
  "a Shopify token": around("", joined("shpat", "_", hash("md5", "u"))),
  "a JWT": around("and=%20", joined("eyJ", random(20, "v"), ".eyJ", random(20, "w"), ".", random(20, "x"))),
  "a private key": around("", joined("-----BEGIN ", "PRIVATE KEY-----\n", random(64, "y"), "\n", random(64, "z"))),
  "a JSON password": around('{"user": "al", "password": "', "correct horse", '"}'),
  "a password with a quote": around('{"newPassword":"', String.raw`ab\"cd\\`, '"}'),
  "a Python dict": around("{'client_secret': '", random(12, "A"), "'}"),
  "a YAML value": around("db:\n  password: ", random(8, "B"), "\n"),
  "a listed variable": around("HOME=/root\nSTRIPE_SECRET_LIVE=", random(12, "C"), "\n"),
  "a password in a sentence": around("My password is ", random(9, "D"), "."),
};
