import { expect, test } from "vitest";
import { project } from "../support/project.js";

test.each([
  [["compare", "start", "--base", "draft", "--base", "main"], "--base was given twice"],
  [["run", "--profile", "a", "--profile", "b"], "--profile was given twice"],
  [["run", "--report", "--shadow"], "--report needs a value"],
])("%j is refused", async (args, words) => {
  expect(await project({}).json(args)).toMatchObject({ code: 2, error: { message: expect.stringContaining(words) } });
});
