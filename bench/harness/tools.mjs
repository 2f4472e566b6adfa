import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "../..");
export const MODULES = join(import.meta.dirname, "node_modules");

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
export const manifestOf = (tool) => (tool.folder ? readJson(tool.folder, "package.json") : {});

const printedCount = (pattern) => (printed) => Number(pattern.exec(printed)?.[1].replaceAll(",", "") ?? 0);

/** Counts what the artifact holds, then clears the store for the next run. */
function storedCount(_printed, project) {
  const runs = join(project, ".stillpass/runs");
  const folder = join(runs, readdirSync(runs).sort().at(-1));
  const inArtifact = readJson(folder, "run.json").cases.filter(({ passed }) => passed === 1).length;
  rmSync(runs, { recursive: true });
  return inArtifact;
}

const stillpass = {
  folder: REPOSITORY,
  args: [join(REPOSITORY, "dist/cli.js"), "run", "stillpass.eval.ts"],
  passed: storedCount,
};

/** `args` go to Node in a copy of suites/. `passed(printed, project)` is the number of cases that passed. */
export const TOOLS = [
  { name: "stillpass", ...stillpass },
  {
    name: "stillpass-shared",
    ...stillpass,
    args: stillpass.args.with(-1, "stillpass-shared.eval.ts"),
    needsCalls: true,
  },
  {
    name: "vitest-evals",
    folder: join(MODULES, "vitest-evals"),
    args: [join(MODULES, "vitest/vitest.mjs"), "run", "--reporter=minimal", "--configLoader=native"],
    passed: printedCount(/Tests +(\d+) passed/),
  },
  {
    name: "evalite",
    folder: join(MODULES, "evalite"),
    args: [join(MODULES, "evalite/dist/bin.js"), "run", "evalite.eval.ts"],
    // It prints no count of passes, but exits with 1 under its threshold of 100%.
    passed: printedCount(/Evals +(\d+)/),
  },
  {
    name: "promptfoo",
    folder: join(MODULES, "promptfoo"),
    args: [
      join(MODULES, "promptfoo/dist/src/entrypoint.js"),
      ...["eval", "--no-cache", "--no-write", "--no-share", "--no-table", "--no-progress-bar"],
    ],
    env: { PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1", PROMPTFOO_DISABLE_DEBUG_LOG: "1" },
    // It tries to send an event even with telemetry off.
    callsHome: true,
    passed: printedCount(/([\d,]+) passed/),
  },
  { name: "bare", args: ["bare.js"], passed: printedCount(/(\d+) passed/) },
];
