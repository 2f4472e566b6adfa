import fc from "fast-check";
import { expect, test } from "vitest";
import { splitByAgent } from "../../src/suite/split-source.js";

const words = (text = "") => text.match(/\w+/g)?.join(" ");

test("each side keeps what it needs, and the statements that act on that", () => {
  const sides = splitByAgent(
    "a.eval.ts",
    `import "env"; import { bot } from "bot"; import { rows } from "rows";
     const input = "shadowed", tools = [];
     const cases = []; for (const row of rows) cases.push(row);
     tools.push(bot);
     export default defineSuite({ cases /* , */, agent: (cases) => tools(cases), checks: [(tools) => tools] });`,
  );
  expect(words(sides?.agent)).toBe(
    "import env import bot from bot const input shadowed tools tools push bot export default defineSuite agent cases tools cases",
  );
  expect(words(sides?.rest)).toBe(
    "import env import rows from rows const cases for const row of rows cases push row export default defineSuite cases checks tools tools",
  );
  expect(sides?.sharedState).toEqual([]);
});

test.for([
  "export default suiteFor(agent);",
  "export default { ...shared, cases: [] };",
  "const suite = { agent() {}, cases: [] }; suite.cases.push({}); export default suite;",
])("%s is not parted", (text) => expect(splitByAgent("a.eval.js", text)).toBeUndefined());

test("a side computes what the whole would, on the same lines", () => {
  const earlier = fc.array(fc.nat(), { maxLength: 2 });
  const suites = fc.tuple(fc.array(earlier, { minLength: 1, maxLength: 8 }), earlier, earlier, fc.boolean());
  const evaluate = (text: string) => new Function(text.replace("export default", "return"))();
  const property = fc.property(suites, ([needs, ofAgent, ofCases, agentFirst]) => {
    const list = (picks: number[], below: number) => `[${below ? picks.map((pick) => `v${pick % below}`) : ""}]`;
    const lines = needs.map((picks, at) => `const v${at} = ["é😀${at}", ${list(picks, at)}];\nv${at}.push(${at});`);
    const fields = [`agent: ${list(ofAgent, needs.length)}`, `cases: ${list(ofCases, needs.length)}`];
    const text = `${lines.join("\n")}\nexport default {\n${(agentFirst ? fields : fields.reverse()).join(",\n")}\n};`;
    const [{ agent, rest }, whole] = [splitByAgent("a.eval.js", text) ?? expect.fail(text), evaluate(text)];
    expect([evaluate(agent), evaluate(rest)]).toEqual([{ agent: whole.agent }, { cases: whole.cases }]);
    expect(agent.split("\n")).toHaveLength(text.split("\n").length);
  });
  fc.assert(property, { seed: 6, numRuns: 200 });
});
