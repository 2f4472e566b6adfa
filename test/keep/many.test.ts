import { expect, test } from "vitest";
import { failureOf, groupFailures, spread } from "../../src/jobs/keep/failure-groups.js";
import { aJob } from "../jobs/support.js";
import { CONFIRM, casesOf, KEEP, KINDS, kindsOf, plantedShop } from "./planted.js";
import { codes, holding, SUITE, script, shop } from "./support.js";

const calling = (...names: string[]) =>
  ({ steps: names.map((name) => ({ kind: "tool", name, args: {}, status: "succeeded" })) }) as never;

test("like failures are one group, a rare cause gets a place, and a job that cannot be kept gives way", async () => {
  const failures = [
    ...Array.from({ length: 30 }, (_, at) =>
      aJob({ status: "failed", error: `No order ${at}`, trace: calling(`tool${at % 3}`) }),
    ),
    aJob({ rating: "negative", trace: calling("get", "get", "get", "put") }),
  ].map((job) => failureOf(job, []));
  const groups = groupFailures(failures);
  expect(groups.map(([{ cause, calls }, ...more]) => [cause, calls, more.length + 1])).toEqual([
    ["error: No order …", "tool0", 10],
    ["negative feedback", "get (repeated) → put", 1],
    ["error: No order …", "tool1", 10],
    ["error: No order …", "tool2", 10],
  ]);
  const counts = async (limit, take = async (one) => one) =>
    (await spread(groups, limit, take)).map(({ length }) => length);
  expect([await counts(2), await counts(7), await counts(99)]).toEqual([
    [1, 1, 0, 0],
    [2, 1, 2, 2],
    [10, 1, 10, 10],
  ]);
  expect(await counts(2, async (one) => (one === failures[0] ? undefined : one))).toEqual([1, 1, 0, 0]);
});

test("a log of 2,000 conversations gives cases of all five failures, which fail by their stubs until they are erased", async () => {
  const where = await plantedShop("1");
  expect(where.imported.added).toBe(2000);
  const preview = await where.json([...KEEP, "--limit", "20", "--preview"]);
  expect([preview.result.jobs, casesOf(preview.result).length]).toEqual([200, 20]);
  expect(kindsOf(casesOf(preview.result))).toEqual(Object.keys(KINDS).sort());
  expect([where.provider.requests, where.read("refunds.eval.yaml")]).toEqual([[], SUITE]);

  const { result } = await where.json([...KEEP, "--limit", "4", "--repeats", "2", ...CONFIRM]);
  const cases = casesOf(result);
  expect(cases.map(({ label }) => label)).toEqual(Array(4).fill("regression"));
  const { parcel } = cases.find((kept) => kept.private).case.stubs[0].result;
  expect(holding(where, parcel).join()).toMatch(/history\.db.*private\/cases.*private\/cassettes/);
  expect((await where.cli("erase", `user-${parcel.slice(2, -1)}`)).code).toBe(0);
  expect(holding(where, parcel)).toEqual([]);
});

test("a spread has one preview, the same redaction and confirmations, and one budget", async () => {
  const where = await shop({ "names.txt": "Anna Berg\nNobody Here\n" }, (request) => ({
    text: script(request) as string,
    usage: { inputTokens: 100_000 },
  }));
  const failed = (more) =>
    aJob({ agent: "refunds", input: "It is broken", status: "failed", error: "Bad JSON", ...more });
  await where.store([
    failed({ error: "No answer for Anna Berg" }),
    failed({ subject: "bo" }),
    failed({ error: "A secret plan", labels: { level: 1, compartments: [] } }),
    failed({ input: undefined }),
    aJob({ agent: "refunds" }),
  ]);
  const keep = ["keep", "--limit", "5", "--repeats", "1", "--redact-value-file", "names.txt"];
  const { stdout, stderr } = await where.cli(...keep, "--preview");
  expect(stdout).toMatch(
    /2 jobs in 2 groups.*To keep 2 cases, put --confirm-subject --confirm-shared --previewed \w+/s,
  );
  expect(stdout + stderr).not.toMatch(/Anna|secret plan/i);
  expect(stderr).toMatch(/1 job restricted, 1 job without an input.*value at names\.txt:2\./s);

  expect((await where.json([...keep, "--confirm-shared"])).error.code).toBe("keep.confirm-subject");
  expect((await where.json([...keep, ...CONFIRM, "--previewed", "0"])).error.code).toBe("keep.preview-changed");
  expect([where.provider.requests, where.read("refunds.eval.yaml")]).toEqual([[], SUITE]);

  const print = /--previewed (\w+)/.exec(stdout)[1];
  const stopped = await where.json([...keep, ...CONFIRM, "--previewed", print, "--budget", "0.01"]);
  expect(stopped).toMatchObject({
    code: 6,
    error: { code: "budget.spent", message: expect.stringContaining("1 case was not kept") },
  });
  expect([casesOf(stopped.result).map(({ written }) => written), where.provider.requests.length]).toEqual([
    [true, false],
    1,
  ]);
  const rest = await where.json([...keep, ...CONFIRM, "--no-reproduce"]);
  expect([rest.code, casesOf(rest.result).length, codes(rest.warnings)[0]]).toEqual([0, 1, "keep.jobs-left-out"]);
});
