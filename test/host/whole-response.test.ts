import { expect, test } from "vitest";
import { lazyResponseOf } from "../../src/host/inside/intercept/whole-response.js";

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
