/** CONTRIBUTING.md says how a block of the manual is marked. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@cfworker/json-schema";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { lacksPython, project, repository } from "../support/project.js";
import { type Block, commandsOf, pages } from "./markdown.js";
import { filesOf, type Given, givenOf, installPackages, type Reader, readerOf } from "./reader.js";

/** Commands that go on until they are stopped, and what they print once they are at work. */
const STAYING: [RegExp, RegExp][] = [
  [/stillpass (ui|serve)\b/, /http:\/\/\S+:\d+/],
  [/stillpass worker\b/, /worker/i],
  [/stillpass run .*--watch/, /Watching/],
];

async function type(line: string, place: string, given: Given, reader: Reader) {
  for (const [key, step] of Object.entries(given.before ?? {})) {
    if (!line.includes(key)) continue;
    delete given.before[key];
    await step(reader);
  }
  let command = line;
  for (const [text, typed] of Object.entries(given.replace ?? {})) {
    if (command.includes(text)) command = command.replaceAll(text, await typed(reader));
  }
  const [, name, value] = /^export (\w+)=(.*)/.exec(command) ?? [];
  if (name) {
    reader.env[name] = (await reader.sh(`printf %s ${value}`)).printed;
    return;
  }
  // The default port may be taken, by another test or by the developer.
  if (!command.includes("--port")) command = command.replace(/stillpass (ui|serve)\b/, "$& --port 0");
  const { code, printed } = await reader.sh(command, STAYING.find(([stays]) => stays.test(command))?.[1]);
  reader.screen.push(printed);
  if (process.env.SHOW_EXAMPLES) console.log(`$ ${command}\n${printed}`);
  expect(code, `${place}: ${command}\n${printed}`).toBe(Number(/#.*exits with (\d+)/.exec(line)?.[1] ?? 0));
}

async function execute({ language, text, place }: Block, given: Given, reader: Reader) {
  const stdin = { contents: text, loader: "ts", resolveDir: reader.dir } as const;
  if (language === "python") reader.write({ "example.py": text });
  else
    buildSync({ stdin, bundle: true, packages: "external", format: "esm", outfile: join(reader.dir, "example.mjs") });
  await type(language === "python" ? "python example.py" : "node example.mjs", place, given, reader);
}

const isTyped = ({ language, marks }: Block) => language === "sh" && !marks.includes("manual");
const isRun = ({ marks }: Block) => marks.includes("run");
const isStillpassFile = ({ file = "" }: Block) => /\.eval\.|^stillpass\.config\./.test(file);

for (const page of pages.filter(({ blocks }) =>
  blocks.some((one) => isTyped(one) || isRun(one) || isStillpassFile(one)),
)) {
  const given = await givenOf(page);
  const lacks = given.lacks || (lacksPython && page.blocks.some(({ text }) => /python|\.py\b/.test(text)));
  test.skipIf(lacks)(`${page.path} can be followed from top to bottom`, { timeout: 240_000 }, async () => {
    const reader = await readerOf(given);
    await given.setup?.(reader);
    let unchecked: Block | undefined;
    const check = () => unchecked && type("stillpass check", unchecked.place, {}, reader);
    for (const block of page.blocks) {
      if (block.file) {
        if (block.file === unchecked?.file) await check();
        reader.write({ [block.file]: block.text });
        if (isStillpassFile(block)) unchecked = block;
      }
      if (isRun(block)) await execute(block, given, reader);
      if (isTyped(block)) {
        for (const line of commandsOf(block)) await type(line, block.place, given, reader);
        unchecked = undefined;
      }
    }
    await check();
    expect(Object.keys(given.before ?? {}), "steps whose command is not on the page").toEqual([]);
    await given.after?.(reader);
  });
}

const schemaOf = (name: string) =>
  new Validator(JSON.parse(readFileSync(join(repository, `dist/${name}.schema.json`), "utf8")), "7", false);
const [config, suite] = ["config", "suite"].map(schemaOf);
const agent = { command: ["true"] };
const WHOLE = {
  config: (part: object) => config.validate(part),
  suite: (part: object) => suite.validate({ agent, cases: [{ input: "Hi" }], ...part }),
  case: (part: object) => suite.validate({ agent, cases: [{ input: "Hi", ...part }] }),
};

test.for(pages)("each YAML example of $path is a file, or a valid part of one", ({ blocks }) => {
  const parts = blocks.filter(({ language, file, marks }) => language === "yaml" && !file && marks[0] !== "manual");
  const faults = parts.flatMap(({ marks: [kind], text, place }) => {
    if (!(kind in WHOLE)) return `${place}: name its file, or mark it config, suite or case`;
    return WHOLE[kind](parse(text))
      .errors.slice(-3)
      .map((fault) => `${place}: ${fault.instanceLocation} ${fault.error}`);
  });
  expect(faults).toEqual([]);
});

test("the TypeScript examples pass the type checker", async () => {
  const app = project({});
  installPackages(app.dir);
  const examples: string[] = [];
  for (const page of pages) {
    const blocks = page.blocks.filter(({ language }) => language === "ts");
    if (blocks.length === 0) continue;
    const inFolder = (file: string) => `${page.name}/${file}`;
    const given = Object.entries(filesOf(await givenOf(page)));
    app.write(Object.fromEntries(given.map(([file, text]) => [inFolder(file), text])));
    for (const { file = "example.ts", text, place } of blocks) {
      if (!file.endsWith(".ts")) continue;
      const beside = inFolder(file.replace(/\.ts$/, `.line${place.split(":")[1]}.ts`));
      app.write({ [inFolder(file)]: text, [beside]: text });
      examples.push(beside);
    }
  }
  const paths = {
    stillpass: [join(repository, "src/index.ts")],
    "stillpass/checks": [join(repository, "src/ready-made.ts")],
    "stillpass/promptfoo": [join(repository, "src/promptfoo.ts")],
    "stillpass/testing": [join(repository, "src/testing/index.ts")],
  };
  const compilerOptions = { paths, noEmit: true, emitDeclarationOnly: false, declaration: false, rootDir: "/" };
  const include = [...examples, join(repository, "src/**/*.d.ts")];
  const settings = { extends: join(repository, "tsconfig.json"), compilerOptions, include };
  app.write({ "tsconfig.json": JSON.stringify(settings) });
  const compiler = join(repository, "node_modules/typescript/bin/tsc");
  const { stdout, status } = spawnSync(process.execPath, [compiler], { cwd: app.dir, encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
