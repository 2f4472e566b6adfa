import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { overlapping } from "../support/overlapping.js";
import { ASK } from "../support/project.js";
import { cassettesOf, expectPassed, numbered, suiteWith } from "./support.js";

const suite = (names: string) => `const motto = await ask("motto");
  export default { repeats: 2, concurrency: 1, agent: (input) => ask(motto + input), cases: [..."${names}"].map((input) => ({ input })) };`;

overlapping("a filter, an outage, fewer repeats and a removed case leave the other cassettes right", async () => {
  let down = false;
  const live = await suiteWith(suite("xy"), (request) =>
    down && request.lastUser !== "motto" ? { error: { status: 401 } } : numbered(request),
  );
  expect((await live.json(["run", "--replay"])).error.code).toBe("cassette.not-found");
  await live.run(["--record"]);
  await live.run(["--record", "--case", "x", "--repeats", "3"]);
  expectPassed((await live.run(["--replay"])).attempts, 4);
  expectPassed((await live.run(["--replay", "--case", "x"])).attempts, 3);

  const before = live.everythingIn("cassettes");
  down = true;
  await live.run(["--record", "--repeats", "1"]);
  expect(live.everythingIn("cassettes")).toBe(before);

  down = false;
  live.rewrite(suite("xz"));
  live.write({ "cassettes/a/mine.1.json": "{}" });
  await live.run(["--record", "--repeats", "1"]);
  expect(cassettesOf(live)).toEqual(["_suite.json", "mine.1.json", "x.1.json", "z.1.json"]);
});

overlapping("a killed recording replays as far as it came, and is resumed", async () => {
  let stuck = true;
  const live = await suiteWith(suite("xy").replace("repeats: 2", "repeats: 1"), (request) =>
    stuck && request.lastUser.endsWith("y") ? new Promise(() => {}) : numbered(request),
  );
  const { child, ended } = live.start(["run", "--record"]);
  await vi.waitUntil(() => live.provider.requests.length === 3, { timeout: 60_000 });
  child.kill("SIGKILL");
  await ended;
  const [id] = readdirSync(join(live.dir, ".stillpass/runs"));
  expect((await live.run(["--replay"])).attempts).toMatchObject([
    { status: "passed" },
    { status: "error", reason: expect.stringContaining("was not recorded") },
  ]);
  stuck = false;
  await live.run(["--resume", id]);
  expectPassed((await live.run(["--replay"])).attempts, 2);
});

overlapping("the same recording changes no file, and files survive CRLF and reformatting", async () => {
  const source = `export default { repeats: 1, agent: (input) => ask(input + new Date().toISOString()), cases: [{ input: "x" }] };`;
  let answer = "Two\nlines";
  const live = await suiteWith(source, () => answer);
  await live.run(["--record"]);
  const first = live.everythingIn("cassettes");
  await live.run(["--record"], { FAKETIME: "+0" });
  expect(live.everythingIn("cassettes")).toBe(first);
  answer = "Other\nlines";
  await live.run(["--record"]);

  const files = readdirSync(join(live.dir, "cassettes/a")).map((name) => `cassettes/a/${name}`);
  for (const file of files)
    live.write({ [file]: `\ufeff${JSON.stringify(JSON.parse(live.read(file)), null, "\t").replaceAll("\n", "\r\n")}` });
  expect((await live.run(["--replay"])).attempts).toMatchObject([{ status: "passed", output: answer }]);
  live.write({ [files[1]]: `<<<<<<< HEAD\n${live.read(files[1])}` });
  expect((await live.run(["--replay"])).attempts[0].reason).toMatch(/x-\w+\.1\.json.*merge conflict/);
});

overlapping("suites with one file name keep their cassettes apart", async () => {
  const named = (name: string) =>
    `export default { name: "${name}", repeats: 1, agent: () => ask("${name}"), cases: [{ input: "x" }] };`;
  const files = { "a.eval.mjs": ASK + named("twin"), "deep/a.eval.ts": ASK + named("deep") };
  const live = await suiteWith(named("top"), numbered, files);
  await live.run(["--record", "tapes"]);
  expect(readdirSync(join(live.dir, "tapes")).sort()).toEqual(["a-mjs", "a-ts", "deep"]);
  expect(await live.json(["run", "--replay", "tapes"])).toMatchObject({ code: 0, result: { runs: { length: 3 } } });
});
