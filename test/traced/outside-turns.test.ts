/** Calls that are made at import, or after the answer. */
import { describe, expect } from "vitest";
import { DEFAULT_STUB } from "../../src/gateway/shadow/access.js";
import { LOG, linesOf } from "../host/support.js";
import { overlapping } from "../support/overlapping.js";
import { ASK, lacksPython, model, project } from "../support/project.js";
import { outline } from "../trace/support.js";

const PYTHON = `
import json, os, time, urllib.request
from concurrent.futures import ThreadPoolExecutor
from stillpass import traced

def log(text):
    with open("log", "a") as file: print(text, file=file)

def ask(text):
    body = json.dumps({"model": "gpt-4o-mini", "messages": [{"role": "user", "content": text}]}).encode()
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body).read()
`;

overlapping("a shadowed import makes no traced write, and runs what the suite says only reads", async () => {
  const shop = project({
    "a.eval.js": `import { traced } from "stillpass"; ${LOG}
      const call = (name, options) => traced(name, async () => (log(name), "real"), options)();
      const loaded = [await call("seed"), await call("settings"), await call("index", { kind: "retrieval" }), await call("open")];
      export default { agent: () => traced("turn", () => loaded, { kind: "guardrail" })(), repeats: 1,
        readOnly: ["settings"], stubs: { open: "stub" }, cases: [{ input: "Hi" }] };`,
  });
  const { attempts, stderr } = await shop.run(["--shadow"]);
  expect(attempts[0].output).toEqual([DEFAULT_STUB, "real", "real", "stub"]);
  expect(new Set(linesOf(shop, "log"))).toEqual(new Set(["settings", "index"]));
  expect(stderr).toContain("Stubs answered for seed, open during the import");
  expect((await shop.run()).attempts[0].output).toEqual(["real", "real", "real", "real"]);
});

/** "guilty" leaves work behind, which makes its call once "next" has begun. "next" waits for that, the first time. */
const LATE = {
  repeats: 1,
  concurrency: 1,
  cases: ["guilty tool", "next", "guilty model", "next too"].map((input) => ({
    name: input,
    input,
    expect: { tools: { forbidden: ["refund"] } },
  })),
};

async function expectOwnCalls(files: Record<string, string>) {
  const provider = await model("Fine");
  const { attempts, stderr } = await project(files, provider.env).run();
  expect(attempts.map(({ status, trace }) => `${status} ${outline(trace)}`)).toEqual(Array(4).fill("passed model"));
  expect(stderr).toContain('Code that "guilty tool" started called "refund" after its answer');
  expect(stderr).toContain('Code that "guilty model" started called a model after its answer');
  expect(JSON.stringify(provider.requests)).not.toContain("Too late");
}

overlapping("a call after the answer is never charged to the next attempt", () =>
  expectOwnCalls({
    "a.eval.js": `import { traced } from "stillpass"; ${ASK}
      const refund = traced("refund", async () => "paid");
      let release, leftOver;
      async function agent(input) {
        release?.();
        await leftOver;
        await ask(input);
        if (!input.startsWith("guilty")) return "Fine";
        leftOver = new Promise((resolve) => (release = resolve)).then(() => input.endsWith("tool") ? refund() : ask("Too late")).catch(() => {});
        return "Fine";
      }
      export default { agent, ...${JSON.stringify(LATE)} };`,
  }),
);

describe.skipIf(lacksPython)("Python", () => {
  overlapping("a call after the answer, by a pool that the import started, is never charged to the next attempt", () =>
    expectOwnCalls({
      "a.eval.yaml": JSON.stringify({ agent: { module: "agent.py", export: "answer" }, ...LATE }),
      "agent.py": `${PYTHON}
import concurrent.futures, threading
pool, released, left = ThreadPoolExecutor(1), threading.Event(), []
pool.submit(print).result()
refund = traced("refund", lambda: "paid")

def answer(text):
    if left:
        released.set()
        concurrent.futures.wait(left)
    ask(text)
    if text.startswith("guilty"):
        left.append(pool.submit(lambda: released.wait() and (refund() if text.endswith("tool") else ask("Too late"))))
    return "Fine"
`,
    }),
  );

  overlapping("a shadow run stubs the import and a late thread, and not setup or a check", async () => {
    const provider = await model("Fine");
    const named = (name: string) => ({ module: "agent.py", export: name });
    const suite = { agent: named("answer"), setup: named("setup"), checks: [named("check")], repeats: 1, shadow: true };
    const shop = project(
      {
        "a.eval.yaml": JSON.stringify({ ...suite, cases: [{ input: "Hi" }] }),
        "agent.py": `${PYTHON}
import threading
write = traced("write", log)
write("import")
def setup(): write("setup")
def check(): return write("check") is None
def answer(text):
    threading.Timer(0.05, write, ["late"]).start()
    return ask(text)
`,
      },
      provider.env,
    );
    expect((await shop.run()).attempts).toMatchObject([{ status: "passed" }]);
    expect(linesOf(shop, "log")).toEqual(["setup", "check"]);
  });
});
