import { expect, test } from "vitest";
import { lazyResponseOf } from "../../src/host/inside/whole-response.js";
import { ASK, model, project } from "../support/project.js";

test("after a long streak of quick attempts, each odd one is still blamed and traced rightly", async () => {
  const provider = await model("asked");
  const suite = `import { execFile } from "node:child_process"; import { promisify } from "node:util"; ${ASK}
    const CALL = 'fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: JSON.stringify({ model: "m", messages: [] }) })';
    const odd = {
      500() { for (;;); },
      1000: () => process.kill(process.pid, "SIGKILL"),
      1500: () => ask("hi"),
      2000: async () => (await promisify(execFile)(process.execPath, ["-e", CALL]), "spawned"),
      2500: () => (Promise.reject(new Error("left behind")), "fine"),
    };
    export default { repeats: 1, timeout: "3s", agent: (n) => odd[n]?.() ?? "ok",
      cases: Array.from({ length: 3000 }, (_, input) => ({ name: "n" + input, input, expect: { matches: "." } })) };`;
  const { artifact } = await project({ "a.eval.ts": suite }, provider.env).run();
  const namesWhere = (holds) => artifact.cases.filter(({ attempts }) => holds(attempts[0])).map(({ name }) => name);
  expect(namesWhere(({ status }) => status !== "passed")).toEqual(["n500", "n1000", "n2500"]);
  expect(namesWhere(({ trace }) => trace)).toEqual(["n1500", "n2000"]);
  expect(artifact.summary).toMatchObject({ attempts: 3000, unscored: 0 });
});

test("a response that is built on use behaves as a real one", async () => {
  const make = () =>
    lazyResponseOf("http://a/b", { status: 429, headers: { "retry-after": "1" } }, Buffer.from('{"é":1}'));
  const read = make();
  expect([read.ok, read.status, await read.json(), read.bodyUsed]).toEqual([false, 429, { é: 1 }, true]);
  await expect(read.text()).rejects.toThrow(TypeError);

  const other = await Promise.resolve(make());
  expect([other instanceof Response, "body" in other, other.headers.get("retry-after")]).toEqual([true, true, "1"]);
  expect(await other.clone().text()).toBe('{"é":1}');
  expect(await new Response(other.body, other).json()).toEqual({ é: 1 });
});
