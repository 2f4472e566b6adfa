/**
 * A canary on real small models, of which one is served in the other's place under the same name.
 *
 * Get llama.cpp, and two models as GGUF files, such as HuggingFaceTB/SmolLM2-135M-Instruct and SmolLM2-360M-Instruct
 * (llama.cpp's convert_hf_to_gguf.py makes them). Then:
 *
 *   npm run build && STILLPASS_LLAMA_SERVER=llama-server STILLPASS_LIVE_GGUF=135m.gguf \
 *     STILLPASS_LIVE_OTHER_GGUF=360m.gguf npx vitest run test/live/canary
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort } from "../support/http.js";
import { project } from "../support/project.js";

const { STILLPASS_LLAMA_SERVER: program, STILLPASS_LIVE_GGUF: pinned, STILLPASS_LIVE_OTHER_GGUF: other } = process.env;

/** Four slots, so that answers are batched and vary even at temperature 0, as a provider's do. */
async function serve(gguf: string, port: number) {
  const options = `--alias small --host 127.0.0.1 --port ${port} -t 1 -tb 1 -np 4 -c 2048 --no-webui`.split(" ");
  const server = spawn(program, ["-m", gguf, ...options], { env: { PATH: process.env.PATH }, stdio: "ignore" });
  onTestFinished(() => void server.kill("SIGKILL"));
  await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}/health`)).ok, { timeout: 120_000 }).toBe(true);
  return async () => {
    server.kill("SIGKILL");
    await once(server, "exit");
  };
}

describe.skipIf(!program || !pinned || !other)("real models (needs STILLPASS_LLAMA_SERVER and two GGUF files)", () => {
  test.each([1, 0])("at temperature %s, only another model is a change", { timeout: 3_600_000 }, async (heat) => {
    const port = await freePort();
    const { json } = project({
      "stillpass.config.yaml": `
        providers: { local: { baseUrl: "http://127.0.0.1:${port}/v1" } }
        prices: { small: { input: 1, output: 2 } }
        canaries: [{ model: local/small, temperature: ${heat}, maxOutputTokens: 6, samples: ${2 + heat} }]`,
      "a.eval.js": `export default { agent: () => "local/small", cases: [{ input: "Hello" }] }`,
    });
    const check = async () => {
      const { code, result } = await json(["canary", "run"]);
      console.log(heat, result[0].outcome, result[0].answers, result[0].test?.p, result[0].test?.differing.length);
      return { code, ...result[0] };
    };

    let stop = await serve(pinned, port);
    expect(await check()).toMatchObject({ code: 0, outcome: "reference", reported: ["small"] });
    expect(await check()).toMatchObject({ code: 0, outcome: "unchanged" });
    await stop();
    expect(await check()).toMatchObject({ code: 6, outcome: "unanswered" });
    stop = await serve(pinned, port);
    for (const _ of [1, 2]) expect(await check()).toMatchObject({ code: 0, outcome: "unchanged" });
    await stop();

    await serve(other, port);
    expect(await check()).toMatchObject({
      code: 5,
      outcome: "changed",
      reported: ["small"],
      affected: [{ agent: "a" }],
    });
    expect(await check()).toMatchObject({ code: 0, outcome: "unchanged" });
  });
});
