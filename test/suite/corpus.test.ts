import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { corpusPath, hasCorpus } from "../support/corpus.js";
import { load } from "./support.js";

const text = expect.any(String);
const object = expect.any(Object);

/** By file: its `columns`, how many cases it holds, and the shape of the last one. */
const DATASETS: Record<string, [object, number, object]> = {
  "adk-customer-service.test.json": [
    { input: "query", "expect.tools.required": "expected_tool_use.*.tool_name" },
    10,
    { turns: [text], reference: text, expect: { tools: { required: expect.any(Array) } } },
  ],
  "adk-evalset-helm.json": [
    {
      name: "eval_id",
      turns: "conversation.*.user_content.parts.0.text",
      "expect.tools.required": "conversation.*.intermediate_data.tool_uses.*.name",
    },
    1,
    { turns: [text], expect: { tools: { required: [{ name: text }] } } },
  ],
  "bfcl-parallel.answers.jsonl": [{ input: "id", reference: "ground_truth" }, 30, { reference: expect.any(Array) }],
  "bfcl-parallel.jsonl": [
    { name: "id", turns: "question.*.0.content", "context.tools": "function" },
    30,
    { turns: [text], context: { tools: [object] } },
  ],
  "inspect-biology-qa.jsonl": [
    { name: "id", input: "question", "expect.contains": "answer" },
    20,
    { name: "q20", expect: { contains: [text] } },
  ],
  "mt-bench-questions.jsonl": [
    { name: "question_id", tags: "category" },
    80,
    { name: "160", turns: [text, text], tags: [text] },
  ],
  "promptfoo-metadata.csv": [
    { input: "topic", reference: ["__expected1", "__expected2"], tags: "__metadata:category" },
    3,
    { turns: [text], reference: { __expected1: text, __expected2: text }, tags: [text] },
  ],
  "promptfoo-self-grading.csv": [
    { input: ["name", "question"], reference: "__expected" },
    10,
    { turns: [{ name: text, question: text }], reference: text },
  ],
  "promptfoo-simple-test.yaml": [
    { name: "description", input: "vars.body", reference: "assert" },
    5,
    { turns: [text], reference: [object, object] },
  ],
  "pydantic-evals-time-range.yaml": [
    { input: "inputs", "expect.json": "expected_output" },
    10,
    { turns: [{ prompt: text, now: text }], expect: { json: object } },
  ],
};

describe.skipIf(!hasCorpus)("other projects' case files (needs STILLPASS_CORPUS)", () => {
  test("every file has a mapping", () => {
    const files = readdirSync(corpusPath("datasets")).filter((name) => /\.(csv|jsonl?|yaml)$/.test(name));
    expect(files.sort()).toEqual(Object.keys(DATASETS));
  });

  test.each(Object.entries(DATASETS))("%s loads", async (name, [columns, count, last]) => {
    // A whole config of promptfoo's points to `import`, unless its list is named.
    const list = name === "promptfoo-simple-test.yaml" ? "#tests" : "";
    const { suite, warnings } = await load({ cases: corpusPath("datasets", name) + list, columns });
    expect(suite.cases).toHaveLength(count);
    expect(suite.cases.at(-1)).toMatchObject(last);
    expect(warnings.filter(({ code }) => code !== "suite.unchecked")).toEqual([]);
  });
});
