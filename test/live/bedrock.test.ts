/** AWS's clients when calls fail or are changed. Needs test/frameworks. Run with STILLPASS_LIVE_AGENTS=1. */
import { describe, expect, test } from "vitest";
import script from "../frameworks/script.js";
import { hasFrameworks, hasPython, inPython, moduleAgent, refundCase, refundProject } from "../frameworks/support.js";
import { expectPassed } from "../replay/support.js";
import { AWS_OFFLINE, bedrockStandIn } from "../support/aws.js";
import { outline, stepsOf } from "../trace/support.js";

const variables = { ...AWS_OFFLINE, AWS_REGION: "eu-west-1" };
const agent = moduleAgent("bedrock.js", "answer");
const cases = [1, 2, 3, 4].map(refundCase);

describe.skipIf(!process.env.STILLPASS_LIVE_AGENTS || !hasFrameworks)("Bedrock", { timeout: 180_000 }, () => {
  test("the client retries a throttled call, and the attempt is scored", async () => {
    const busy = (request) => (request.index % 4 === 0 ? { error: { status: 429 } } : script(request));
    const { attempts } = await (await refundProject(agent, { cases, concurrency: 1 }, busy)).run([], variables);
    expectPassed(attempts, 4);
    expect(attempts.map(({ trace }) => outline(trace))).toEqual(
      cases.map(() => "model! model get_order model refund model"),
    );
  });

  test("a reply that is cut is an outage, and never the agent's failure", async () => {
    const cut = () => ({ text: "Refunded order, or so it would have said", cut: true });
    const { attempts } = await (await refundProject(agent, { cases: cases.slice(1) }, cut)).run([], variables);
    expect(attempts.map(({ status }) => status)).toEqual(["error", "error", "error"]);
  });

  test("the client gets over injected timeouts and rate limits, and reads truncated replies", async () => {
    const { run } = await refundProject(agent, { cases, repeats: 3 });
    const { attempts } = await run(["--chaos", "0.3", "--chaos-seed", "1"], variables);
    const injected = attempts.map((attempt) => stepsOf(attempt, "model").flatMap((step) => step.injected ?? []));
    expect(new Set(injected.flat()).size).toBe(3);
    const retried = attempts.filter((_, at) => injected[at].length === 1 && injected[at][0] !== "truncated-response");
    expect(new Set(retried.map(({ status }) => status))).toEqual(new Set(["passed"]));
    expect(attempts.filter(({ status }) => status === "error")).toEqual([]);
  });

  test.skipIf(!hasPython)("boto3 sends its placeholder, and the provider gets the token", async () => {
    const p = await refundProject(moduleAgent("bedrock.py", "answer"), { cases: cases.slice(0, 2) });
    const bedrock = await bedrockStandIn(p.provider.url, "the-real-token");
    const token = { AWS_BEARER_TOKEN_BEDROCK: "the-real-token", AWS_DEFAULT_REGION: "eu-west-1" };
    expectPassed((await p.run([], { ...inPython, ...bedrock.env, ...token })).attempts, 2);
    expect(bedrock.admitted).toEqual(Array(6).fill("token"));
  });

  test("a profile swaps the model in the path", async () => {
    const p = await refundProject(agent, { cases });
    p.write({ "stillpass.config.yaml": 'profiles: { small: { models: { "*": "us.amazon.nova-micro-v1:0" } } }' });
    expectPassed((await p.run(["--profile", "small"], variables)).attempts, 4);
    expect(new Set(p.provider.requests.map(({ model }) => model))).toEqual(new Set(["us.amazon.nova-micro-v1:0"]));
  });
});
