import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { repository } from "../support/project.js";

const exec = promisify(execFile);
const MINUTES = 5 * 60_000;

// Installs the last commit, and needs a package registry.
describe.skipIf(!process.env.STILLPASS_TEST_INSTALL)("installed outside the checkout", () => {
  const base = process.env.STILLPASS_TEST_INSTALL ? mkdtempSync(join(tmpdir(), "sp-install-")) : "";
  const gitUrl = `git+${pathToFileURL(repository).href.replace(/\/$/, "")}`;
  afterAll(() => rmSync(base, { recursive: true, force: true }));

  async function installAndRun(name: string, ...install: string[]) {
    const cwd = join(base, name);
    mkdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), "{}");
    await exec("npm", ["install", "--save-dev", "--no-audit", "--no-fund", "--prefer-offline", ...install], { cwd });
    const run = (program: string, ...args: string[]) =>
      exec(program, args, { cwd, env: { PATH: process.env.PATH, HOME: cwd } });
    await run("node_modules/.bin/stillpass", "init");
    expect((await run("node_modules/.bin/stillpass", "run")).stdout).toContain("pass rate 100%");
    return { cwd, run };
  }

  test("from a git URL, and from the tarball with install scripts off", { timeout: MINUTES }, async () => {
    const fromGit = await installAndRun("git", "--allow-git=all", gitUrl);
    // npm has built and packed the commit to install it, so these are the tarball's files.
    const tarball = join(base, "stillpass.tgz");
    await exec("tar", ["-czf", tarball, "stillpass"], { cwd: join(fromGit.cwd, "node_modules") });
    const { cwd, run } = await installAndRun("tarball", "--ignore-scripts", tarball);

    const program = `import { run } from "stillpass"; import { startScriptedModel } from "stillpass/testing"; import "stillpass/checks"; import "stillpass/promptfoo";
      const { runs } = await run({ repeats: 1 }); console.log(runs[0].head.summary.attempts, typeof startScriptedModel);`;
    expect((await run("node", "--input-type=module", "-e", program)).stdout).toBe("3 function\n");

    await run("git", "init", "-q");
    expect((await run("node_modules/.bin/stillpass", "init", "--ci")).stdout).toContain("workflows/stillpass.yml");

    // The shipped types check the first suite, and catch a wrong input.
    const types = ["--noEmit", "--strict", "--module", "preserve", "--target", "es2022", "--types", "node"];
    const tsc = (file: string) =>
      run(
        join(repository, "node_modules/.bin/tsc"),
        ...types,
        "--typeRoots",
        join(repository, "node_modules/@types"),
        file,
      );
    await tsc("evals/first.eval.ts");
    writeFileSync(
      join(cwd, "wrong.ts"),
      'import { defineSuite } from "stillpass"; defineSuite({ agent: (n: number) => n, cases: [{ input: "7" }] });',
    );
    await expect(tsc("wrong.ts")).rejects.toMatchObject({
      stdout: expect.stringContaining("not assignable to type 'number'"),
    });
  });
});
