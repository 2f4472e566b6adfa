/**
 * The example of a race, which makes too many attempts for the usual suite. Its model is scripted.
 *
 *   npm run build && STILLPASS_LIVE_RACE=1 npx vitest run test/live/race-example
 */
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, repository } from "../support/project.js";

test.skipIf(!process.env.STILLPASS_LIVE_RACE)(
  "the example chooses the medium model with the long prompt",
  { timeout: 240_000 },
  async () => {
    const where = project({});
    cpSync(join(repository, "examples/race"), where.dir, { recursive: true });
    symlinkSync(join(repository, "node_modules"), join(where.dir, "../node_modules"));
    const { scripts } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
    const { code, result } = await where.json(scripts["demo:race"].split("cli.js ")[1].split(" "));
    expect([code, result.choice.name, result.choice.rate.estimate]).toEqual([0, "model=medium profile=long", 1]);
  },
);
