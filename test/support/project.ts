import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Artifact } from "../../src/artifact/format.js";
import { unpackReplies } from "../../src/gateway/reuse/stored-replies.js";
import { startScriptedModel } from "../../src/testing/index.js";
import { onTestFinished } from "./overlapping.js";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
const cliFile = join(repository, "dist/cli.js");

/** For `test.skipIf`. */
export const lacksPython = spawnSync("python3", ["-V"]).status !== 0;

type Variables = Record<string, string | undefined>;

/** A temporary project. The built CLI runs in it with a cleared environment. */
export function project(files: Record<string, string | Buffer>, variables: Variables = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "sp-")));
  onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
  const [dir, home, temp] = ["project", "home", "tmp"].map((name) => join(base, name));
  for (const folder of [dir, home, temp]) mkdirSync(folder);

  const write = (more: Record<string, string | Buffer>) => {
    for (const [name, contents] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), contents);
    }
  };
  write({ "package.json": '{ "type": "module" }', ...files });

  const start = (args: string[], more: Variables = {}, cwd = ".") => {
    const env = { ...bareEnv(temp), HOME: home, ...variables, ...more };
    const child = spawn(process.execPath, [cliFile, ...args], { cwd: join(dir, cwd), env });
    onTestFinished(() => void child.kill("SIGKILL"));
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        printed[name] += text;
      });
    }
    const ended = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
      child.on("close", (code) => resolve({ code, ...printed })),
    );
    return { child, printed, ended };
  };
  const cli = (...args: string[]) => start(args).ended;

  /** Runs a command with `--json`. */
  const json = async (args: string[], more?: Variables) => {
    const { code, stdout, stderr } = await start([...args, "--json"], more).ended;
    return { code, stderr, ...JSON.parse(stdout) };
  };

  /** `stillpass run --json`, with the first suite's artifact and its attempts. Throws if no suite ran. */
  const run = async (args: string[] = [], more?: Variables) => {
    const envelope = await json(["run", ...args], more);
    const artifact: Artifact = envelope.result?.runs[0];
    if (!artifact) throw new Error(`No suite ran: ${envelope.stderr}`);
    return { ...envelope, artifact, attempts: artifact.cases.flatMap(({ attempts }) => attempts) };
  };

  const read = (name: string) => readFileSync(join(dir, name), "utf8");

  /** The text of every file under a folder, with packed replies written out, to search for what must not be stored. */
  const everythingIn = (folder: string) =>
    readdirSync(join(dir, folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
      .map(withRepliesUnpacked)
      .join("\n");

  return { dir, home, temp, write, read, everythingIn, start, cli, json, run };
}

export const withRepliesUnpacked = (text: string) =>
  text.replace(/(?<="replies":")[^"]+/g, (packed) => JSON.stringify(unpackReplies(packed)));

/** A scripted provider that is closed when the test ends. */
export async function model(...args: Parameters<typeof startScriptedModel>) {
  const server = await startScriptedModel(...args);
  onTestFinished(() => server.close());
  return server;
}

/** Source for a test's suite: `ask(text)` makes one Chat Completions call with plain `fetch`, and no retry. */
export const ASK = `
async function ask(content, model = "gpt-4o-mini") {
  const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
    method: "POST",
    headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
    body: JSON.stringify({ model, messages: [{ role: "user", content }] }),
  });
  if (!response.ok) throw new Error("HTTP " + response.status + ": " + (await response.text()));
  return (await response.json()).choices[0].message.content;
}
`;

/** A newer Node would keep its compile cache in `temp`, which tests expect to be left empty. */
export function bareEnv(temp: string) {
  return { PATH: process.env.PATH, TMPDIR: temp, NODE_DISABLE_COMPILE_CACHE: "1" };
}
