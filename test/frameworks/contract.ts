/** What every kind of agent must do, unmodified: a plain run, a shadow run, a replay, and a run of what has changed. */
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { linesOf } from "../host/support.js";
import { elsewhere, expectPassed } from "../replay/support.js";
import { AWS_KEYS, AWS_OFFLINE, bedrockStandIn } from "../support/aws.js";
import { outline, stepsOf } from "../trace/support.js";
import { agentPath, hasFrameworks, hasPython, inPython, refundCase, refundProject } from "./support.js";

interface Contract {
  agent: object;
  /** The dialect of each case, with a `*` where it streams. The agents choose by the order's number, from 1. */
  wire: string[];
  isPython?: true;
}

const SHOP = "model get_order model refund model";
const exported = (file: string) => ({ module: `agents/${file}`, export: "answer" });

export const CONTRACTS = {
  "the AWS SDK for JavaScript": {
    agent: exported("bedrock.js"),
    wire: ["bedrock", "bedrock*", "bedrock-anthropic", "bedrock-anthropic*"],
  },
  "an AI SDK model string": { agent: exported("model-string.js"), wire: ["ai-sdk", "ai-sdk*"] },
  "@google/genai on Interactions": {
    agent: exported("interactions.js"),
    wire: ["", "*", "", "*"].map((streams) => `gemini-interactions${streams}`),
  },
  boto3: { agent: exported("bedrock.py"), wire: ["bedrock", "bedrock*"], isPython: true },
  "a Node server with useChat's stream": {
    agent: {
      command: ["node", "agents/chat-server.js"],
      url: "/api/chat",
      body: { id: "{{threadId}}", messages: "{{uiMessages}}" },
    },
    wire: ["openai-responses*"],
  },
  "a FastAPI server": {
    agent: {
      command: ["uvicorn", "fastapi_server:app", "--port", "$PORT"],
      cwd: "agents",
      url: "/chat",
      output: "token",
    },
    wire: ["openai-chat*"],
    isPython: true,
  },
} satisfies Record<string, Contract>;

export function testContract(name: keyof typeof CONTRACTS, skipped = false) {
  const { agent, wire, isPython }: Contract = CONTRACTS[name];
  const lacks = skipped || (isPython ? !hasPython : !hasFrameworks);
  test.skipIf(lacks)(`${name} keeps the contract (needs test/frameworks)`, { timeout: 240_000 }, async () => {
    const orders = wire.map((_, at) => at + 1);
    const access = { readOnly: ["get_order"], stubs: { refund: { refunded: true } } };
    const p = await refundProject(agent, { ...access, cases: orders.map(refundCase), concurrency: 1 });
    cpSync(agentPath(""), join(p.dir, "agents"), { recursive: true });
    symlinkSync(agentPath("../node_modules"), join(p.dir, "node_modules"));
    const bedrock = await bedrockStandIn(p.provider.url);
    const local = { ...inPython, ...AWS_OFFLINE, PYTHONDONTWRITEBYTECODE: "1" };
    const aws = { ...bedrock.env, ...AWS_KEYS, AWS_REGION: "eu-west-1", AWS_DEFAULT_REGION: "eu-west-1" };
    const variables = { ...local, ...aws, SHOP_LEDGER: join(p.dir, "ledger") };
    const { requests } = p.provider;
    const expectShop = ({ attempts }) => {
      expectPassed(attempts, wire.length);
      expect(attempts.map(({ trace }) => [outline(trace), trace.gaps])).toEqual(wire.map(() => [SHOP, undefined]));
    };

    const plain = await p.run(["--record", "--report", "main/"], variables);
    expectShop(plain);
    expect(requests.map(({ dialect, stream }) => dialect + (stream ? "*" : ""))).toEqual(
      wire.flatMap((one) => [one, one, one]),
    );
    for (const attempt of plain.attempts) {
      expect(attempt.usd).toBeGreaterThan(0);
      expect(stepsOf(attempt, "tool").map(({ status }) => status)).toEqual(["succeeded", "succeeded"]);
    }
    expect(linesOf(p, "ledger")).toEqual(orders.map(String));
    if (wire[0] === "bedrock") expect(bedrock.admitted).toEqual(requests.map(() => "eu-west-1"));
    expect(p.everythingIn("cassettes") + p.everythingIn(".stillpass")).not.toContain(AWS_KEYS.AWS_SECRET_ACCESS_KEY);

    const shadowed = await p.run(["--shadow"], variables);
    expectShop(shadowed);
    expect(shadowed.attempts.map((attempt) => stepsOf(attempt, "tool")[1].stubbed)).toEqual(wire.map(() => true));
    expect(linesOf(p, "ledger")).toHaveLength(wire.length);

    const paid = requests.length;
    expectShop(await elsewhere(p, local).run(["--replay"]));
    expect(requests).toHaveLength(paid);

    const changed = ["--baseline", "main/", "--changed"];
    const same = await p.run(changed, variables);
    expectShop(same);
    expect(same.artifact.baseline).toMatchObject({ verdict: "unchanged", touched: { untouched: wire.length } });
    expect(requests).toHaveLength(paid);

    // A tool now says something else, so an attempt gets its first reply again and goes on live from there.
    const shop = `agents/shop.${isPython ? "py" : "js"}`;
    p.write({ [shop]: p.read(shop).replace("delivered", "returned") });
    const touched = await p.run(changed, variables);
    expect(touched.attempts.filter(({ status }) => status !== "passed")).toEqual([]);
    expect(touched.artifact.baseline.touched.untouched).toBe(0);
    expect(touched.artifact.summary.reused.calls).toBeGreaterThanOrEqual(wire.length);
    expect(requests[paid].toolResults).toMatchObject([
      { name: "get_order", text: expect.stringContaining("returned") },
    ]);
  });
}
