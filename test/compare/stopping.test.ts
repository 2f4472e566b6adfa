import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { listComparisons } from "../../src/compare/store.js";
import { model, repository as ownRepository } from "../support/project.js";
import { agentSaying, cases, echo, repository, yamlSuite } from "./repository.js";

const START = ["compare", "start", "--variant", "draft", "--repeats", "2", "--budget", "1"];
const PATIENT = { timeout: 30_000, interval: 10 };

function changed(variables: Record<string, string>) {
  const suite = yamlSuite({ module: "./agent.js" }, { cases: cases(4), concurrency: 1 });
  const repo = repository({ "agent.js": agentSaying("good"), "a.eval.yaml": suite }, variables);
  repo.write({ "agent.js": agentSaying("good too") });
  return repo;
}

test("after SIGINT or SIGKILL no tree is left, and it goes on where it was", async () => {
  const provider = await model(({ lastUser, index }) =>
    index === 2 || index === 5 ? new Promise(() => {}) : lastUser,
  );
  const repo = changed(provider.env);
  const status = () => listComparisons(repo.dir)[0].status;
  const stop = async (args: string[], requests: number, signal: NodeJS.Signals) => {
    const { child, ended } = repo.start(args);
    await vi.waitFor(() => expect(provider.requests).toHaveLength(requests), PATIENT);
    expect(status()).toBe("running");
    child.kill(signal);
    expect((await ended).code).toBe(signal === "SIGINT" ? 130 : null);
    await vi.waitFor(() => expect(readdirSync(repo.temp)).toEqual([]), PATIENT);
    expect(status()).toBe("interrupted");
    return child;
  };
  await stop(START, 3, "SIGINT");
  const child = await stop(["compare", "--resume"], 6, "SIGKILL");

  // As a power cut leaves it.
  mkdirSync(join(repo.temp, "stillpass-old/trees"), { recursive: true });
  writeFileSync(join(repo.temp, "stillpass-old/trees/lock"), `${child.pid} ${hostname()}`);
  // HEAD moves on, and the base stays the commit that it was.
  repo.commit();
  const { code, result } = await repo.json(["compare", "start", "--resume"]);
  expect([code, result.status, result.rates.base.scored, provider.requests.length]).toEqual([0, "complete", 8, 18]);
  expect(provider.requests.filter(({ lastUser }) => lastUser.startsWith("good q")).length).toBeGreaterThanOrEqual(8);
  expect(readdirSync(repo.temp)).toEqual([]);
});

test("one budget covers both arms, also over a resume, which a changed agent or margin cannot have", async () => {
  // $0.15 a call.
  const provider = await model(({ lastUser }) => ({ text: lastUser, usage: { inputTokens: 1e6, outputTokens: 0 } }));
  const repo = changed(provider.env);
  const { code, result } = await repo.json(START);
  expect([code, result.status, provider.requests.length]).toEqual([6, "budget", 6]);
  expect(result.spentUsd).toBeCloseTo(0.9);

  const resume = (...args: string[]) => repo.json(["compare", "start", "--resume", result.id, ...args]);
  expect((await resume("--margin", "50")).code).toBe(4);
  repo.write({ "agent.js": agentSaying("good again") });
  expect((await resume("--budget", "2")).error.code).toBe("compare.resume-mismatch");
  repo.write({ "agent.js": agentSaying("good too"), "agent.log": "It ran." });
  const further = await resume("--budget", "2");
  expect([further.result.status, provider.requests.length]).toEqual(["budget", 13]);
});

test("an agent out of sight is refused in either tree, and one that goes unseen stops it at once", async () => {
  const marking =
    'import { appendFileSync } from "node:fs"; export default () => { appendFileSync(process.env.HOME + "/marks", "x"); return "good"; };';
  const repo = repository(
    { "agent.js": marking, "a.eval.yaml": yamlSuite({ module: "./agent.js", gateway: false }) },
    (await echo()).env,
  );
  repo.write({
    "agent.js": `${marking} // changed`,
    "a.eval.yaml": yamlSuite({ module: "./agent.js" }, { concurrency: 8 }),
  });
  const refused = await repo.compare("--variant", "draft");
  expect([refused.code, refused.error.code]).toEqual([2, "shadow.unobserved"]);
  const allowed = await repo.once("--variant", "draft", "--allow-unobserved");
  expect([allowed.passed, allowed.result.spentUsd, allowed.result.notes[0]]).toEqual([
    [3, 3],
    null,
    expect.stringContaining("really ran"),
  ]);

  repo.commit();
  repo.write({ "agent.js": marking, "../home/marks": "" });
  const stopped = await repo.compare("--variant", "draft");
  expect([stopped.code, stopped.error.code, repo.read("../home/marks")]).toEqual([6, "shadow.unobserved", "x"]);
});

test("a build is ended with the command, even by SIGKILL", async () => {
  const repo = changed({});
  const prepare = 'echo $$ > "$HOME/pid"; while :; do mkdir -p "$PWD/out"; sleep 0.1; done';
  const { child } = repo.start([...START, "--prepare", prepare]);
  await vi.waitFor(() => expect(repo.read("../home/pid")).toMatch(/\d\n/), PATIENT);
  child.kill("SIGKILL");
  await vi.waitFor(() => expect(readdirSync(repo.temp)).toEqual([]), PATIENT);
  await setTimeout(300);
  expect(readdirSync(repo.temp)).toEqual([]);
});

test("the library compares without printing", async () => {
  const repo = changed({});
  const library = pathToFileURL(join(ownRepository, "dist/index.js"));
  repo.write({
    "../home/use.mjs": `import { compare } from "${library}";
      const { comparisons, exitCode } = await compare({ variant: "draft", budgetUsd: 1, repeats: 1, actor: "ada" });
      console.log(exitCode, comparisons[0].startedBy, comparisons[0].rates.variant.passed);`,
  });
  const env = { PATH: process.env.PATH, TMPDIR: repo.temp, ...(await echo()).env };
  const printed = await promisify(execFile)(process.execPath, ["../home/use.mjs"], { cwd: repo.dir, env });
  expect(printed).toEqual({ stdout: "0 ada 4\n", stderr: "" });
});
