import { expect, test } from "vitest";
import * as z from "zod";
import { ASK, model, project } from "../support/project.js";
import { ref, statusOf } from "./support.js";

const ID = 7300000000000000123n;
const NEXT = ID + 1n;

test("a long integer fits a schema that asks for a number", async () => {
  const schemas = [
    { properties: { id: { type: "integer" } } },
    ref(z.object({ id: z.number() })),
    ref(z.object({ id: z.literal(ID) })),
  ];
  for (const schema of schemas) expect(await statusOf({ schema }, `{"id": ${ID}}`)).toBe("passed");
  expect(await statusOf({ schema: schemas[2] }, `{"id": ${NEXT}}`)).toBe("failed");
});

test("checks, the stored run and its pages tell a long integer from the next", async () => {
  const provider = await model({ text: `{"id": ${ID}}`, toolCalls: [{ name: "refund", args: { id: ID } }] });
  const rules = (id: bigint) => ({
    json: `json: { id: ${id} }`,
    equals: `equals: { id: ${id} }`,
    number: `number: ${id}`,
    required: `tools: { required: [{ name: refund, args: { id: ${id} } }] }`,
    forbidden: `tools: { forbidden: [{ name: refund, args: { id: ${id === ID ? NEXT : ID} } }] }`,
  });
  const cases = Object.entries({ passed: ID, failed: NEXT }).flatMap(([status, id]) =>
    Object.entries(rules(id)).map(([key, rule]) => `  - { name: ${status} ${key}, input: Hi, expect: { ${rule} } }`),
  );
  const made = project(
    {
      "agent.ts": `${ASK}\nexport default (input) => ask(input);`,
      "a.eval.yaml": `repeats: 1\nagent: { module: agent.ts }\ncases:\n${cases.join("\n")}`,
      "b.eval.ts": `import agent from "./agent.js";
        export default { repeats: 1, agent, cases: [
          { name: "passed in code", input: "Hi", expect: { json: { id: ${ID}n }, number: ${ID}n } },
          { name: "failed in code", input: "Hi", expect: { json: { id: ${NEXT}n } } },
        ] };`,
    },
    provider.env,
  );
  for (const suite of ["a", "b"]) {
    const { artifact } = await made.run([suite, "--report", `${suite}.json`, "--html", `${suite}.html`]);
    expect(artifact.cases).toHaveLength(suite === "a" ? 10 : 2);
    for (const { name, attempts } of artifact.cases) expect(attempts[0].status, name).toBe(name.split(" ")[0]);
    for (const file of [`${suite}.json`, `${suite}.html`])
      expect(new Set(made.read(file).match(/73000000000000\d+/g)), file).toEqual(new Set([`${ID}`, `${NEXT}`]));
  }
});
