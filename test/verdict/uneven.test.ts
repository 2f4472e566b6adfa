import { expect, test } from "vitest";
import { exportLines, readExport } from "../../src/compare/export.js";
import { ArmTools } from "../../src/compare/uneven-stubs.js";
import { DEFAULT_STUB } from "../../src/gateway/shadow/access.js";
import { casesOf, comparisonOf, times, withArm } from "./support.js";

test.each([
  ["F>P", "base", 10, "undecided"],
  ["P>F", "variant", 10, "undecided"],
  ["F>F", "base", 10, "undecided"],
  ["F>P", "variant", 10, "better"],
  ["P>F", "base", 10, "worse"],
  ["F>P", "base", 1, "better"],
] as const)("with ten cases of %s, an uneven stub on the %s in %i of them gives %s", (script, arm, count, verdict) => {
  const plain = casesOf([...times(10, script), ...times(600, "P>P")]);
  expect(comparisonOf(plain).why).toBeNull();
  const comparison = comparisonOf(withArm(plain, arm, (at) => (at < count ? { uneven: ["look"] } : {})));
  expect(comparison.verdict).toBe(verdict);
  expect(readExport([...exportLines([comparison])].join(""), "a.jsonl")[0].why).toBe(comparison.why);
});

const offered = { kind: "model", offered: ["look"] };
const ran = { kind: "tool", name: "look", status: "succeeded", result: "Found." };
const stubbed = { ...ran, stubbed: true, result: DEFAULT_STUB };

test.each([
  ["meets it too", [offered, stubbed], [], false],
  ["has the tool and leaves it alone", [offered], [], false],
  ["lacks the tool", [], [], true],
  ["runs the tool", [offered, ran], [], true],
  ["is the one whose lists count", [offered], ["look"], true],
])("a stub where the other arm %s", (_, steps, listed, isUneven) => {
  const [own, other] = [new ArmTools(listed), new ArmTools([])];
  other.note({ steps } as never);
  expect(own.note({ steps: [stubbed, { ...stubbed, name: "pay", result: "Paid." }] } as never)).toEqual(["look"]);
  expect(own.isUneven("look", other)).toBe(isUneven);
});
