import fc from "fast-check";
import { expect, test } from "vitest";
import type { Attempt } from "../../src/artifact/format.js";
import { maskedJson } from "../../src/artifact/masking.js";
import { Masker } from "../../src/base/mask.js";
import { routeByAddress } from "../../src/gateway/routing.js";
import { resolveUpstreams } from "../../src/suite/models/providers.js";
import { model } from "../support/project.js";
import { agents, rawServer } from "./support.js";

test("agents see placeholders, and a real key goes only to its own provider", async () => {
  const [openai, acme, stranger] = [await rawServer(), await rawServer(), await rawServer()];
  const agent = `async () => {
    const headers = { authorization: "Bearer " + env.OPENAI_API_KEY, "x-acme": env.ACME_KEY };
    for (const url of [CHAT, env.ACME_URL + "/chat/completions?key=" + env.ACME_KEY, "${stranger.url}/chat/completions"])
      await post(url, hi, headers);
    return Object.keys(env).filter((name) => env[name].includes("real-"));
  }`;
  const config = { providers: { acme: { baseUrl: `${acme.url}/v3`, keyEnv: "ACME_KEY", baseUrlEnv: "ACME_URL" } } };
  // A key that was pasted with its line break works in fetch, so it must here.
  const variables = { OPENAI_BASE_URL: openai.url, OPENAI_API_KEY: "real-openai-key\r\n", ACME_KEY: "real-acme-key" };
  const { of } = await agents({ agent }, variables, { config }).run();
  expect(of.agent.output).toEqual([]);
  expect(of.agent.trace.steps).toMatchObject(
    ["openai", "acme", new URL(stranger.url).host].map((provider) => ({ provider })),
  );
  const keysAt = ({ requests }) => JSON.stringify(requests).match(/real-\w+-key/g);
  expect([openai, acme, stranger].map(keysAt)).toEqual([["real-openai-key"], ["real-acme-key", "real-acme-key"], null]);
});

test("an agent's own key for a provider's own address does not follow the base URL variable to another vendor", () => {
  const upstreams = resolveUpstreams({}, { OPENAI_BASE_URL: "https://vendor.test/v1", OPENAI_API_KEY: "vendor-key" });
  const hostFor = (key: string) =>
    routeByAddress(upstreams, "https://api.openai.com/v1/embeddings", { authorization: `Bearer ${key}` }).upstream;
  expect(hostFor("sk-stillpass-OPENAI_API_KEY").base.host).toBe("vendor.test");
  expect(hostFor("sk-the-agents-own")).toMatchObject({ base: { host: "api.openai.com" }, keys: new Map() });
});

test("keys and masks reach no file and no output", async () => {
  const secrets = ["real-openai-key", "own-key-of-the-agent", "Ada Lovelace", "123-45-6789", "tenant-9"];
  const told = secrets.join("\n");
  const provider = await model(({ lastUser }) =>
    lastUser === "refuse"
      ? { error: { status: 401, message: told } }
      : { text: told, reasoning: told, toolCalls: [{ name: "Skill", args: { skill: told, [told]: 1 } }] },
  );
  const sources = {
    answers: `async () => {
      await post(CHAT, hi, { authorization: "Bearer own-key-of-the-agent" });
      const said = await ask("Hi");
      console.log(said);
      return traced("look", () => JSON.stringify({ said }))(said) + (await ask(JSON.stringify(said)));
    }`,
    throws: `async () => { throw new Error(await ask("Hi")); }`,
    "stops for Ada Lovelace": `() => ask("refuse")`,
  };
  const config = { masks: ["Ada Lovelace", { pattern: "\\b\\d{3}-\\d{2}-\\d{4}\\b" }, { env: "TENANT" }] };
  const variables = { ...provider.env, OPENAI_API_KEY: secrets[0], TENANT: secrets[4] };
  const { cli, everythingIn } = agents(sources, variables, { config, expect: { equals: "no" } });
  const printed = [await cli("run"), await cli("run", "--json"), await cli("show", "last")];
  const all = JSON.stringify(printed) + everythingIn(".stillpass");
  expect(printed[0].code).toBe(6);
  expect(all).toContain("[masked]");
  expect(secrets.filter((secret) => all.includes(secret))).toEqual([]);
});

test("a secret is masked in any text, also inside JSON and URLs, and ids stay", () => {
  const noise = fc.string({ unit: "binary", maxLength: 10 });
  const spellings = [String, JSON.stringify, (text) => JSON.stringify(JSON.stringify(text)), encodeURIComponent];
  fc.assert(
    fc.property(noise, noise, noise, fc.constantFrom(...spellings), (inner, before, after, spell) => {
      const secret = `HEAD${inner}TAIL`;
      const text = spell(before + secret + after);
      const steps = [
        { kind: "tool", id: "s1", name: text, args: { [text]: [text] }, result: text, skill: text },
        { kind: "model", id: "s2", text, messages: [{ role: "tool", text, name: text }] },
      ];
      const attempt = { id: "a", output: text, checks: [{ reason: text }], trace: { steps } } as unknown as Attempt;
      const stored = maskedJson(attempt, new Masker({ literals: [secret], patterns: [] }));
      expect(stored).not.toMatch(/HEAD|TAIL/);
      expect(JSON.parse(stored)).toMatchObject({ id: "a", trace: { steps: [{ id: "s1" }, { id: "s2" }] } });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("secrets that overlap leave no part of each other, and the text around them stays", () => {
  const word = fc.stringMatching(/^[ab]{1,4}$/);
  fc.assert(
    fc.property(fc.array(word, { maxLength: 3 }), fc.stringMatching(/^[abc ]{0,20}$/), (literals, text) => {
      const kept = [...text].filter(
        (_, at) =>
          !literals.some((literal) =>
            [...literal].some((_, back) => at >= back && text.startsWith(literal, at - back)),
          ),
      );
      expect(new Masker({ literals, patterns: [] }).text(text).replaceAll("[masked]", "")).toBe(kept.join(""));
    }),
    { seed: 1, numRuns: 500 },
  );
  const masker = new Masker({ literals: ["ada"], patterns: [{ $regex: "\\w+@[\\w.]+", flags: "" }] });
  expect(masker.text("Write to ada@secret.test now")).toBe("Write to [masked] now");
});
