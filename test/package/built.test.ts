/** The built package where users put it: copied, overwritten by a newer one, or taken into their own bundle. */
import { cpSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { application, run } from "../jobs/record-support.js";
import { model, project, repository } from "../support/project.js";

test("a code cache that is damaged, or is of an older script, is not used", async () => {
  const place = project({ "package.json": readFileSync(join(repository, "package.json")) });
  const dist = join(place.dir, "dist");
  cpSync(join(repository, "dist"), dist, { recursive: true, filter: (path) => !path.includes(".cache") });
  symlinkSync(join(repository, "node_modules"), join(place.dir, "node_modules"));
  const script = join(dist, "runner.script.js");
  const help = () => {
    // As in an image or a store that gives every file one date.
    utimesSync(script, 1, 1);
    return run(process.execPath, ["dist/cli.js", "--help"], place, {});
  };
  const first = await help();
  const cache = join(dist, readdirSync(dist).find((name) => /^runner.*\.cache$/.test(name)) as string);
  const whole = readFileSync(cache);
  expect([await help(), readFileSync(cache).equals(whole)]).toEqual([first, true]);

  writeFileSync(cache, Buffer.from(whole).fill(0, whole.length / 2));
  expect(await help()).toEqual(first);

  writeFileSync(script, readFileSync(script, "utf8").replaceAll("Usage:", "USAGE:"));
  expect((await help()).stdout).toContain("USAGE:");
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
