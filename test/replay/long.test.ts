import { expect, test } from "vitest";
import { model, project } from "../support/project.js";

const SUITE = `
async function agent() {
  const history = [];
  for (let turn = 0; turn < 300; turn++) {
    history.push({ role: "user", content: "Question " + turn + " about the order. ".repeat(5) });
    const system = { role: "system", content: "It is " + new Date().toISOString() };
    const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
      body: JSON.stringify({ model: "gpt-4o-mini", messages: [system, ...history] }),
    });
    history.push((await response.json()).choices[0].message);
  }
  return history.at(-1).content;
}
export default { repeats: 1, maxModelCalls: 300, agent, cases: [{ input: "go", expect: { equals: "Answer 600" } }] };`;

test("300 turns with a clock in the system prompt make a small cassette, which replays", async () => {
  const provider = await model(({ messages }) => ({ text: `Answer ${messages.length}` }), { keepRequests: false });
  const p = project({ "evals/a.eval.ts": SUITE }, provider.env);
  expect((await p.run(["--record"])).attempts).toMatchObject([{ status: "passed" }]);
  // The requests are 8 MB in all.
  expect(p.everythingIn("evals/cassettes").length).toBeLessThan(1_000_000);
  expect((await p.run(["--replay"])).attempts).toMatchObject([{ status: "passed" }]);
});
