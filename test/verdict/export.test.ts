import fc from "fast-check";
import { expect, test } from "vitest";
import { exportLines, readExport } from "../../src/compare/export.js";
import { conclude } from "../../src/compare/verdict/conclude.js";
import { casesOf, comparisonOf, times, withArm } from "./support.js";

const exported = (...comparisons: ReturnType<typeof comparisonOf>[]) => [...exportLines(comparisons)].join("");
const ONE = exported(comparisonOf(["PPP>aFP", ...times(9, "PPF>PPP")], { repeats: 3 }));

function refusal(text: string) {
  try {
    return readExport(text, "out.jsonl");
  } catch (thrown) {
    return { ...thrown.faults[0], exit: thrown.exit };
  }
}

test("every verdict, with all its figures, is computed again from the export's attempts, to the byte", () => {
  const letters = fc.string({ unit: fc.constantFrom(..."PPPPPPPPPPPPPPPPPPPPFFabU"), minLength: 3, maxLength: 4 });
  const suites = fc.array(fc.tuple(letters, fc.oneof(letters, fc.constantFrom("PPP", "Fab"))), {
    maxLength: 40,
    size: "max",
  });
  const verdicts = new Set();
  fc.assert(
    fc.property(suites, fc.constantFrom(null, 3), fc.string(), fc.nat(30), (arms, repeats, seed, marginPoints) => {
      const cases = withArm(casesOf(arms.map((pair) => pair.join(">"))), "variant", (at) => ({ usd: 1 / (at + 3) }));
      const comparison = comparisonOf(cases, { repeats, seed, marginPoints });
      const text = exported(comparison);
      expect(exported(...readExport(text, "out.jsonl"))).toBe(text);
      const { design, cases: attempts } = JSON.parse(text);
      expect(exported(conclude({ ...comparisonOf([]), design, cases: attempts }))).toBe(text);
      verdicts.add(comparison.verdict);
    }),
    { seed: 3, numRuns: 20 },
  );
  expect([...verdicts]).toEqual(expect.arrayContaining(["worse", "same", "undecided"]));
});

test("line ends, blank lines and the order of keys do not matter", () => {
  const sorted = JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(ONE)).sort()));
  const [first, second] = readExport(`\ufeff${ONE.trim()}\r\n\r\n${sorted}`, "out.jsonl");
  expect(first).toEqual(JSON.parse(ONE));
  expect(second).toEqual(first);
});

test("why it stopped, which can quote an answer, leaves as a code only", () => {
  const stoppedBy = { code: "run.too-many-errors", message: "the last with: Dear Mr Secret" };
  const text = exported(comparisonOf(times(3, "P>U"), {}, { status: "interrupted", stoppedBy }));
  expect(text).not.toContain("Secret");
  expect(readExport(text, "out.jsonl")[0].stoppedBy.code).toBe(stoppedBy.code);
});

test.each([
  ["an edited verdict", ONE.replace('"verdict":"better"', '"verdict":"same"'), "export-mismatch", '"verdict"'],
  ["an edited attempt", ONE.replace('"status":"failed"', '"status":"passed"'), "export-mismatch", "does not follow"],
  ["a cut line", ONE.slice(0, -20), "export-invalid", "not whole JSON"],
  ["another kind", '{"kind":"stillpass.run"}', "export-invalid", '"kind"'],
  ["a later version", ONE.replace('"version":1', '"version":2'), "unknown-version", "version 2"],
  ["a repeat twice", ONE.replace('"repeat":2', '"repeat":1'), "export-invalid", "cases.0.base is"],
  ["no confidence", ONE.replace('"confidence":0.95', '"confidence":1'), "export-invalid", "design.confidence"],
])("%s is refused, with its line", (_, line, code, cause) => {
  const fault = {
    code: `compare.${code}`,
    file: "out.jsonl",
    line: 2,
    exit: 2,
    message: expect.stringContaining(cause),
  };
  expect(refusal(ONE + line)).toMatchObject(fault);
});

test("an empty file is refused", () => expect(refusal("\n")).toMatchObject({ code: "compare.export-invalid" }));
