import { expect } from "vitest";
import { POLITE, verdict } from "../judges/support.js";
import { overlapping } from "../support/overlapping.js";
import { outline } from "../trace/support.js";
import { elsewhere, expectPassed, numbered, results, suiteWith } from "./support.js";

overlapping("five repeats replay as five recordings, free, marked, and as no evidence of a live model", async () => {
  const cases = JSON.stringify([..."abcde"].map((input) => ({ input })));
  const live = await suiteWith(`export default { agent: (input) => ask(input), cases: ${cases} };`, numbered);
  const recorded = await live.run(["--record", "--repeats", "5", "--report", "live.json"]);
  const replayed = await live.run(["--replay", "--report", "replayed.json"]);
  expect(new Set(replayed.attempts.map(({ output }) => output)).size).toBe(25);
  expect(results(replayed.attempts)).toEqual(results(recorded.attempts));
  expect(replayed.artifact).toMatchObject({ replayed: true, summary: { spentUsd: 0 } });

  const refused = await live.json(["run", "--baseline", "replayed.json"]);
  expect(refused.error.message).toContain("it was replayed");
  const gated = await live.run(["--replay", "--baseline", "live.json"]);
  const unknown = { status: "unknown" };
  expect(gated).toMatchObject({ code: 0, artifact: { baseline: { rule: "strict", cost: unknown, latency: unknown } } });
  expect(live.provider.requests).toHaveLength(25);
});

overlapping(
  "judges, simulated users, variants, embeddings, uploads and imports replay, with dates and paths in prompts",
  async () => {
    const source = `
    const post = (path, body) => fetch(process.env.OPENAI_BASE_URL + path, { method: "POST", body });
    const motto = await ask("A motto");
    async function agent(input, { dir, threadId }) {
      const now = new Date();
      const dates = [now.toISOString(), now.toString(), now.toLocaleString(), now.toLocaleDateString("en-GB", { dateStyle: "full" })];
      const { data } = await (await post("/embeddings", JSON.stringify({ model: "text-embedding-3-small", input }))).json();
      const form = new FormData();
      form.set("file", new Blob([input]));
      const upload = await post("/files", form);
      const said = await ask([motto, dates.join("; "), process.env.HOME, dir, threadId, data[0].embedding[0], upload.status, process.cwd()].join("|"));
      return said === process.cwd() ? motto : said;
    }
    export default { agent, repeats: 2, user: { model: "openai/gpt-4o-mini" }, checks: [${POLITE}],
      cases: [{ input: "Hello", variants: ["Hi"], expect: { contains: "motto" } }, { user: { goal: "Chat" } }] };`;
    const live = await suiteWith(source, (request) => {
      const { messages, lastUser } = request;
      if (messages[0].text.startsWith("You grade")) return verdict({ polite: true });
      if (messages[0].role === "system") return messages.length > 2 ? "[DONE]" : "Good day";
      return lastUser.includes("|") ? { text: lastUser.split("|").at(-1), delayMs: 300 } : numbered(request);
    });
    const recorded = await live.run(["--record", "--metamorphic"]);
    await live.provider.close();
    expectPassed(recorded.attempts, 4);
    expect(live.provider.requests.filter(({ lastUser }) => lastUser === "A motto")).toHaveLength(1);
    expect(live.everythingIn("cassettes")).not.toMatch(/sp-\w{6}/);

    const copy = elsewhere(live);
    const { attempts } = await copy.run(["--replay", "--metamorphic"]);
    expect(results(attempts)).toEqual(results(recorded.attempts));
    expect(attempts[0].checks.slice(-2)).toMatchObject([
      { judge: { usd: 0 } },
      { name: "metamorphic", status: "passed" },
    ]);

    live.rewrite(source.replace("new Blob([input])", 'new Blob(["other"])'), copy);
    expect((await copy.run(["--replay"])).attempts[0].reason).toMatch(/cassette miss.*sha256/s);
  },
);

overlapping("traced steps answer from the recording, unless they hold a model call or opt out", async () => {
  const source = `import { appendFileSync } from "node:fs";
    const real = (name, fn, options) => traced(name, (...args) => (appendFileSync("ran", name + " "), fn(...args)), options);
    const add = real("add", (a, b) => a + b);
    const row = real("row", async () => ({ at: new Date(5), tags: new Set(["x"]), by: new Map([[1, 2n]]) }));
    const broken = real("broken", async () => { throw Object.assign(new TypeError("gone"), { code: "E_GONE" }); });
    const strict = real("strict", () => { throw new Error("no"); });
    const refund = real("refund", async (id) => add(id, 1));
    const own = real("own", () => 1, { replay: false });
    const save = real("save", () => own());
    const flow = real("flow", async () => (await ask("x")) + add(2, 2), { kind: "step" });
    const log = real("log", () => new Promise(() => {}));
    const stream = real("stream", async function* () {});
    async function agent(input) {
      if (input === "stream") return String(stream());
      log();
      const { at, tags, by } = await row();
      let refusal;
      try { strict(); } catch ({ message }) { refusal = message; }
      const failure = await broken().catch(({ name, code, message }) => [name, code, message]);
      return [add(1, 2), at.getTime(), tags.has("x"), by.get(1) + 1n, refusal, failure, await refund(7), save(), await flow(Math.random())].join();
    }
    export default { agent, repeats: 1, cases: [{ input: "all" }, { input: "stream" }] };`;
  const live = await suiteWith(source, "said");
  const [recorded] = (await live.run(["--record"])).attempts;
  const copy = elsewhere(live);
  copy.write({ ran: "" });
  const [replayed, streaming] = (await copy.run(["--replay"])).attempts;
  expect(replayed).toMatchObject({ status: "passed", output: "3,5,true,3,no,TypeError,E_GONE,gone,8,1,said4" });
  expect(copy.read("ran")).toBe("save own flow ");
  const shown = ({ trace }) => [
    outline(trace),
    trace.steps.map(({ result, error, status }) => [result, error, status]),
  ];
  expect(shown(replayed)).toEqual(shown(recorded));
  expect(streaming).toMatchObject({ status: "error", reason: expect.stringContaining("it returned a stream") });

  live.rewrite(source.replace("await refund(7)", "await (async () => refund(8))().catch(() => 8)"), copy);
  expect((await copy.run(["--replay"])).attempts[0]).toMatchObject({
    status: "error",
    reason: expect.stringMatching(/"refund" got other arguments.*recorded 7, now 8/s),
  });
});

overlapping("a miss is an error that shows the difference, whoever swallows it, and reaches no provider", async () => {
  const source = (changed = "") => `
    const say = (where) => ask(where === "${changed}" ? "Be terse" : "Be kind").catch(() => "sorry");
    await say("import");
    export default { repeats: 1, agent: (input) => say(input), checks: [check("asks", async () => Boolean(await say("check")))],
      cases: Array.from({ length: 11 }, (_, index) => ({ input: "case " + index })) };`;
  const live = await suiteWith(source(), "Yes");
  await live.run(["--record"]);
  const calls = live.provider.requests.length;
  for (const changed of ["case 0", "check", "import"]) {
    live.rewrite(source(changed));
    const { code, attempts } = await live.run(["--replay", ...(changed === "check" ? ["--case", "case 0"] : [])]);
    const reason = expect.stringContaining('messages[0].content: recorded "Be kind", now "Be terse"');
    expect({ code, first: attempts[0] }).toMatchObject({ code: 6, first: { status: "error", reason } });
  }
  expect(live.provider.requests).toHaveLength(calls);
});

overlapping("requests that differ only in their tools are different entries", async () => {
  const source = (order: string) => `
    const offer = async (name) => (await (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST",
      body: JSON.stringify({ model: "m", messages: [{ role: "user", content: "Go" }], tools: [{ type: "function", function: { name } }] }) })).json()).choices[0].message.content;
    export default { repeats: 1, agent: async () => (await Promise.all([..."${order}"].map(offer))).join(""), cases: [{ input: "x" }] };`;
  const live = await suiteWith(source("ab"), ({ tools }) => tools[0].name);
  await live.run(["--record"]);
  live.rewrite(source("ba"));
  expect((await live.run(["--replay"])).attempts[0].output).toBe("ba");
});

overlapping("retries, a client's own timeout, an attempt's timeout and chaos replay", async () => {
  const source = `
    const hedged = () => Promise.race([ask("never").catch(() => "lost"), ask("quick")]);
    const stuck = (input) => ask(input).then(() => new Promise(() => {}));
    const retrying = async (input) => { for (;;) { const said = await ask(input).catch(() => ""); if (said === "Whole") return said; } };
    export default { repeats: 1, timeout: "4s", cases: [{ input: "flaky" }, { input: "hedged" }, { input: "stuck" }],
      agent: (input) => (input === "hedged" ? hedged() : input === "flaky" ? retrying(input) : stuck(input)) };`;
  let outages = 2;
  const live = await suiteWith(source, ({ lastUser }) => {
    if (lastUser === "never") return new Promise(() => {});
    return lastUser === "flaky" && outages-- > 0 ? { error: { status: 503 } } : "Whole";
  });
  const recorded = await live.run(["--record"]);
  const replayed = await live.run(["--replay"]);
  expect(recorded.attempts.map(({ status }) => status)).toEqual(["passed", "passed", "failed"]);
  expect(results(replayed.attempts)).toEqual(results(recorded.attempts));
  expect(replayed.attempts.map(({ trace }) => outline(trace))).toEqual(
    recorded.attempts.map(({ trace }, index) => (index ? outline(trace) : "model")),
  );

  const chaos = ["--chaos", "0.9", "--chaos-seed", "1", "--chaos-failures", "truncated-response"];
  const { attempts } = await live.run(["--replay", "--case", "flaky", ...chaos]);
  expect(attempts[0]).toMatchObject({ status: "passed", trace: { steps: { 0: { injected: "truncated-response" } } } });
});

overlapping("masked text comes back where the request holds it; where it cannot, a failure is no score", async () => {
  const source = `export default { repeats: 1, agent: (input) => ask(input), cases: [
    { name: "echo", input: "I am ann@shop.example", expect: { contains: "ann@shop.example" } },
    { name: "known", input: "Who?", expect: { contains: "bob@shop.example" } }] };`;
  const config = `if (!process.env.OPENAI_API_KEY) throw new Error("No key"); export default { masks: [/\\w+@shop\\.example/] };`;
  const script = ({ lastUser }) => (lastUser === "Who?" ? "bob@shop.example" : lastUser);
  const live = await suiteWith(source, script, { "stillpass.config.ts": config });
  expectPassed((await live.run(["--record"])).attempts, 2);
  expect(live.everythingIn("cassettes")).not.toContain("@shop");
  expect((await elsewhere(live).run(["--replay"])).attempts).toMatchObject([
    { status: "passed" },
    { status: "error", reason: expect.stringContaining("holds masked text") },
  ]);
});
