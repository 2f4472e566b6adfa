import { once } from "node:events";
import { createServer, request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { GatewayServer } from "../../src/gateway/server.js";
import { ASK, project } from "../support/project.js";

test("a kept connection that the server has given up is replaced, unseen by the agent", async () => {
  const used = new WeakSet();
  const server = createServer((request, response) => {
    if (used.has(request.socket)) return request.socket.resetAndDestroy();
    used.add(request.socket);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content: "ok" }, finish_reason: "stop" }] }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const suite = `${ASK} export default { repeats: 1, agent: async (q) => (await ask(q), ask(q)), cases: [{ input: "a", expect: { equals: "ok" } }] };`;
  const { attempts } = await project(
    { "a.eval.ts": suite },
    { OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` },
  ).run();
  expect(attempts).toMatchObject([{ status: "passed", trace: { steps: [{ text: "ok" }, { text: "ok" }] } }]);
  expect(attempts[0].retried).toBeUndefined();
});

test("a request over the limit is refused before its body is read", async () => {
  const server = await GatewayServer.listen();
  onTestFinished(() => server.close());
  const { url } = server.openDoor(() => expect.unreachable());
  const sending = request(url, { method: "POST", headers: { "content-length": 512 * 2 ** 20 + 1 } });
  sending.flushHeaders();
  const [response] = await once(sending, "response");
  sending.destroy();
  expect(response.statusCode).toBe(413);
});
