import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { overlapping } from "../support/overlapping.js";
import { project } from "../support/project.js";

const SUITE = `import { defineSuite } from "stillpass"; import { agent } from "./src/agent";
  export default defineSuite({ agent, cases: [{ input: "hi" }] });`;

async function answerOf(p: ReturnType<typeof project>) {
  const [{ output, reason }] = (await p.run(["--repeats", "1"])).attempts;
  return reason ?? output;
}

const PACKAGES = {
  "node_modules/old/index.js": `module.exports = Object.assign(() => "called", { ["na" + "med"]: process.env.EARLY });`,
  "node_modules/compiled/index.js": `exports.__esModule = true; exports.default = "inner";`,
  "node_modules/modern/package.json": '{ "type": "module", "exports": { "import": "./main.js" } }',
  "node_modules/modern/main.js": `process.env.LOADED = "yes"; export const early = await process.env.EARLY;`,
};

overlapping("a TypeScript project loads as its own tools would load it", async () => {
  const p = project({
    ...PACKAGES,
    "a.eval.ts": SUITE,
    "tsconfig.json": `{ "compilerOptions": { "paths": { "@/*": ["./src/*"] }, "experimentalDecorators": true }, /* ok */ }`,
    "src/early.ts": `process.env.EARLY = "set";`,
    "src/after.ts": "export const loaded = process.env.LOADED;",
    "src/my tools/100% é.ts": `export function search() {} export const places = [import.meta.url, import.meta.dirname];`,
    "src/prompts/en.ts": `export default "hello";`,
    "src/data.json": '{ "n": 1 }',
    "src/agent.ts": `import "./early.js";
      import { early } from "modern";
      import { loaded } from "./after";
      import old, { named } from "old";
      import * as tools from "@/my tools/100% é";
      import data from "./data.json" with { type: "json" };
      import { createRequire } from "node:module";
      const require = createRequire(import.meta.url);
      const fields: string[] = [];
      const field = (_: object, name: string) => void fields.push(name);
      class Order { @field id!: string; }
      function search() {}
      const waited = await Promise.resolve("waited");
      export const agent = async (_: string, { caseName }: any) => ({
        early, loaded, named, fields, waited, data, old: old(), places: tools.places, names: [search.name, tools.search.name],
        computed: (await import(["mod", "ern"].join(""))).early,
        required: require("./data.json"), prompt: (await import(\`./prompts/\${caseName && "en"}.ts\`)).default,
      });`,
  });
  const folder = join(p.dir, "src/my tools");
  expect(await answerOf(p)).toEqual({
    ...{ early: "set", loaded: "yes", named: "set", old: "called", fields: ["id"], waited: "waited", prompt: "hello" },
    ...{ computed: "set", data: { n: 1 }, required: { n: 1 }, names: ["search", "search"] },
    places: [pathToFileURL(join(folder, "100% é.ts")).href, folder],
  });
});

overlapping("a CommonJS project loads, with standard decorators", async () => {
  const p = project({
    ...PACKAGES,
    "package.json": "{}",
    "a.eval.js": `const { defineSuite } = require("stillpass");
      module.exports = defineSuite({ agent: { module: "./src/agent.ts", export: "agent" }, cases: [{ input: "hi" }] });`,
    "src/helper.js": `#!/usr/bin/env node\nif (require.main === module) process.exit(1);
      module.exports = { here: __dirname, old: require("old")(), base: require("path").basename(__filename) };`,
    "src/agent.ts": `import inner from "compiled"; import helper from "./helper";
      const doubled = () => (value: number) => value * 2;
      class Order { @doubled total = 2; }
      export const agent = () => ({ inner, ...helper, total: new Order().total });`,
  });
  expect(await answerOf(p)).toEqual({
    inner: "inner",
    here: join(p.dir, "src"),
    old: "called",
    base: "helper.js",
    total: 4,
  });
});

overlapping(
  "a monorepo's suite runs in its own package, with the config above and each package's dependencies",
  async () => {
    const p = project({
      "stillpass.config.yaml": "agents: { bot: { module: apps/bot/agent.ts } }",
      "apps/bot/package.json": '{ "type": "module", "version": "2.0.0" }',
      "apps/bot/a.eval.yaml": "{ agent: bot, cases: [{ input: hi }] }",
      "apps/bot/node_modules/dep/index.js": "exports.version = 1;",
      "apps/bot/agent.ts": `import { version } from "dep"; import * as lib from "lib"; export default () => [version, lib.version, process.cwd()];`,
      "libs/lib/package.json": '{ "exports": "./index.ts" }',
      "libs/lib/index.ts": `export * from "dep";`,
      "libs/lib/node_modules/dep/index.js": "exports.version = 2;",
    });
    mkdirSync(join(p.dir, "node_modules"));
    symlinkSync("../libs/lib", join(p.dir, "node_modules/lib"));
    expect(await answerOf(p)).toEqual([1, 2, join(p.dir, "apps/bot")]);
  },
);

overlapping("an agent sees of its packages and its location what it sees under Node", async () => {
  const p = project({
    "node_modules/sdk/package.json": '{ "type": "module", "exports": "./main.js" }',
    "node_modules/sdk/main.js": `export let client; let level = 0; export { level as default, level as "log level" };
      export function init() { client = "ready"; level++; return this === undefined; }`,
    "node_modules/old/index.js": "exports.count = 0; exports.add = () => ++exports.count;",
    "src/named.js": `export { client as again } from "sdk"; export * from "sdk";`,
    "src/legacy.cjs": `exports.path = require.resolve("./named.js"); exports.same = module.exports === exports;`,
    "src/agent.js": `import level, { client, init, "log level" as quoted } from "sdk";
      import * as sdk from "sdk";
      import old, { add, count } from "old";
      import { again, client as starred } from "./named.js";
      import legacy from "./legacy.cjs";
      const { url } = import.meta;
      const shadowing = (client) => client;
      export const agent = async () => JSON.stringify([
        typeof client, init(), client, { client }, level, quoted, sdk.client, again, starred, (await import("sdk")).client,
        shadowing("own"), add(), count, old.count, url, import.meta.resolve("./named.js"), import.meta.resolve("sdk"), legacy,
      ]);`,
    "a.eval.ts": SUITE,
  });
  const program = `import { agent } from "./src/agent.js"; process.stdout.write(await agent());`;
  const underNode = execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: p.dir, env: {} });
  expect(underNode.toString()).toMatch(/^\["undefined",true,"ready"/);
  expect(await answerOf(p)).toBe(underNode.toString());
});

overlapping("a module that the suite, the agent and a check import exists once", async () => {
  const p = project({
    "db.ts": "export const rows: string[] = [];",
    "agent.ts": `import { rows } from "./db.js"; export default () => rows.push("agent");`,
    "check.ts": `import { rows } from "./db"; export default () => ({ passed: false, reason: rows.join() });`,
    "a.eval.ts": `import { rows } from "./db.ts";
      export default { setup: () => rows.push("setup"), agent: { module: "agent.ts" }, checks: [{ module: "check.ts" }], cases: [{ input: "hi" }] };`,
  });
  expect(await answerOf(p)).toContain("setup,agent");
});

overlapping("errors name the user's file and line", async () => {
  const start = `import {\n  early,\n  other,\n} from "modern";\ntype T = string;\n`;
  const p = project({
    ...PACKAGES,
    "my evals/run.eval.ts": `import { agent } from "./100% é.js"; export default { agent, cases: [{ input: "hi" }] };`,
    "my evals/100% é.ts": `${start}export function agent() {\n  throw new Error(early + other + import.meta.url);\n}`,
    "throws.eval.ts": `${start}throw new Error(early + other);`,
    "syntax.eval.ts": `${start}export default {;`,
    "missing.eval.ts": `${start}import "not-installed";`,
    "exits.eval.ts": `${start}process.exit(0);`,
  });
  expect((await p.run(["run"])).attempts[0].stack).toContain(`agent (${join(p.dir, "my evals/100% é.ts")}:7:`);
  const { code, error, result } = await p.json(["run"]);
  expect({ code, result }).toEqual({ code: 3, result: null });
  expect(error.faults).toMatchObject(
    ["exits", "missing", "syntax", "throws"].map((name) => ({ file: join(p.dir, `${name}.eval.ts`), line: 6 })),
  );
});

overlapping("a name that the agent's file gains does not change how a case is graded", async () => {
  const p = project({
    ...PACKAGES,
    "src/agent.ts": `export const agent = () => "x";`,
    "a.eval.ts": `import { agent } from "./src/agent"; import old from "old"; const score = (text) => text === "x";
      export default { agent, checks: [{ name: "c", run: ({ output }) => score(output, old(), { old }) }], cases: [{ input: "hi" }] };`,
  });
  const before = (await p.run()).artifact.cases[0].gradingHash;
  p.write({
    "src/agent.ts": `import old from "compiled"; const output = [], score = () => "x"; export const agent = () => score(output, old);`,
  });
  expect((await p.run()).artifact.cases[0].gradingHash).toBe(before);
});

overlapping("suites whose agent takes a port when it is imported run one after another", async () => {
  const suite = `import { agent } from "./agent.js"; export default { agent, repeats: 1, cases: [{ input: "hi" }] };`;
  const p = project({
    "agent.ts": `import { once } from "node:events"; import { existsSync, readFileSync, writeFileSync } from "node:fs";
      import { createServer } from "node:net";
      const server = createServer().listen(existsSync("port") ? Number(readFileSync("port")) : 0, "127.0.0.1");
      await once(server, "listening");
      if (!existsSync("port")) writeFileSync("port", String(server.address().port));
      export const agent = () => "ok";`,
    "a.eval.ts": suite,
  });
  await p.run();
  p.write({ "b.eval.ts": suite });
  expect((await p.run()).result.runs).toMatchObject([{ summary: { passed: 1 } }, { summary: { passed: 1 } }]);
});
