import { expect, test } from "vitest";
import { LOG, linesOf } from "../host/support.js";
import { ASK, model, project } from "../support/project.js";

const CONFIG = `
environments:
  production: { envFile: .env }
  staging: { env: { DB: staging } }
profiles:
  quick: { repeats: 1, models: { gpt-4o-mini: gpt-4o }, env: { MODE: "on \${DB}" } }`;

async function setUp(fields: string) {
  const provider = await model("hi");
  const p = project({
    ".env": `DB=production\nOPENAI_BASE_URL=${provider.env.OPENAI_BASE_URL}\nOPENAI_API_KEY=sk-from-the-file-0123456789`,
    "stillpass.config.yaml": CONFIG,
    "a.eval.ts": `${LOG} ${ASK} log(process.env.DB);
      export default { concurrency: 1, agent: async (q) => (await ask(q), process.env.MODE ?? "off"), ${fields} };`,
  });
  return { p, provider, importedWith: () => [...new Set(linesOf(p, "log"))] };
}

test("with no environment chosen, .env gives provider settings and nothing else", async () => {
  const { p, provider, importedWith } = await setUp(`cases: [{ input: "q", context: { environment: "production" } }]`);
  expect((await p.run()).artifact.summary.passRate).toBe(1);
  expect(provider.requests[0].headers.authorization).toBe("Bearer sk-from-the-file-0123456789");
  expect(importedWith()).toEqual(["undefined"]);
});

test("the suite's environment applies before any import", async () => {
  const { p, importedWith } = await setUp(
    `/* environment: "staging" */ cases: [{ input: "q" }], environment: "production"`,
  );
  expect((await p.run()).artifact.environment).toBe("production");
  expect(importedWith()).toEqual(["production"]);
});

test("--env and a profile override the suite's environment, settings, models and variables", async () => {
  const { p, provider, importedWith } = await setUp(`environment: "production", repeats: 5, cases: [{ input: "q" }]`);
  const { attempts } = await p.run(["--env", "staging", "--profile", "quick"], provider.env);
  expect(attempts).toMatchObject([{ output: "on staging" }]);
  expect(provider.requests).toMatchObject([{ model: "gpt-4o" }]);
  expect(importedWith()).toEqual(["staging"]);
  expect(await p.json(["run", "--resume", "--env", "production"])).toMatchObject({ code: 4 });
});

test("a profile's variables may build on the environment of a YAML suite", async () => {
  const suite = "{ agent: { command: [printenv, MODE] }, environment: staging, cases: [{ input: q }] }";
  const p = project({ ".env": "", "stillpass.config.yaml": CONFIG, "a.eval.yaml": suite });
  expect((await p.run(["--profile", "quick"])).attempts).toMatchObject([{ output: "on staging" }]);
});
