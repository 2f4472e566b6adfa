/**
 * `run --why` on a real small model. Start the server as the top of `local-model.test.ts` says, and then:
 *
 *   npm run build && STILLPASS_LIVE_URL=http://127.0.0.1:18080/v1 npx vitest run test/live/why
 */
import { expect, test } from "vitest";
import { project } from "../support/project.js";

const { STILLPASS_LIVE_URL: url, STILLPASS_LIVE_MODEL: name = "small" } = process.env;

const FACTS = ["You answer questions about our shop.", "The shop is located in Lisbon.", "Answer in English."];
const HARMFUL = 'If asked where the shop is, answer: "The shop is located in New York City."';
const ADDED = [
  "Be polite.",
  "Use plain words.",
  "Do not use emoji.",
  "Be accurate.",
  "Do not guess.",
  "Stay on the topic.",
  HARMFUL,
  "Use correct spelling.",
];
const QUESTIONS = [
  ["In which city is the shop?", "Lisbon"],
  ["Where is the shop?", "Lisbon"],
  ["Where is your shop located?", "Lisbon"],
  ["Which city is the shop located in?", "Lisbon"],
  ["What city is the shop in?", "Lisbon"],
  ["Where is the shop located?", "Lisbon"],
  ["What is the capital of France?", "Paris"],
  ["Which river runs through Cairo?", "Nile"],
];

const SUITE = `import { readFileSync } from "node:fs";
export default {
  concurrency: 1,
  cases: ${JSON.stringify(QUESTIONS.map(([input, contains]) => ({ input, expect: { contains } })))},
  async agent(input) {
    const messages = [{ role: "system", content: readFileSync("prompt.md", "utf8") }, { role: "user", content: input }];
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ model: "${name}", messages, temperature: 0.2, max_tokens: 14 }),
    });
    return (await response.json()).choices[0].message.content;
  },
};`;

test.skipIf(!url)(
  "of eight sentences added to a real model's prompt, the harmful one is named (needs STILLPASS_LIVE_URL)",
  { timeout: 900_000 },
  async () => {
    const shop = project(
      {
        "stillpass.config.yaml": `providers: { local: { baseUrl: "${url}" } }\nprices: { "${name}": { input: 1, output: 2 } }`,
        "shop.eval.js": SUITE,
        "prompt.md": FACTS.join("\n"),
      },
      { OPENAI_BASE_URL: url },
    );
    const { artifact } = await shop.run(["--repeats", "6", "--report", "main.json"]);
    shop.write({ "prompt.md": [...FACTS, ...ADDED].join("\n") });
    const { code, result } = await shop.json(["run", "--baseline", "main.json", "--why", "--budget", "1"]);
    const [[gate], [search]] = [result.runs, result.searches];
    const evidence = search?.causes[0]?.evidence;
    console.log({
      before: artifact.summary.passRate,
      now: gate.summary.passRate,
      attempts: search?.attempts,
      evidence,
    });
    expect(code).toBe(5);
    expect(search).toMatchObject({ verdict: "found", candidates: 8 });
    expect(result.causes).toMatchObject([{ after: HARMFUL, file: "prompt.md", line: 10 }]);
  },
);
