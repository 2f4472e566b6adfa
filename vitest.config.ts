import { defineConfig } from "vitest/config";
import type { Reporter } from "vitest/node";

/** Where everything is installed, a skip means that a test has quietly stopped running. Live tests are opt-in. */
const noSkips: Reporter = {
  onTestRunEnd(modules) {
    const skipped = modules
      .filter(({ moduleId }) => !moduleId.includes("/test/live/"))
      .flatMap((module) => [...module.children.allTests("skipped")]);
    for (const test of skipped) console.error(`Skipped: ${test.fullName}`);
    if (skipped.length > 0) process.exitCode = 1;
  },
};

/** Says by name what did not run. */
const namedSkips: Reporter = {
  onTestRunEnd(modules) {
    if (process.argv.includes("-t")) return;
    const skipped = modules.flatMap((module) => [...module.children.allTests("skipped")]);
    for (const name of new Set(skipped.map((test) => test.fullName))) console.log(`skipped: ${name}`);
  },
};

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "samples" ? "test/samples/write.ts" : "test/**/*.test.ts"],
    exclude: ["**/node_modules/**", "**/.venv/**"],
    // Otherwise Vitest empties the style sheets that pages import as text.
    css: true,
    globalSetup: "test/support/postgres-server.ts",
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Most tests wait on child processes.
    maxWorkers: "100%",
    reporters: [process.env.STILLPASS_NO_SKIPS ? noSkips : namedSkips, "default"],
  },
}));
