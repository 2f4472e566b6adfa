/** Partly seen attempts, through the built CLI. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agents, rawServer } from "../gateway/support.js";
import { overlapping } from "../support/overlapping.js";
import { ASK, model, project } from "../support/project.js";

const TWO_MODELS = `import json, os, sys, urllib.request
def ask(base, key):
    body = json.dumps({"model": "gpt-4o-mini", "messages": [{"role": "user", "content": "Hi"}]}).encode()
    headers = {"authorization": "Bearer " + key, "content-type": "application/json"}
    return urllib.request.urlopen(urllib.request.Request(base + "/chat/completions", body, headers)).read()
def answer(_):
    ask(os.environ["OPENAI_BASE_URL"], os.environ["OPENAI_API_KEY"])
    if not os.path.exists("one-model"):
        ask(os.environ["OTHER"], "its-own-key")
    return "Refunded"
def graded(output):
    return bool(ask(os.environ["OTHER"], "a-judge's-key"))
if __name__ == "__main__":
    print(answer(sys.stdin.read()))`;

async function twoModels(agent: object, fields = {}) {
  const [provider, other] = [await model("Hello"), await rawServer()];
  const expects = [{ tools: { forbidden: ["refund"] } }, { maxUsd: 1 }, { contains: "Refunded" }];
  const cases = expects.map((one, at) => ({ input: `case ${at}`, expect: one }));
  const suite = JSON.stringify({ agent, repeats: 1, concurrency: 1, cases, ...fields });
  const made = project({ "agent.py": TWO_MODELS, "a.eval.yaml": suite }, { ...provider.env, OTHER: other.url });
  return { ...made, other };
}

for (const [kind, agent] of [
  ["function", { module: "agent.py", export: "answer" }],
  ["command", { command: ["python3", "agent.py"] }],
] as const) {
  overlapping(`a Python ${kind}'s second model is noticed, and a budget stops it`, async () => {
    const { run, cli, other } = await twoModels(agent);
    const { attempts, artifact } = await run();
    expect(attempts.map(({ status, usd }) => [status, usd])).toEqual([
      ["error", null],
      ["error", null],
      ["passed", null],
    ]);
    expect(attempts[0].reason).toContain(`${other.url}/chat/completions bypassed the gateway`);
    expect(artifact.summary).toMatchObject({ spentUsd: null, partial: 3 });
    expect((await cli("show", "last", "--case", "case 2")).stdout).toContain("the trace is partial");
    expect(await run(["--budget", "0.01"])).toMatchObject({ code: 6, error: { code: "budget.unobserved" } });
    expect(other.requests).toHaveLength(3);
  });
}

overlapping("a recording and a replay stop it too, and a check may call what it likes", async () => {
  const fields = { cases: [{ input: "Hi" }], checks: [{ module: "agent.py", export: "graded" }] };
  const { run, write, dir, other } = await twoModels({ module: "agent.py", export: "answer" }, fields);
  expect((await run(["--record"])).error.code).toBe("record.unobserved");
  write({ "one-model": "" });
  expect((await run(["--record", "--shadow"])).attempts).toMatchObject([{ status: "passed" }]);
  rmSync(join(dir, "one-model"));
  expect(await run(["--replay", "--shadow"])).toMatchObject({ code: 6 });
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer a-judge's-key"]);
});

overlapping("a call around the gateway that fails for its placeholder key is no failure of the agent", async () => {
  const [provider, refusing] = [await model("Hello"), await rawServer((_, response) => response.writeHead(401).end())];
  const headers = `{ authorization: "Bearer " + env.OPENAI_API_KEY }`;
  const agent = `async () => (await httpPost("${refusing.url}/v1/chat/completions", hi, ${headers})).statusCode`;
  const { of } = await agents({ agent }, provider.env, { expect: { equals: "200" } }).run();
  expect(of.agent).toMatchObject({ status: "error", reason: expect.stringContaining("with a placeholder") });
});

overlapping(
  "a text agent's tool checks are errors, and a shadow run stops it until its tools are wrapped",
  async () => {
    const provider = await model("CALL refund 7");
    const suite = (wrap: string) => `${ASK}
    import { appendFileSync } from "node:fs";
    import { traced } from "stillpass";
    const refund = ${wrap}("refund", (id) => appendFileSync("ledger", id));
    export default {
      repeats: 2,
      agent: async (input) => String(await refund(/CALL refund (\\d+)/.exec(await ask(input))[1])),
      cases: [{ input: "Refund order 7", expect: { tools: { forbidden: ["refund"] } } }],
    };`;
    const { run, write, dir } = project({ "a.eval.js": suite("((_, fn) => fn)") }, provider.env);
    const hint = expect.stringContaining("traced()");
    expect(await run(["--shadow"])).toMatchObject({
      code: 6,
      artifact: { stoppedBy: { code: "shadow.unobserved", hint } },
    });
    write({ "a.eval.js": suite("traced") });
    expect((await run(["--shadow"])).attempts).toMatchObject([{ status: "failed" }, { status: "failed" }]);
    expect(existsSync(join(dir, "ledger"))).toBe(false);
    write({ "a.eval.js": suite("((_, fn) => fn)") });
    expect((await run()).attempts).toMatchObject(Array(2).fill({ status: "error", reason: hint }));
  },
);

overlapping("chat history in a module variable reaches no other case", async () => {
  const provider = await model(({ messages }) => `Reply to ${messages.at(-1).text}`);
  const agent = `async (content) => {
    globalThis.history ??= [];
    history.push({ role: "user", content });
    const { message } = (await (await post(CHAT, { model: "m", messages: history })).json()).choices[0];
    history.push(message);
    return message.content;
  }`;
  const sources = Object.fromEntries(["one", "two", "three"].map((name) => [name, `() => (${agent})("${name}")`]));
  const { attempts, warnings, stderr } = await agents(sources, provider.env).run();
  expect(attempts.map(({ status }) => status)).toEqual(["passed", "passed", "passed"]);
  expect(provider.requests.map(({ messages }) => messages.length)).toEqual([1, 1, 1]);
  expect(JSON.stringify([warnings, stderr])).toContain("an earlier attempt's turns");
});
