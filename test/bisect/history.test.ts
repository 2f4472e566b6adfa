import { expect, test } from "vitest";
import { commitsBetween, resolveRef } from "../../src/bisect/history.js";
import { repository } from "../compare/repository.js";

test("the line of commits keeps to first parents, and enters a branch only to reach the good commit", async () => {
  const { dir, git, commit } = repository({});
  const start = git("rev-parse", "HEAD");
  git("checkout", "-qb", "side");
  const [side, sideEnd] = [commit({ a: "1" }), commit({ a: "2" })];
  git("checkout", "-q", "main");
  const main = commit({ b: "1" });
  git("merge", "-q", "--no-edit", "side");
  const [merge, last] = [git("rev-parse", "HEAD"), commit({ b: "2" })];
  const line = async (good: string, bad: string) => (await commitsBetween(dir, good, bad)).map((one) => one.commit);

  expect(await line(start, last)).toEqual([start, main, merge, last]);
  expect(await line(side, last)).toEqual([side, sideEnd, merge, last]);
  await expect(line(last, last)).rejects.toThrow("the same commit");
  await expect(line(last, main)).rejects.toThrow("Swap them");
  await expect(line(main, sideEnd)).rejects.toThrow(`try --good ${start.slice(0, 7)}`);
  await expect(resolveRef(dir, "--good", "--all")).rejects.toThrow('--good names "--all"');
});
