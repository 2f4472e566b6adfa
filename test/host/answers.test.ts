/** An answer that arrives as bytes is read as text, or refused. It is never stored broken. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect } from "vitest";
import { onTestFinished, overlapping } from "../support/overlapping.js";
import { project } from "../support/project.js";
import { like, outcomes } from "./support.js";

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
const REFUSED = like(/^error: the agent's answer is not UTF-8 text: 16 bytes that begin with "\\x89PNG.*base64/);
const casesOf = (...inputs: string[]) => inputs.map((input) => ({ input, expect: { equals: "café" } }));

async function expectOutcomes(agent: object, expected: Record<string, unknown>, files = {}) {
  const suite = { agent, repeats: 1, concurrency: 1, cases: casesOf(...Object.keys(expected)) };
  const { artifact } = await project({ ...files, "a.eval.yaml": JSON.stringify(suite) }).run();
  expect(outcomes(artifact)).toEqual(expected);
}

overlapping("a function's bytes", () =>
  expectOutcomes(
    { module: "agent.js" },
    {
      text: "passed",
      split: "passed",
      buffer: REFUSED,
      arrayBuffer: REFUSED,
      stream: REFUSED,
      blob: like(/^failed: .* its type is Blob/),
      events: like(/^failed: .* a stream with a piece of type object/),
    },
    {
      "agent.js": `const png = new Uint8Array([${[...PNG]}]), text = Buffer.from("café");
        async function* streamOf(...pieces) { yield* pieces; }
        export default (input) => ({
          text, split: streamOf(text.subarray(0, 4), text.subarray(4)), buffer: Buffer.from(png), arrayBuffer: png.buffer,
          stream: new Blob([png]).stream(), blob: new Blob([png]), events: streamOf({ type: "text" }),
        })[input];`,
    },
  ),
);

overlapping("a command's bytes", () =>
  expectOutcomes(
    { command: ["sh", "-c", 'cat "$(cat)"'] },
    { text: "passed", image: REFUSED },
    { text: "café\n", image: PNG },
  ),
);

overlapping("a URL's bytes", async () => {
  const replies = {
    image: ["image/png", PNG],
    latin: ["text/plain; charset=ISO-8859-1", Buffer.from("café", "latin1")],
    misstated: ["text/plain; charset=ISO-8859-1", Buffer.from("café")],
  };
  const server = createServer(async (request, response) => {
    const [type, body] = replies[((await json(request)) as { input: string }).input];
    response.setHeader("content-type", type).end(body);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await expectOutcomes({ url }, { image: REFUSED, latin: "passed", misstated: "passed" });
});
