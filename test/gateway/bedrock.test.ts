/** How calls to Bedrock are authorized, and what AWS's own client sees of failures. */
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Masker } from "../../src/base/mask.js";
import { AwsIdentity } from "../../src/gateway/aws/identity.js";
import { AwsSigner } from "../../src/gateway/aws/signer.js";
import { addressesOf, routeByAddress } from "../../src/gateway/routing.js";
import { providerAddress } from "../../src/host/bypass/provider-address.js";
import { isModelCall } from "../../src/host/bypass/reroute.js";
import { resolveUpstreams } from "../../src/suite/models/providers.js";
import { agentPath, hasFrameworks } from "../frameworks/support.js";
import { like, outcomes } from "../host/support.js";
import { verdict } from "../judges/support.js";
import { AWS_KEYS, AWS_OFFLINE, bedrockStandIn } from "../support/aws.js";
import { overlapping } from "../support/overlapping.js";
import { model, project } from "../support/project.js";
import { attempt } from "./in-process.js";

const signedBy = (keyId: string, region: string) => ({
  authorization: `AWS4-HMAC-SHA256 Credential=${keyId}/20260101/${region}/bedrock/aws4_request, SignedHeaders=host, Signature=0`,
});

describe("where a call would go", () => {
  const env = { ...AWS_KEYS, ...AWS_OFFLINE, AWS_REGION: "us-west-2" };
  const upstreams = resolveUpstreams({}, env);
  const upstream = upstreams.find(({ name }) => name === "bedrock");
  const authorize = (headers, route = { upstream, path: "/model/m/converse" }) =>
    new AwsSigner(env, new Masker()).authorize({ ...route, method: "POST", body: Buffer.of() }, headers);
  const at = (region: string) => ({ base: new URL(`https://bedrock-runtime.${region}.amazonaws.com`) });

  test("follows the agent's signature, then the address that it wrote, then the variables", async () => {
    expect(await authorize(signedBy(AWS_KEYS.AWS_ACCESS_KEY_ID, "eu-west-3"))).toMatchObject(at("eu-west-3"));
    const token = { authorization: "Bearer its-own-token" };
    const written = routeByAddress(upstreams, `${at("ap-south-1").base}model/m/converse`, token);
    expect(await authorize(token, written)).toEqual({ ...at("ap-south-1"), headers: token });
    expect(await authorize(token)).toEqual({ ...at("us-west-2"), headers: token });
  });

  test("is the gateway in every region, but not for the other services at a shared endpoint", () => {
    const shared = resolveUpstreams({}, { AWS_ENDPOINT_URL: "http://127.0.0.1:4566" });
    const addresses = shared.flatMap(addressesOf);
    expect(shared.find(({ aws }) => aws).base.port).toBe("4566");
    expect(providerAddress(addresses, isModelCall, "http://127.0.0.1:4566/bucket/key")).toBeUndefined();
    const embedding = `${at("eu-west-1").base}model/amazon.titan-embed-text-v2/invoke`;
    expect(providerAddress(addresses, isModelCall, embedding)).toBe(embedding);
  });

  test("is the config's own provider at Bedrock's address, whose key no signature replaces", async () => {
    const baseUrl = `${at("us-west-2").base}openai/v1`;
    const listed = resolveUpstreams({ mine: { baseUrl, keyEnv: "MY_KEY" } }, { MY_KEY: "the-real-token" });
    const headers = { authorization: "Bearer sk-stillpass-MY_KEY" };
    expect(routeByAddress(listed, `${baseUrl}/chat/completions`, headers).upstream.name).toBe("mine");
    expect(await authorize(headers)).toHaveProperty("headers", headers);
  });

  test("is nowhere for what is no region, or for another account's key", async () => {
    expect(await authorize(signedBy("ASIATEMPORARY", "west.example"))).toEqual({ problem: like(/Set AWS_REGION/) });
    for (const keyId of ["AKIAOTHER", "ASIAROLEOFTHECODE"])
      expect(await authorize(signedBy(keyId, "eu-west-3"))).toEqual({ problem: like(/another access key/) });
  });

  test("is not over plain HTTP to another machine for boto3's token", async () => {
    const token = { authorization: "Bearer the-real-token" };
    const to = (AWS_ENDPOINT_URL: string) => ({
      upstream: resolveUpstreams({}, { AWS_ENDPOINT_URL }).find(({ aws }) => aws),
      path: "/model/m/converse",
    });
    const fromBoto3 = { ...token, "x-stillpass-needs-tls": "1" };
    expect(await authorize(fromBoto3, to("http://proxy.invalid"))).toEqual({ problem: like(/only over TLS/) });
    expect(await authorize(token, to("http://proxy.invalid"))).toHaveProperty("headers", token);
    for (const safe of ["https://proxy.invalid", "http://127.0.0.1:4566"])
      expect(await authorize(fromBoto3, to(safe))).toHaveProperty("headers", token);
  });
});

test("two temporary keys are one role's, unless the variables hold one of them", () => {
  const found = { accessKeyId: "ASIAFOUND", secretAccessKey: "dummy" };
  expect(new AwsIdentity({}).mayBeSame("ASIAAGENT", found)).toBe(true);
  expect(new AwsIdentity({ AWS_ACCESS_KEY_ID: "ASIAFOUND" }).mayBeSame("ASIAAGENT", found)).toBe(false);
});

test("an embedding passes a shadow run, and is charged", async () => {
  const model = "amazon.titan-embed-text-v2:0";
  const prices = { [model]: { input: 1000, output: 0 } };
  const { send, session } = await attempt("bedrock", [{ embedding: [1], inputTextTokenCount: 5 }], { prices });
  await send(
    { messages: undefined, toolConfig: undefined, inputText: "Hi" },
    { path: `/model/${encodeURIComponent(model)}/invoke` },
  );
  expect(session.recorder.steps()).toMatchObject([{ kind: "request", model, inputTokens: 5, usd: 0.005 }]);
});

const AGENT = `
import { BedrockRuntimeClient, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
export default async (text) => {
  const client = new BedrockRuntimeClient({ maxAttempts: 1, ...(text === "around" && { endpoint: process.env.AROUND }) });
  const modelId = "arn:aws:bedrock:eu-west-1:1:inference-profile/us.amazon.nova-micro-v1:0";
  try {
    const messages = [{ role: "user", content: [{ text }] }];
    let said = "";
    for await (const event of (await client.send(new ConverseStreamCommand({ modelId, messages }))).stream)
      said += event.contentBlockDelta?.delta.text ?? "";
    return [said, process.env.AWS_BEARER_TOKEN_BEDROCK ?? process.env.AWS_ACCESS_KEY_ID ?? "profile"].join();
  } catch (thrown) {
    return thrown.name + ": " + thrown.message;
  }
};`;

async function bedrockProject(inputs: string[], more = {}) {
  const provider = await model(({ lastUser, messages }) => {
    if (messages[0].role === "system") return verdict({ polite: true });
    return lastUser === "refused" ? { error: { status: 400, message: "Too long" } } : "Hello";
  });
  const bedrock = await bedrockStandIn(provider.url, "the-real-token");
  const suite = {
    agent: { module: "agent.js" },
    repeats: 1,
    concurrency: 1,
    cases: inputs.map((input) => ({ input })),
    ...more,
  };
  const p = project(
    { "agent.js": AGENT, "a.eval.yaml": JSON.stringify(suite) },
    { ...bedrock.env, AROUND: provider.url },
  );
  symlinkSync(agentPath("../node_modules"), join(p.dir, "node_modules"));
  return { ...p, provider, bedrock };
}

describe.skipIf(!hasFrameworks)("AWS's client (needs test/frameworks/node_modules)", () => {
  overlapping("has a placeholder for its token, gets errors by name, and cannot go around a budget", async () => {
    const p = await bedrockProject(["hi", "refused", "around"]);
    const variables = { AWS_BEARER_TOKEN_BEDROCK: "the-real-token", AWS_REGION: "eu-west-1" };
    const { attempts, error } = await p.run(["--budget", "1"], variables);
    expect(attempts.slice(0, 2).map(({ output }) => output)).toEqual([
      "Hello,sk-stillpass-AWS_BEARER_TOKEN_BEDROCK",
      "ValidationException: Too long",
    ]);
    expect(attempts[0].usd).toBeGreaterThan(0);
    expect(error.code).toBe("budget.unobserved");
    expect([p.bedrock.admitted, p.provider.requests.length]).toEqual([["token", "token"], 2]);
  });

  overlapping("and a judge are signed for with a profile, and a wrong secret stops the run", async () => {
    const judge = { name: "tone", model: "bedrock/us.amazon.nova-micro-v1:0", criteria: { polite: "It is polite" } };
    const p = await bedrockProject(["hi"], { checks: [{ judge }] });
    const profile = (secret: string) => ({
      "../home/.aws/config": "[profile shop]\nregion = eu-north-1",
      "../home/.aws/credentials": `[shop]\naws_access_key_id = ${AWS_KEYS.AWS_ACCESS_KEY_ID}\naws_secret_access_key = ${secret}`,
    });
    p.write(profile(AWS_KEYS.AWS_SECRET_ACCESS_KEY));
    expect(outcomes((await p.run([], { AWS_PROFILE: "shop" })).artifact)).toEqual({ hi: "passed" });
    expect(p.bedrock.admitted).toEqual(["eu-north-1", "eu-north-1"]);

    p.write(profile("another-secret"));
    const { error } = await p.json(["run"], { AWS_PROFILE: "shop" });
    expect(error).toMatchObject({ code: "provider.auth", message: like(/signature we calculated/) });
  });

  overlapping("and a judge without credentials stop the run, with the way out", async () => {
    const judge = { name: "tone", model: "bedrock/us.amazon.nova-micro-v1:0", criteria: { polite: "It is polite" } };
    const p = await bedrockProject(["hi"], { agent: { command: ["cat"] }, checks: [{ judge }] });
    const { error } = await p.json(["run"], { AWS_REGION: "eu-west-1" });
    expect(error).toMatchObject({ code: "provider.auth", message: like(/found no AWS credentials/) });
  });
});
