import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Masker } from "../../src/base/mask.js";
import { secretsInVariable } from "../../src/base/secrets.js";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { basic, random, SECRETS } from "./made-up.js";

const masker = new Masker();
const stored = (content: unknown) => JSON.parse(masker.json(content, (own) => own.value(content)));
const nested = (text: string, depth: number): string => (depth ? nested(JSON.stringify({ text }), depth - 1) : text);
const unnested = (json: string, depth: number): string => (depth ? unnested(JSON.parse(json).text, depth - 1) : json);

test.each(Object.entries(SECRETS))("%s is masked, and the text around it stays", (_, { text, secret }) => {
  for (const depth of [0, 1, 2]) {
    const masked = stored(nested(`first\n${text}`, depth));
    expect(unnested(masked, depth)).toBe(`first\n${text.replace(secret, "[masked]")}`);
  }
});

const UUID = "3f2b8c1e-9d4a-4e7b-8a6f-5c0d1e2f3a4b";
const ORDINARY = [
  `Order ORD-2027-000123456, ASIA2027000000012345, ${UUID} and ${UUID.toUpperCase()}`,
  `commit ${hash("sha1", "a")}, sha256:${hash("sha256", "a")}, sha512-${hash("sha512", "a", "base64")}`,
  `call_${random(24)} toolu_${random(24)} chatcmpl-${random(29)} pi_${random(24)} cus_${random(24)} 01ARZ3NDEKTSV4RRFFQ69G5FAV`,
  "Basic economy, basic information, Basic Plan2027, a Bearer token",
  "https://news.example/sk-hynix-reports-record-q3-2027-profit and task-1234567890123456789012",
  "https://docs.example/webhooks/how-to-configure-a-webhook https://shop.example:8080?to=al@shop.example",
  `https://github.com/acme/shop/blob/${hash("sha1", "b")}/src/hooks/useCart.ts ssh://git@github.com/acme/shop`,
  `postgres://user:password@localhost/db, mysql://app:\${DB_PASSWORD}@db and Authorization: Bearer YOUR_API_TOKEN`,
  'password = input("Password: "); print("ok")\napi_key=os.environ["KEY2"]\npassword: string;\nsecret = config.v2.secret',
  "Your password is incorrect. Reset the password: open Settings. The secret is patience. PWD=/home/al/app2",
  { key: "order-2027-000123", idempotency_key: UUID, next_page_token: random(30), max_tokens: 100_000, token: UUID },
  {
    authorization: "AUTH-123456",
    cookie: "chocolate chip",
    secret: "the butler did it",
    pass: "fail",
    pwd: "/srv/app",
  },
  { CUSTOMER_KEY: "CUS-2027-000123", ORDER_KEY: hash("md5", "a"), S3_KEY: "uploads/2027/a.pdf", REQUEST_KEY: UUID },
  "Your boarding pass: ZFA04Y1234567. ISSUE_KEY=SHOP-1234. Password: 8-character minimum. Use --password to sign in.",
  'https://github.com/acme/shop/blob/main/src/hooks/useOAuth2Provider.ts has type={hide ? "password" : "text"}',
  "connect(user=user, password=secret_of_user) to https://<user>:<password>@host1",
  { boarding_pass: "BP12345678901234", reset_password: "success", password_changed_at: "2027-01-02T03:04:05Z" },
  { password: { type: "string" }, new_password: "<your password>", api_key: "********", old_password: "required" },
  { image: `${"A".repeat(64)}/AIza${random(40)}`, signature: `${random(70)}-sk-${random(40)}` },
];

test.each(ORDINARY)("ordinary content stays: %j", (content) => {
  expect(masker.value(content)).toEqual(content);
  expect(stored(content)).toEqual(content);
});

test("no id, hash or number is masked, under any ordinary name", () => {
  const id = fc.oneof(
    fc.uuid(),
    fc.ulid(),
    fc.stringMatching(/^[0-9a-f]{32,64}$/),
    fc.stringMatching(/^(ORD|INV|ord|user|txn)[-_][A-Za-z0-9]{6,32}$/),
    fc.base64String({ minLength: 20, maxLength: 90 }),
    fc.nat(),
  );
  const name = fc.constantFrom("id", "order_id", "sha", "key", "cacheKey", "cursor", "author", "passenger", "tokens");
  fc.assert(
    fc.property(name, id, (key, value) => {
      const content = [{ [key]: value }, `${key}: ${value}`, `https://shop.example/orders/${value}?${key}=${value}`];
      expect(masker.value(content)).toEqual(content);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.skipIf(!hasCorpus)("nothing in the tau-airline conversations is masked", () => {
  const lines = readFileSync(corpusPath("tau-airline", "gpt-4o-airline.jsonl"), "utf8").trim().split("\n");
  expect(lines).toHaveLength(200);
  for (const line of lines) {
    expect(masker.text(line) === line).toBe(true);
    expect(JSON.stringify(masker.value(JSON.parse(line))) === JSON.stringify(JSON.parse(line))).toBe(true);
  }
});

test("a field's name hides its value, which is then masked where it is repeated", () => {
  const password = `${random(8)}"é`;
  const content = { args: { password, pin: 1234, DB_PWD: 123456, passphrase: "tiny" }, text: `A tiny ${password}!` };
  expect(stored(content)).toEqual({
    args: { password: "[masked]", pin: 1234, DB_PWD: "[masked]", passphrase: "[masked]" },
    text: "A tiny [masked]!",
  });
});

test("the quick test misses nothing, masking twice changes nothing more, and JSON in text stays JSON", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      "\r",
      "\n",
      "\t",
      "\\",
      '"',
      "'",
      ": ",
      "=",
      " ",
      "@",
      "://",
      "password",
      "token",
      "Bearer ",
      "sk-",
    ),
    fc.constantFrom("k_live_", "rk_live_", "a1".repeat(12), ...Object.values(SECRETS).map(({ text }) => text)),
  );
  const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(text, text, (first, second) => {
      const content = { first, password: second, nested: JSON.stringify([first, { second }]) };
      const masked = masker.value(content);
      if (!masker.mayApplyTo(JSON.stringify(first))) expect(masked.first).toBe(first);
      expect(() => [JSON.parse(masked.nested), stored(content)]).not.toThrow();
      expect(masker.value(masked.password)).toBe(masked.password);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a secret that is printed in pieces is masked whole", () => {
  fc.assert(
    fc.property(fc.constantFrom(...Object.values(SECRETS)), fc.integer({ min: 1, max: 40 }), ({ text }, size) => {
      let printed = "";
      const stream = masker.stream((piece) => {
        printed += piece;
      });
      for (let at = 0; at < text.length; at += size) stream.write(text.slice(at, at + size));
      stream.end();
      expect(printed).toBe(masker.text(text));
    }),
    { seed: 1, numRuns: 200 },
  );
});

// With a pattern whose time grows with the square of the text, this would outlast the test's limit.
test.each([
  "password",
  'password="',
  "a://",
  "://a:b@",
  "Basic ",
  "sk-",
  "eyJ-",
  "\\",
  "ab_C",
  "/hooks/",
  "a",
  "token=",
])("a long text of %j is read to its end", (piece) => {
  const { text, secret } = SECRETS["a GitLab token"];
  expect(stored(`${piece.repeat(150_000 / piece.length)}\n ${text}`)).not.toContain(secret);
});

test.each([
  ["STRIPE_SECRET_LIVE", random(20)],
  ["DB_PWD", random(9)],
  ["DB_PASSWORD", "swordfishy"],
  ["PGPASSWORD", "hunter2"],
  ["API_TOKEN_STAGING", random(8)],
  ["clientSecret", random(16)],
  ["ALERTS_WEBHOOK", "https://chat.example/in/abcdefgh"],
])("the variable %s holds a secret", (name, value) => {
  expect([...secretsInVariable(name, value)]).toContain(value);
});

test("a variable may hold a secret among other text", () => {
  const [login, password] = [basic("shop:hunter2"), random(10)];
  expect([...secretsInVariable("HEADERS", `Authorization=Basic%20${login}`)]).toContain(login);
  expect([...secretsInVariable("SQL", `Server=db;Pwd=${password};`)]).toContain(password);
});

test.each([
  ["PWD", "/home/al/projects/shop"],
  ["OLDPWD", "/home/al/projects"],
  ["DB_PASSWORD", "postgres"],
  ["MAX_TOKENS", "100000000000"],
  ["TOKEN_URL", "https://login.example/token"],
  ["PASSWORD_FILE", "secrets/password.txt"],
  ["SORT_KEY", "created_at_desc"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/google/account.json"],
  ["SSH_AUTH_SOCK", "/tmp/ssh-a1b2c3d4e5f6/agent.1"],
  ["GIT_AUTHOR_NAME", "Augusta Ada King"],
])("the variable %s holds none", (name, value) => {
  expect([...secretsInVariable(name, value)]).toEqual([]);
});
