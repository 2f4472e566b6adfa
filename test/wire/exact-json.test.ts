import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, copyJson, exactInteger, parseJson, stringifyJson } from "../../src/base/json.js";

test.each([
  ['{"id": 7300000000000000123}', { id: 7300000000000000123n }],
  ["[-9007199254740993,9007199254740991]", [-9007199254740993n, 9007199254740991]],
  ["7300000000000000123", 7300000000000000123n],
  [
    '{"a\\"":": 7300000000000000123\\\\","b":7300000000000000123}',
    { 'a"': ": 7300000000000000123\\", b: 7300000000000000123n },
  ],
  ["[0.30000000000000004, 1e21, 12345678901234567890e-19]", [0.30000000000000004, 1e21, 1.2345678901234567]],
  ["100000000000000000000", 1e20],
  ["[07300000000000000123]", undefined],
])("%s is read exactly", (text, value) => {
  expect(parseJson(text)).toEqual(value);
});

test("any value survives being written and read", () => {
  const integer = fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }).map(exactInteger);
  const leaf = fc.oneof(
    integer,
    integer.map((one) => ` ${one}"\\`),
    fc.json().map((text) => JSON.parse(text)),
  );
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.array(leaf), { noNullPrototype: true }), (value) => {
      expect(copyJson(value)).toEqual(value);
      expect(parseJson(canonicalJson(value))).toEqual(value);
      expect(parseJson(stringifyJson(value, null, 2))).toEqual(value);
    }),
    { seed: 1 },
  );
});

test("an application's BigInt toJSON does not turn a number into text", () => {
  Object.defineProperty(BigInt.prototype, "toJSON", { value: () => "text", configurable: true });
  try {
    expect(stringifyJson({ id: 7300000000000000123n })).toBe('{"id":7300000000000000123}');
  } finally {
    Reflect.deleteProperty(BigInt.prototype, "toJSON");
  }
});

test("a cycle is refused as JSON.stringify refuses it", () => {
  const cycle = { id: 1n, self: {} };
  cycle.self = cycle;
  expect(() => stringifyJson(cycle)).toThrow(/circular/);
});
