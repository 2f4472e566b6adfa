import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { expect, test } from "vitest";
import {
  findConfig,
  findRoot,
  findSuites,
  foldersUpToRepository,
  misnamedSuites,
} from "../../src/suite/files/project.js";
import { readYamlSource } from "../../src/suite/files/source.js";
import { resolveConfig } from "../../src/suite/resolve/config.js";
import { NO_CONFIG, resolveProfile } from "../../src/suite/resolve/profile.js";
import { configJsonSchema, suiteJsonSchema } from "../../src/suite/schema/json-schema.js";
import { repository } from "../support/project.js";
import { faultsOf, folderWith } from "./support.js";

const tree = (...names: string[]) => folderWith(Object.fromEntries(names.map((name) => [name, ""])));

test("a package of a monorepo is its own root, and shares the config above it", () => {
  const top = tree("stillpass.config.yaml", "repo/.git/HEAD", "repo/x", "app/pyproject.toml", "app/evals/x");
  expect(findRoot(join(top, "app/evals"))).toBe(join(top, "app"));
  expect(findConfig(join(top, "app/evals"))).toBe(join(top, "stillpass.config.yaml"));
  expect(findConfig(join(top, "repo"))).toBeUndefined();
});

test("two configs in one folder are refused", async () => {
  const top = tree("stillpass.config.ts", "stillpass.config.yml");
  expect(await faultsOf(() => findConfig(top))).toMatchObject([{ code: "config.duplicate" }]);
});

test("suites are found outside what is installed or built", async () => {
  const kept = ["a.eval.yml", "evals/build/b.eval.ts", "pkg/c.eval.mjs"];
  const skipped = ["dist", "pkg/build", "node_modules/x", ".cache", "py"].map((folder) => `${folder}/x.eval.js`);
  const top = tree(...kept, ...skipped, "py/pyvenv.cfg", "pkg/package.json", "a.test.ts");
  const found = async (include?: string[]) => (await findSuites(top, include)).map((file) => relative(top, file));
  expect(await found()).toEqual(kept);
  expect(await found(["**/*.eval.*", "!pkg/**"])).toEqual(kept.slice(0, 2));
  expect(await found(["./dist/*.js"])).toEqual(["dist/x.eval.js"]);
});

async function configOf(text: string) {
  const folder = folderWith({ "stillpass.config.yaml": text, "model.ts": "" });
  return { folder, config: resolveConfig(await readYamlSource(join(folder, "stillpass.config.yaml"))) };
}

test("a config is spelled out, with absolute paths", async () => {
  const { folder, config } = await configOf(`include: evals/*.yaml
agents: { web: { url: "http://localhost:1", gateway: false } }
environments: { staging: { envFile: .env.staging } }
profiles: { offline: { environment: staging, env: { PORT: 80 }, providers: { openai: { script: model.ts } } } }
masks: [word, { pattern: "a+" }, { env: KEY }]
`);
  expect(config).toMatchObject({
    include: ["evals/*.yaml"],
    agents: { web: { kind: "url", name: "web", gateway: false } },
    environments: { staging: { envFiles: [join(folder, ".env.staging")], env: {} } },
    masks: ["word", { $regex: "a+", flags: "" }, { env: "KEY" }],
  });
  expect(resolveProfile(config, "offline")).toEqual({
    settings: { environment: "staging" },
    models: {},
    env: { PORT: "80" },
    providers: { openai: { script: join(folder, "model.ts") } },
  });
  expect(() => resolveProfile(config, "toString")).toThrow(expect.objectContaining({ exit: 2 }));
  expect(() => resolveProfile(config, "ofline")).toThrow("Known: offline.");
  expect((await configOf("# nothing yet")).config).toMatchObject(NO_CONFIG);
});

test("every fault of a config is told at once", async () => {
  const text = "masks: ['', { pattern: '(' }]\nagent: {}\nprofiles:\n  a: { environment: gone }\n";
  expect((await faultsOf(configOf(text))).map(({ code, line }) => [code, line])).toEqual([
    ["config.invalid", 1],
    ["config.invalid", 1],
    ["config.unknown-key", 2],
    ["config.unknown-environment", 4],
  ]);
});

test("editors get schemas with descriptions and no code-only forms", () => {
  const fits = (schema: object, value: unknown) => new Validator(schema, "7").validate(value).valid;
  const schema = suiteJsonSchema();
  const suite = { agent: { command: ["a"] }, cases: [{ input: { a: 1 }, expect: { matches: "a", number: 1 } }] };
  expect(fits(schema, { ...suite, timeout: "5s", checks: [{ module: "a" }] })).toBe(true);
  for (const wrong of [
    { agent: 1 },
    { timeout: 5 },
    { threshold: 80 },
    { checks: [{ name: "a", run: "b" }] },
    { cases: [{ inptu: "a" }] },
    { cases: [{ expect: { matches: {} } }] },
  ]) {
    expect(fits(schema, { ...suite, ...wrong }), JSON.stringify(wrong)).toBe(false);
  }
  expect(fits(configJsonSchema(), { masks: ["a", { env: "B" }] })).toBe(true);
  expect(fits(configJsonSchema(), { masks: [[1]] })).toBe(false);
  for (const whole of [schema, configJsonSchema()]) {
    expect(JSON.stringify(whole)).not.toContain("codeOnly");
    for (const field of Object.values(whole.properties)) expect(field).toHaveProperty("description");
  }
});

test("a suite under a name that is not looked for is warned of, and a helper is not", async () => {
  const suite = "export default defineSuite({})";
  const folder = folderWith({ "e/a.evals.ts": suite, "e/b.eval.ts": suite, "run-eval.ts": "", ".git/HEAD": "" });
  expect(await misnamedSuites(folder)).toMatchObject([{ code: "suite.misnamed", file: join(folder, "e/a.evals.ts") }]);
  expect(foldersUpToRepository(join(folder, "e"))).toEqual([join(folder, "e"), folder]);
});

test("the manual names every key of the config, and of a suite", () => {
  const keysOf = (schema: object) => {
    const keys = new Set<string>();
    JSON.stringify(schema, (key, value) => {
      if (key === "properties") for (const name of Object.keys(value)) keys.add(name);
      return key === "kept" ? undefined : value;
    });
    return [...keys];
  };
  const missingFrom = (schema: object, ...pages: string[]) => {
    const text = pages.map((page) => readFileSync(join(repository, "docs", page), "utf8")).join("");
    const words = new Set(
      text
        .match(/^```yaml.*\n[^`]+|`[^`\n]+`/gm)
        .join()
        .match(/\w+/g),
    );
    return keysOf(schema).filter((key) => !words.has(key));
  };
  const config = ["reference/config.md", "reference/gateway.md", "guides/agents.md", "guides/gate.md"];
  expect(missingFrom(configJsonSchema(), ...config)).toEqual([]);
  const guides = ["suites", "checks", "judges", "files", "ready-made-checks"].map((page) => `guides/${page}.md`);
  expect(missingFrom(suiteJsonSchema(), ...config, ...guides)).toEqual([]);
});
