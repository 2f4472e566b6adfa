import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { GatewayServer } from "../../src/gateway/server.js";
import { openTransport } from "../../src/gateway/transport.js";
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
  const { url } = server.openEndpoint(() => expect.unreachable());
  const sending = request(url, { method: "POST", headers: { "content-length": 512 * 2 ** 20 + 1 } });
  sending.flushHeaders();
  const [response] = await once(sending, "response");
  sending.destroy();
  expect(response.statusCode).toBe(413);
});

test("the authorities in SSL_CERT_FILE are trusted", async () => {
  const { dir } = project({});
  const [key, cert] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  const making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...making.split(" "), ...names, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) => response.end());
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const statusWith = async (env) => {
    const transport = await openTransport(new URL(`https://127.0.0.1:${server.address().port}`), env);
    onTestFinished(transport.close);
    return (await transport.send({ method: "GET" }, "", new AbortController().signal)).statusCode;
  };
  expect(await statusWith({ SSL_CERT_FILE: cert })).toBe(200);
  await expect(statusWith({})).rejects.toThrow(/self.signed/);
  await expect(statusWith({ SSL_CERT_FILE: join(dir, "none") })).rejects.toThrow("SSL_CERT_FILE cannot be read");
});
