import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Attempt } from "../../src/artifact/format.js";
import { writeReply } from "../../src/wire/dialects.js";
import { onTestFinished } from "../support/overlapping.js";
import { ASK, project } from "../support/project.js";

export type Seen = Pick<IncomingMessage, "method" | "url" | "headers"> & { body: string };

/** A provider on loopback whose every byte the test decides. */
export async function rawServer(answer: (seen: Seen, response: ServerResponse) => unknown = (_, to) => sayHello(to)) {
  const requests: Seen[] = [];
  const server = createServer(async (request, response) => {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    requests.push(seen);
    answer(seen, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, server };
}

export const HELLO = { text: "Hello", toolCalls: [], usage: null };

export function sayHello(response: ServerResponse) {
  response
    .writeHead(200, { "content-type": "application/json" })
    .end(writeReply("openai-chat", HELLO, false).chunks[0]);
}

const PRELUDE = `${ASK}
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { traced } from "stillpass";

const env = process.env;
const CHAT = env.OPENAI_BASE_URL + "/chat/completions";
const hi = { model: "gpt-4o-mini", messages: [{ role: "user", content: "Hi" }] };
const post = (url, body, headers) => fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
// As a client without fetch calls, such as one in Python.
const httpPost = async (url, body, headers) =>
  (await once(http.request(url, { method: "POST", headers }).end(JSON.stringify(body)), "response"))[0];
`;

/** A project whose suite has one case for each of these agents, which are given as source. */
export function agents(
  sources: Record<string, string>,
  variables: Record<string, string>,
  { config = {}, settings = {}, expect = undefined as object | undefined } = {},
) {
  const suite = `${PRELUDE}
    const agents = { ${Object.entries(sources).map(([name, source]) => `${JSON.stringify(name)}: ${source}`)} };
    export default {
      repeats: 1,
      concurrency: 1,
      agent: (name) => agents[name](),
      cases: Object.keys(agents).map((name) => ({ name, input: name, expect: ${JSON.stringify(expect)} })),
      ...${JSON.stringify(settings)},
    };`;
  const made = project({ "a.eval.js": suite, "stillpass.config.yaml": JSON.stringify(config) }, variables);
  const run = async (...args: Parameters<typeof made.run>) => {
    const result = await made.run(...args);
    const of: Record<string, Attempt> = {};
    for (const { name, attempts } of result.artifact.cases) of[name] = attempts[0];
    return { ...result, of };
  };
  return { ...made, run };
}
