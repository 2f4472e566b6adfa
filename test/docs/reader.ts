/** A reader who follows a page from top to bottom, in a small shop's project of their own. */
import { spawn } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { onTestFinished } from "vitest";
import type { Script } from "../../src/testing/index.js";
import { model, project, repository } from "../support/project.js";
import type { Page } from "./markdown.js";
import { shopModel } from "./shop-model.js";

export type Reader = Awaited<ReturnType<typeof readerOf>>;
type Step = (reader: Reader) => unknown;

/** What a page takes for granted. It is the default export of `pages/<page>.ts`. */
export interface Given {
  /** Added to the files of `shop/`. `null` takes one away. */
  files?: Record<string, string | null>;
  /** Starts without the files of `shop/`. */
  empty?: boolean;
  /** In place of `shopModel`. */
  script?: Script;
  /** Skips the page, on a machine that lacks a program for it. */
  lacks?: boolean;
  setup?: Step;
  /** What the reader does between examples, such as an edit. Each runs once, before the first command that holds its key. */
  before?: Record<string, Step>;
  /** What the reader types in place of the page's ids and addresses. */
  replace?: Record<string, (reader: Reader) => string | Promise<string>>;
  /** Asserts what the page says has happened by its end. */
  after?: Step;
}

const shopFolder = join(import.meta.dirname, "shop");
const shop = Object.fromEntries(
  globSync("**", { cwd: shopFolder, dot: true }).map((file) => [file, readFileSync(join(shopFolder, file), "utf8")]),
);

export async function givenOf({ name }: Page): Promise<Given> {
  const file = join(import.meta.dirname, "pages", `${name}.ts`);
  return existsSync(file) ? (await import(file)).default : {};
}

export function filesOf({ files, empty }: Given): Record<string, string> {
  return Object.fromEntries(Object.entries({ ...(empty ? {} : shop), ...files }).filter(([, text]) => text !== null));
}

/** Above the project, so that its own `node_modules` and git see nothing of it. */
export function installPackages(folder: string) {
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  for (const name of ["stillpass", "zod", "ai", "@ai-sdk", "@types"]) {
    const source = name === "stillpass" ? repository : join(repository, "node_modules", name);
    symlinkSync(source, join(folder, "node_modules", name));
  }
}

const PROGRAMS = {
  stillpass: `exec "${process.execPath}" "${join(repository, "dist/cli.js")}" "$@"`,
  npx: 'case $1 in -*) shift;; esac; exec "$@"',
  python: 'exec python3 "$@"',
};

export async function readerOf(given: Given) {
  const provider = await model(given.script ?? shopModel);
  const bin = join(project({}).dir, "bin");
  mkdirSync(bin);
  for (const [name, line] of Object.entries(PROGRAMS)) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`);
    chmodSync(join(bin, name), 0o755);
  }
  const env: Record<string, string> = { ...provider.env, PATH: `${bin}:${process.env.PATH}` };
  for (const who of ["AUTHOR", "COMMITTER"])
    Object.assign(env, { [`GIT_${who}_NAME`]: "test", [`GIT_${who}_EMAIL`]: "" });
  const app = project(filesOf(given), env);
  installPackages(dirname(app.dir));

  /** Ends when the command does or, with `until`, when it has printed that and goes on. */
  const sh = (command: string, until?: RegExp) =>
    new Promise<{ code: number | null; printed: string }>((resolve) => {
      const options = { cwd: app.dir, env: { HOME: app.home, TMPDIR: app.temp, ...env }, detached: true };
      const child = spawn("bash", ["-o", "pipefail", "-c", command], options);
      const closed = new Promise((done) => child.on("close", done));
      onTestFinished(async () => {
        if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
        await closed;
      });
      let printed = "";
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding("utf8").on("data", (text) => {
          printed += text;
          if (until?.test(printed)) resolve({ code: 0, printed });
        });
      }
      child.on("close", (code) => resolve({ code, printed }));
    });

  /** All that the page's commands have printed. */
  const screen: string[] = [];
  return {
    ...app,
    env,
    provider,
    sh,
    screen,
    commit: () => sh("git init -q -b main; git add -A && git commit -qm work"),
  };
}
