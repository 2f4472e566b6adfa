/** What the agent sends and gets back is what it would be without the gateway. */
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { routeTo } from "../../src/gateway/routing.js";
import { resolveUpstreams } from "../../src/suite/models/providers.js";
import { writeReply } from "../../src/wire/dialects.js";
import { overlapping } from "../support/overlapping.js";
import { model } from "../support/project.js";
import { outline, stepsOf } from "../trace/support.js";
import { agents, HELLO, rawServer, sayHello } from "./support.js";

overlapping("a stream's first event reaches the agent before the provider writes the rest", async () => {
  const [first, ...rest] = writeReply("openai-chat", HELLO, true).chunks;
  let goOn = () => {};
  const provider = await rawServer(({ headers }, response) => {
    response.writeHead(200, { "content-type": headers.accept }).write(first);
    goOn = () => response.end(rest.join(""));
  });
  const witness = await rawServer((_, response) => response.end(() => goOn()));
  const reading = (client: string, type: string, url = "CHAT") => `async () => {
    const response = await ${client}(${url}, { ...hi, stream: true }, { accept: "${type}" });
    let all = "";
    for await (const piece of response.body ?? response) {
      if (all === "") await fetch("${witness.url}");
      all += Buffer.from(piece);
    }
    return all;
  }`;
  const sources = {
    fetch: reading("post", "text/event-stream"),
    http: reading("httpPost", "text/event-stream"),
    mislabelled: reading("post", "application/json"),
    unread: reading("post", "application/x-ndjson", 'env.OPENAI_BASE_URL + "/api/chat"'),
  };
  const { attempts } = await agents(sources, { OPENAI_BASE_URL: provider.url }, { settings: { timeout: "10s" } }).run();
  expect(attempts.map(({ output }) => output)).toEqual(Array(4).fill(first + rest.join("")));
});

overlapping("a raw Chat stream is counted, though the agent sees no usage event", async () => {
  const provider = await model(({ body }) =>
    body.model === "strict" && body.stream_options
      ? { error: { status: 422, message: "Unknown field stream_options" } }
      : { text: "Hello", usage: { inputTokens: 70, outputTokens: 7 } },
  );
  const raw = (name: string) => `async () => (await post(CHAT, { ...hi, model: "${name}", stream: true })).text()`;
  const { of } = await agents({ usual: raw("gpt-4o-mini"), strict: raw("strict") }, provider.env).run();
  expect(of.usual.trace.steps).toMatchObject([{ text: "Hello", inputTokens: 70, outputTokens: 7 }]);
  expect(of.usual.output).toMatch(/\[DONE\]\n\n$/);
  expect(of.usual.output).not.toContain("prompt_tokens");
  expect(of.strict).toMatchObject({ usd: null, trace: { steps: [{ text: "Hello", inputTokens: null }] } });
});

overlapping("unknown fields, headers and queries pass untouched, both ways", async () => {
  const body = '{ "model": "m",\n "messages": [], "seed": 12345678901234567890, "x_new": [1.0, "é"] }';
  const reply = '{"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}],  "x_new": 1.0}';
  const provider = await rawServer((_, response) =>
    response.writeHead(200, { "x-request-id": "r1", "content-encoding": "gzip" }).end(gzipSync(reply)),
  );
  const agent = `async () => {
    const init = { method: "POST", headers: { "X-Team": "a, b" }, body: ${JSON.stringify(body)} };
    const response = await fetch(CHAT + "?beta=true&q=a%20b", init);
    return [response.headers.get("x-request-id"), await response.text()];
  }`;
  const { of } = await agents({ agent }, { OPENAI_BASE_URL: `${provider.url}/team/v1/` }).run();
  expect(provider.requests).toMatchObject([
    { url: "/team/v1/chat/completions?beta=true&q=a%20b", headers: { "x-team": "a, b", "user-agent": "node" }, body },
  ]);
  expect(of.agent.output).toEqual(["r1", reply]);
});

overlapping("embeddings and other calls pass and are counted, and alone they leave the trace unknown", async () => {
  const provider = await model("Hello");
  const embed = `post(env.OPENAI_BASE_URL + "/embeddings", { model: "text-embedding-3-small", input: "x".repeat(4000) })`;
  const sources = {
    mixed: `async () => { await fetch(env.OPENAI_BASE_URL + "/models"); await ${embed}; return ask("Hi"); }`,
    alone: `async () => (await (await ${embed}).json()).data.length`,
  };
  const { of, artifact } = await agents(sources, provider.env, { expect: { tools: { forbidden: ["x"] } } }).run();
  expect(outline(of.mixed.trace)).toBe("GET /v1/models POST /v1/embeddings model");
  expect(stepsOf(of.mixed, "request")).toMatchObject([
    { usd: 0 },
    { inputTokens: 1000, usd: expect.closeTo(2e-5, 12) },
  ]);
  expect(of.alone).toMatchObject({ output: 1, status: "error", trace: null, usd: null });
  expect(artifact.summary.spentUsd).toBeCloseTo(of.mixed.usd + 2e-5, 12);
});

test.each(["", "/v1"])("ANTHROPIC_BASE_URL ending in '%s' serves clients that add /v1 and others", (end) => {
  const upstream = resolveUpstreams({}, { ANTHROPIC_BASE_URL: `http://127.0.0.1${end}` }).find(
    ({ name }) => name === "anthropic",
  );
  const paths = ["/messages", "/v1/messages?beta=true"].map((path) => routeTo(upstream, end + path).path);
  expect(paths).toEqual(["/v1/messages", "/v1/messages?beta=true"]);
});

overlapping("a profile's models replace those that the agent asks for", async () => {
  const provider = await model("Hello");
  const agent = `async () => {
    await ask("Hi", "big");
    await post(env.GOOGLE_GEMINI_BASE_URL + "/v1beta/models/gemini-2.5-pro:generateContent", { contents: [] });
    return ask("Hi", "other");
  }`;
  const config = { profiles: { cheap: { models: { big: "small", "gemini-2.5-pro": "gemini-2.5-flash" } } } };
  const { artifact } = await agents({ agent }, provider.env, { config }).run(["--profile", "cheap"]);
  expect(provider.requests.map((request) => request.model)).toEqual(["small", "gemini-2.5-flash", "other"]);
  expect(artifact.models.sort()).toEqual(["gemini-2.5-flash", "other", "small"]);
});

overlapping("a provider is reached through the proxy, and the gateway is not", async () => {
  const proxy = await rawServer((_, response) => sayHello(response));
  const tunnels: string[] = [];
  proxy.server.on("connect", ({ url }, socket) => {
    tunnels.push(url);
    socket.end("HTTP/1.1 503 Unavailable\r\n\r\n");
  });
  const sources = {
    plain: `async () => [await ask("Hi"), env.NO_PROXY]`,
    secure: `async () => (await post(env.ANTHROPIC_BASE_URL + "/v1/messages", hi)).status`,
  };
  const { of } = await agents(sources, {
    OPENAI_BASE_URL: "http://models.test/v1",
    ANTHROPIC_BASE_URL: "https://secure.test",
    http_proxy: proxy.url.replace("//", "//me:pw@"),
    HTTPS_PROXY: proxy.url,
    NO_PROXY: "intranet.test",
  }).run();
  expect(of.plain.output).toEqual(["Hello", "intranet.test,127.0.0.1"]);
  expect(proxy.requests).toMatchObject([
    { url: "http://models.test/v1/chat/completions", headers: { "proxy-authorization": `Basic ${btoa("me:pw")}` } },
  ]);
  expect(new Set(tunnels)).toEqual(new Set(["secure.test:443"]));
  expect(of.secure).toMatchObject({ status: "error", reason: expect.stringContaining("503") });
});

overlapping("a proxy variable that is no URL is named", async () => {
  const variables = { OPENAI_BASE_URL: "http://models.test/v1", HTTP_PROXY: "http://" };
  const { code, of } = await agents({ agent: `() => ask("Hi")` }, variables).run();
  expect({ code, ...of.agent }).toMatchObject({
    code: 6,
    status: "error",
    reason: expect.stringContaining("HTTP_PROXY"),
  });
});
