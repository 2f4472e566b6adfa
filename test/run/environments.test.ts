import { expect } from "vitest";
import { LOG, like, linesOf } from "../host/support.js";
import { overlapping } from "../support/overlapping.js";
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

overlapping("with no environment chosen, .env gives provider settings and nothing else", async () => {
  const { p, provider, importedWith } = await setUp(`cases: [{ input: "q", context: { environment: "production" } }]`);
  expect((await p.run()).artifact.summary.passRate).toBe(1);
  expect(provider.requests[0].headers.authorization).toBe("Bearer sk-from-the-file-0123456789");
  expect(importedWith()).toEqual(["undefined"]);
});

overlapping("the suite's environment applies before any import", async () => {
  const { p, importedWith } = await setUp(
    `/* environment: "staging" */ cases: [{ input: "q" }], environment: "production"`,
  );
  expect((await p.run()).artifact.environment).toBe("production");
  expect(importedWith()).toEqual(["production"]);
});

overlapping("--env and a profile override the suite's environment, settings, models and variables", async () => {
  const { p, provider, importedWith } = await setUp(`environment: "production", repeats: 5, cases: [{ input: "q" }]`);
  const { attempts } = await p.run(["--env", "staging", "--profile", "quick"], provider.env);
  expect(attempts).toMatchObject([{ output: "on staging" }]);
  expect(provider.requests).toMatchObject([{ model: "gpt-4o" }]);
  expect(importedWith()).toEqual(["staging"]);
  expect(await p.json(["run", "--resume", "--env", "production"])).toMatchObject({ code: 4 });
});

overlapping("a profile's variables may build on the environment of a YAML suite", async () => {
  const suite = "{ agent: { command: [printenv, MODE] }, environment: staging, cases: [{ input: q }] }";
  const p = project({ ".env": "", "stillpass.config.yaml": CONFIG, "a.eval.yaml": suite });
  expect((await p.run(["--profile", "quick"])).attempts).toMatchObject([{ output: "on staging" }]);
});

overlapping("a monorepo's .env is read as dotenv reads it, and its secrets are masked across writes", async () => {
  const p = project({
    ".git/HEAD": "",
    ".env": "[shared]\n\tOPENAI_API_KEY=sk-from-the-root-0123456789 \rDB_PASSWORD=correct-horse-battery",
    "bot/package.json": "{}",
    "bot/a.eval.ts": `export default { repeats: 1, cases: [{ input: "q", expect: { contains: "sk-" } }], async agent() {
      for (const piece of ["<correct-", "horse-battery> correct"]) await new Promise((sent) => process.stdout.write(piece, sent));
      return process.env.OPENAI_API_KEY;
    } };`,
  });
  const { stdout, stderr } = await p.start(["run"], {}, "bot").ended;
  expect([stdout, stderr]).toEqual([like(/1 of 1 passed/), like(/<\[masked\]> correct/)]);
  p.write({ ".env": Buffer.from("A=é", "latin1") });
  expect((await p.json(["run"])).error.code).toBe("config.env-file");
});

overlapping("a missing key stops a run at once, and says where it goes", async () => {
  const suite = `export default { cases: [{ input: "q" }], agent() { throw new Error("Set OPENAI_API_KEY."); } };`;
  const { code, error } = await project({ "a.eval.ts": suite }).run();
  expect([code, error.code, error.message]).toEqual([6, "agent.missing-key", like(/OPENAI_API_KEY.*\.env/)]);
});
