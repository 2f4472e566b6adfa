/** The built package: its stack traces, and its use in an application's own bundle. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { application, run } from "../jobs/record-support.js";
import { model, project, repository } from "../support/project.js";

test("an internal error's stack names a source file and its line", async () => {
  // No input makes the command fail inside, so a function of Node that it calls is broken.
  const place = project({
    "a.eval.yaml": "{ agent: { command: [cat] }, cases: [{ input: a }] }",
    "break.cjs": `require("node:crypto").createHash = require("node:crypto").hash = () => null.broken;
      require("node:module").syncBuiltinESMExports();`,
  });
  const cli = join(repository, "dist/cli.js");
  const { stderr } = await run(process.execPath, ["--require", "./break.cjs", cli, "run"], place, {});
  const [, file, line] = /(\/\S+\/src\/\S+\.ts):(\d+)/.exec(stderr) ?? [];
  expect(readFileSync(file, "utf8").split("\n")[Number(line) - 1], stderr).toMatch(/hash/i);
});

test.for(["esm", "cjs"] as const)(
  "a declared agent is recorded from an application's own %s bundle",
  async (format) => {
    const provider = await model("Hello");
    const app = application(
      `import { defineAgent } from "stillpass";
    const agent = defineAgent({ name: "a", model: "openai/gpt-4o-mini", instructions: "Greet." });
    record("a", agent)("Good morning to you").then(console.log);`,
      {},
      { "stillpass.config.yaml": "policy: {}" },
    );
    const deployed = project({ "stillpass.config.yaml": app.read("stillpass.config.yaml") });
    const outfile = join(deployed.dir, format === "esm" ? "app.mjs" : "app.cjs");
    const entryPoints = [join(app.dir, "app.js")];
    await build({ entryPoints, outfile, format, bundle: true, minify: true, platform: "node", logLevel: "error" });
    expect(await run(process.execPath, [outfile], deployed, provider.env)).toEqual({
      code: 0,
      stdout: "Hello\n",
      stderr: "",
    });
    expect(deployed.everythingIn(".stillpass")).toContain("gpt-4o-mini");
  },
);
