import { join } from "node:path";
import { expect, test } from "vitest";
import { aJob } from "../jobs/support.js";
import { shop } from "../keep/support.js";
import { ASK } from "../support/project.js";
import { SHOW, SPRING, SUMMER, sha, storedIn } from "./support.js";

test("erase removes the images of a subject's case, and a kept input never names a file", async () => {
  const agent = `import { readFileSync } from "node:fs";${ASK}${SHOW}
    export const answer = (input) => show(readFileSync((input.photo ?? "bo") + ".png", "base64"));`;
  const where = await shop(
    { "agent.js": agent, "anna.png": SPRING, "bo.png": SUMMER, "secret.txt": "a secret" },
    () => "Hello",
  );
  const jobs = ["anna", "bo"].map((photo) =>
    aJob({
      agent: "refunds",
      status: "failed",
      error: "It threw",
      subject: `user-${photo}`,
      input: { photo, more: { $file: join(where.dir, "secret.txt") } },
    }),
  );
  await where.store(jobs);
  for (const { id, subject } of jobs)
    expect(await where.cli("keep", id, "--confirm-subject", "--no-reproduce", "--case", subject)).toMatchObject({
      code: 0,
      stderr: "",
    });
  const { id } = (await where.run(["--case", "user-*", "--repeats", "1"])).artifact;
  expect(storedIn(where, id)).toEqual([SPRING, SUMMER].map(sha).sort());

  expect((await where.json(["erase", "user-anna"])).result.runs).toEqual([id]);
  expect(storedIn(where, id)).toEqual([sha(SUMMER)]);
});
