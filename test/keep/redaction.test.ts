import fc from "fast-check";
import { expect, test } from "vitest";
import { Masker } from "../../src/base/mask.js";
import { encodeBody } from "../../src/gateway/cassette/format.js";
import { expectIn, valuesIn } from "../../src/jobs/keep/inputs.js";
import { Redaction } from "../../src/jobs/keep/redaction.js";
import { caseAsText } from "../../src/suite/case-writer/add-case.js";

const redaction = (input, pointers: string[] = [], values: string[] = [], masks: string[] = []) =>
  new Redaction(
    input,
    input,
    { pointers, values: values.map((value) => ({ of: "file", value })) },
    new Masker({ literals: masks, patterns: [] }),
  );

const ascii = (text: string) =>
  text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const ENTITIES = { "&": "&amp;", "<": "&lt;", '"': "&quot;", "'": "&#39;" };

/** Each encoding with the way back, by which the test reads what is left. */
const ENCODINGS: Record<string, [(text: string) => string, (text: string) => string]> = {
  json: [(text) => JSON.stringify({ text }), (text) => JSON.parse(text).text],
  python: [(text) => ascii(JSON.stringify([text])), (text) => JSON.parse(text)[0]],
  php: [(text) => JSON.stringify([text]).replaceAll("/", "\\/"), (text) => JSON.parse(text)[0]],
  url: [(text) => `?q=${encodeURIComponent(text)}`, (text) => decodeURIComponent(text.slice(3))],
  form: [(text) => String(new URLSearchParams({ q: text })), (text) => new URLSearchParams(text).get("q")],
  html: [
    (text) => text.replace(/[&<"']/g, (sign) => ENTITIES[sign]),
    (text) =>
      text.replace(/&(amp|lt|quot|#39);/g, (found) => Object.keys(ENTITIES).find((sign) => ENTITIES[sign] === found)),
  ],
};

/** `zq` stands nowhere else, so a value's ends show even when its middle is gone. */
const value = fc
  .array(fc.constantFrom(..."aB7@.-_/+%&<\"'\\ \n\tåßİ€", "😀", "\\n", "%41", "e\u0301"), { maxLength: 10 })
  .map((signs) => `zq${signs.join("")}zq`);
const filler = fc.array(fc.constantFrom(...'xy 1,"\\\n/é'), { maxLength: 6 }).map((signs) => signs.join(""));
const layers = fc.array(fc.constantFrom(...Object.keys(ENCODINGS)), { maxLength: 4 });
const SEEDED = { seed: 7, numRuns: 400 };

const encoded = (text: string, names: string[]) => names.reduce((inner, name) => ENCODINGS[name][0](inner), text);
const cut = (text: string, places: number[]) => {
  const ends = [...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
};

test("a redacted value survives no escaping or nesting, and the text around it reads as before", () => {
  fc.assert(
    fc.property(value, filler, filler, layers, (secret, before, after, names) => {
      const text = encoded(`${before}${secret}${after}`, names);
      const { input } = redaction({ name: secret, [text]: [{ text }] }, ["/name"]);
      const [[, mark], [key, [{ text: left }]]] = Object.entries(input) as [string, { text: string }[]][];
      expect([mark, key]).toEqual(["[redacted-1]", left]);
      expect(names.reduceRight((outer, name) => ENCODINGS[name][1](outer), left)).toBe(`${before}[redacted-1]${after}`);
      for (const file of ["a.yaml", "a.ts"]) expect(caseAsText(file, { input })).not.toContain("zq");
    }),
    SEEDED,
  );
});

test("nor base64, at any offset and with escapes inside", () => {
  fc.assert(
    fc.property(value, filler, layers, fc.constantFrom("base64", "base64url"), (secret, before, names, form) => {
      const bytes = Buffer.from(encoded(before + secret, names)).toString(form);
      const left = redaction("", [], [secret]).of(`see data:text/plain;base64,${bytes} or /files/${bytes}.`);
      expect(left).toBe("see data:text/plain;base64,[redacted-1] or [redacted-1].");
    }),
    SEEDED,
  );
});

test("nor being split among chunks, in a step's result or in a cassette", () => {
  fc.assert(
    fc.property(
      value,
      filler,
      layers,
      fc.array(fc.nat(), { minLength: 1, maxLength: 8 }),
      (secret, before, names, places) => {
        const pieces = cut(encoded(before + secret, names), places);
        const redacting = redaction("", [], [secret]);
        const chunks = redacting.of(pieces.map((text) => ({ type: "delta", text })));
        expect(chunks.map(({ text }) => text).join("")).not.toMatch(/z|q(?!=|%3D|%253D|%25253D|uot)/);

        const events = pieces.map((content) => JSON.stringify({ choices: [{ delta: { content } }] }));
        const unknown = pieces.map((token) => JSON.stringify({ token }));
        const bodies = [
          encodeBody(
            "openai-chat",
            "text/event-stream",
            Buffer.from(events.map((data) => `data: ${data}\n\n`).join("")),
          ),
          encodeBody(undefined, "text/event-stream", Buffer.from(unknown.map((data) => `data: ${data}\n\n`).join(""))),
          encodeBody(undefined, "application/x-ndjson", Buffer.from(unknown.join("\n"))),
          encodeBody(undefined, "audio/mpeg", Buffer.concat([Buffer.from([0xff]), Buffer.from(pieces.join(""))])),
        ];
        for (const response of bodies) expect(redacting.isIn({ calls: [{ response }] })).toBe(true);
        expect(redaction("", [], [`${secret}other`]).isIn(bodies)).toBe(false);
      },
    ),
    { ...SEEDED, numRuns: 250 },
  );
});

test("any value goes from any text, whatever signs it is made of", () => {
  const sign = fc.oneof(
    fc.string({ unit: "binary", maxLength: 1 }),
    fc.constantFrom(..."+ \\[(*%&#;", "\ud800", "&#x", "\\u"),
  );
  const text = fc.array(sign, { maxLength: 8 }).map((signs) => signs.join(""));
  fc.assert(
    fc.property(text, text, text, (middle, before, after) => {
      expect(redaction("", [], [`zq${middle}qz`, middle]).of(`${before}zq${middle}qz${after}`)).not.toMatch(/zq|qz/);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test.each([
  ["415-555-0132", ["(415) 555 0132", "415.555.0132", "4155550132", "415\u2011555\u20110132"]],
  ["+1 415 555 0132", ["+14155550132", "(415) 555-0132", "1-415-555-0132"]],
  ["+44 (0)20 7946 0958", ["+442079460958", "20 7946 0958"]],
  ["0046 70 123 45 67", ["+46 70-123 45 67"]],
  ["070-123 45 67", ["0701234567", "70 123 4567"]],
  ["4111111111111111", ["4111 1111 1111 1111"]],
])("the number %s goes with any separators", (listed, spellings) => {
  const { of } = redaction("", [], [listed]);
  for (const spelled of spellings) expect(of(`Call ${spelled}, order 555.`)).toBe("Call [redacted-1], order 555.");
});

test("pointers: numbers, objects, escapes in keys, short values, and those that lead nowhere", () => {
  const customer = { name: "Åsa Öberg", phone: 46701234567, age: 41 };
  const input = { customer, "a/b": ["Bo", "kept"], note: "ÅSA\nÖBERG, 41, about Bo: +46701234567" };
  const redacting = redaction(input, ["/customer", "/a~1b/0", "/customer/name"]);
  expect(redacting.input).toEqual({
    customer: "[redacted-1]",
    "a/b": ["[redacted-2]", "kept"],
    note: "[redacted-1], 41, about Bo: [redacted-1]",
  });
  expect(redacting.of({ args: { customer }, id: 46701234567 })).toEqual({
    args: { customer: "[redacted-1]" },
    id: "[redacted-1]",
  });
  expect(redacting.short).toEqual(["/customer", "/a~1b/0"]);
  expect(redaction(input, [], ["bo", "1"]).of("about Bo, 1 of 41")).toBe("about [redacted-1], [redacted-2] of 41");
  expect(redaction("", [], ["anna berg", "berg street"]).of("Anna Berg Street 1")).toBe("[redacted-1] 1");

  for (const pointer of ["/customer/email", "customer.name", "/a~1b/2", "/note/length", "/constructor"])
    expect(() => redaction(input, [pointer])).toThrow(expect.objectContaining({ code: "keep.bad-pointer", exit: 2 }));
});

test("a long value, and one of a thousand", () => {
  const letter = Array.from({ length: 5000 }, (_, line) => `Line ${line} 😀`).join("\n");
  expect(redaction({ letter }, ["/letter"]).of(`See: ${JSON.stringify(letter)}.`)).toBe('See: "[redacted-1]".');
  const values = ["Åsa", "straße 5", ...Array.from({ length: 998 }, (_, index) => `user${index}@example.com`)];
  const text = `ÅSA, STRASSE 5, USER500%40example.com, ${btoa("user7@example.com")}, user1000@example.com`;
  expect(redaction("", [], values).of(text)).toBe(
    "[redacted-1], [redacted-2], [redacted-503], [redacted-10], user1000@example.com",
  );
});

test("secrets go by the project's masks, by their shape, and by their field's name", () => {
  const key = `sk-proj-${"Ab1".repeat(10)}`;
  const input = {
    text: `use ${key}, postgres://app:s3cr3t@db/x, Bearer ${"a1".repeat(10)} and hunter22 or ${btoa("the-known-one")}`,
    login: { password: "hunter22", max_tokens: 100000 },
    plain: "a task-specific-instruction-for-2027 at https://example.com:8080/a@b",
  };
  expect(redaction(input, [], [], ["the-known-one"]).input).toEqual({
    text: "use [masked], postgres://app:[masked]@db/x, Bearer [masked] and [masked] or [masked]",
    login: { password: "[masked]", max_tokens: 100000 },
    plain: input.plain,
  });
});

test.each([
  ["plain", "anna@example.com\nBerg, Anna\n"],
  ["from Windows", "\ufeffanna@example.com \r\n\r\n\u00a0Berg, Anna\u200b"],
  ["from a spreadsheet", 'anna@example.com;;\r\n"Berg, Anna";;\r\n;;\r\n'],
  ["a pasted row", "anna@example.com\tBerg, Anna"],
  ["JSON", '["anna@example.com", "Berg, Anna"]'],
  ["spread JSON", '[\n  "anna@example.com",\n  "Berg, Anna"\n]\n'],
])("a file of values: %s", (_form, text) => {
  expect(valuesIn(text, "values.txt").map(({ value }) => value)).toEqual(["anna@example.com", "Berg, Anna"]);
});

test("a file of values that would redact nothing is refused", () => {
  for (const text of ["", " \n", Buffer.from("anna", "utf16le").toString(), "a\n".repeat(1001), "a".repeat(2001)])
    expect(() => valuesIn(text, "values.txt")).toThrow(expect.objectContaining({ code: "keep.bad-values" }));
});

test("an expect is YAML or JSON, bare or wrapped, and its faults have lines", async () => {
  for (const text of ["contains: 007", '\ufeff{ "contains": "007" }', "expect:\r\n  contains: 007\r\n"])
    expect(await expectIn(text, "e.yaml")).toEqual({ contains: "007" });
  await expect(expectIn("equals: a\ncontain: b", "e.yaml")).rejects.toMatchObject({
    faults: [{ file: "e.yaml", line: 2 }],
  });
  await expect(expectIn("# nothing", "e.yaml")).rejects.toMatchObject({ code: "keep.bad-expect" });
});
