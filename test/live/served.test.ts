/** A served agent in the other commands. Run with STILLPASS_LIVE_AGENTS=1. */
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { hasPython, inPython } from "../frameworks/support.js";
import { expectNothingLeft, until } from "../host/support.js";
import { expectPassed } from "../replay/support.js";
import { ASK, model, project } from "../support/project.js";
import { outline } from "../trace/support.js";

const server = (prefix: string) => `${ASK}
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
createServer(async (request, response) => response.end(await ask("${prefix}" + (await json(request)).input))).listen(process.env.PORT, "127.0.0.1");`;

const suite = (agent: object, count: number) =>
  JSON.stringify({
    agent,
    cases: Array.from({ length: count }, (_, at) => ({ input: `q${at}`, expect: { equals: `q${at}` } })),
  });
const files = (count: number) => ({
  "package.json": JSON.stringify({ type: "module", scripts: { start: "node server.js" } }),
  "server.js": server(""),
  "a.eval.yaml": suite({ command: ["npm", "start"], env: { npm_config_update_notifier: "false" }, url: "/" }, count),
});

describe.skipIf(!process.env.STILLPASS_LIVE_AGENTS)("a served agent", { timeout: 180_000 }, () => {
  test("gives each of many attempts at once its own calls", async () => {
    const provider = await model(({ lastUser }) => ({ text: lastUser, delayMs: 100 }));
    const p = project(files(40), provider.env);
    const { attempts } = await p.run(["--concurrency", "4"]);
    expectPassed(attempts, 120);
    expect(attempts.map(({ trace }) => trace.steps.map((step) => step.text))).toEqual(
      attempts.map(({ output }) => [output]),
    );
    await expectNothingLeft(p);
  });

  test("is stopped with the command", async () => {
    const provider = await model({ text: "Late", delayMs: 60_000 });
    const p = project(files(1), provider.env);
    const { child, ended } = p.start(["run"]);
    await until(() => provider.requests.length > 0);
    child.kill("SIGINT");
    await ended;
    await expectNothingLeft(p);
  });

  test("is compared with that of another commit", async () => {
    const provider = await model(({ lastUser }) => lastUser);
    const p = project({ ...files(8), ".gitignore": ".stillpass" }, provider.env);
    const commit = "git init -qb main && git add . && git -c user.name=a -c user.email=a@example.com commit -qm One";
    execFileSync("sh", ["-c", commit], { cwd: p.dir, env: { PATH: process.env.PATH } });
    p.write({ "server.js": server("Say ") });
    const { code, stdout, stderr } = await p.cli("compare", "--base", "main", "--budget", "1");
    expect(stdout + stderr).toMatch(/worse/i);
    expect(code).toBe(5);
  });

  test.skipIf(!hasPython)("in Python is seen at an address of its own", async () => {
    const provider = await model(({ lastUser }) => lastUser);
    const app = `import fastapi, openai
app, client = fastapi.FastAPI(), openai.OpenAI(base_url="${provider.url}/v1")
@app.post("/")
def chat(body: dict):
    return client.chat.completions.create(model="gpt-5-mini", messages=[{"role": "user", "content": body["input"]}]).choices[0].message.content`;
    const agent = { command: ["uvicorn", "app:app", "--port", "$PORT"], url: "/" };
    const p = project({ "app.py": app, "a.eval.yaml": suite(agent, 1) }, { ...provider.env, ...inPython });
    const { attempts } = await p.run(["--repeats", "1"]);
    expectPassed(attempts, 1);
    expect([outline(attempts[0].trace), attempts[0].trace.gaps]).toEqual(["model", undefined]);
  });
});
