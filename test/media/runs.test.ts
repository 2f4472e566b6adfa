import { once } from "node:events";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json as readJson } from "node:stream/consumers";
import { expect } from "vitest";
import { verdict } from "../judges/support.js";
import { onTestFinished, overlapping } from "../support/overlapping.js";
import { ASK, lacksPython, model, project } from "../support/project.js";
import { watching } from "../watch/support.js";
import { AUTUMN, SHOW, SPRING, SUMMER, sha, storedIn } from "./support.js";

const BASE64 = SPRING.toString("base64");
const CASES = "repeats: 1\ncases: [{ input: { photo: { $file: a.png } } }]";
const hashesOf = ({ media = [] }) => media.map(({ base64 }) => sha(Buffer.from(base64, "base64")));

overlapping("every kind of agent gets the file", async () => {
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json").end(JSON.stringify(await readJson(request)));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const provider = await model(({ messages }) => hashesOf(messages.at(-1)).join());
  const url = `http://127.0.0.1:${server.address().port}`;
  const where = project(
    {
      "a.png": SPRING,
      "command.eval.yaml": `agent: { command: [cat] }\n${CASES}`,
      "declared.eval.yaml": `agent: { module: ./agent.js }\n${CASES}`,
      "agent.js": `import { defineAgent } from "stillpass";
        export default defineAgent({ name: "a", model: "anthropic/claude-haiku-5-5", instructions: "Look" });`,
      "url.eval.yaml": `agent: { url: "${url}", body: { input: "{{input}}", messages: "{{messages}}" } }\n${CASES}`,
      ...(!lacksPython && {
        "python.eval.yaml": `agent: { module: ./agent.py, export: answer }\n${CASES}`,
        "agent.py": "def answer(input):\n  return input",
      }),
    },
    provider.env,
  );
  const { result } = await where.run();
  const outputs = Object.fromEntries(result.runs.map(({ suite, cases }) => [suite, cases[0].attempts[0].output]));
  const remote = { name: "a.png", mediaType: "image/png", base64: BASE64 };
  const local = { photo: { ...remote, path: join(where.dir, "a.png") } };
  expect(typeof outputs.command === "string" ? JSON.parse(outputs.command) : outputs.command).toEqual(local);
  if (!lacksPython) expect(outputs.python).toEqual(local);
  expect(outputs.declared).toBe(sha(SPRING));
  expect(outputs.url.input).toEqual({ photo: remote });
  expect(outputs.url.messages[0].content).toContainEqual({
    type: "image_url",
    image_url: { url: `data:image/png;base64,${BASE64}` },
  });
});

const suite = (criterion: string) => `import { readFileSync } from "node:fs";
  import { check, file, judge, traced } from "stillpass";
  ${ASK}${SHOW}
  const inspect = traced("inspect", ({ photo }) => photo.name);
  export default {
    repeats: 2,
    async agent({ photo }) {
      await inspect({ photo });
      await show(photo.base64);
      return show(readFileSync("own.png", "base64"));
    },
    checks: [judge({ name: "sees", model: "anthropic/claude-haiku-5-5", trace: true, criteria: { right: "${criterion}" } })],
    cases: ["a", "b"].map((name) => ({
      name,
      input: { photo: file(name + ".png"), notes: file("notes.txt") },
      checks: [check("reads", ({ input }) => atob(input.notes.base64) === "The word is hunter2-hunter2")],
    })),
  };`;

overlapping("a run keeps each file once, and replays, scores again, gates and prunes with them", async () => {
  const judged = [];
  const provider = await model(({ dialect, messages }) => {
    if (dialect !== "anthropic") return "A chart";
    judged.push(hashesOf(messages.at(-1)));
    return verdict({ right: true });
  });
  const notes = "The word is hunter2-hunter2";
  const files = {
    "a.png": SPRING,
    "b.png": SPRING,
    "own.png": AUTUMN,
    "notes.txt": notes,
    "a.eval.js": suite("It is right"),
  };
  const where = project({ ...files, "stillpass.config.yaml": "masks: [hunter2-hunter2]" }, provider.env);

  const { artifact, attempts } = await where.run(["--record", "--report", "base.json"]);
  expect(artifact.summary.passed).toBe(4);
  expect(judged).toEqual(Array(4).fill([sha(SPRING), sha(AUTUMN)]));
  expect(storedIn(where, artifact.id)).toEqual([SPRING, AUTUMN, notes].map(sha).sort());
  expect(attempts[0].trace.steps).toMatchObject([
    { args: { photo: { $file: "a.png", sha256: sha(SPRING) } } },
    { messages: [{ text: "[image]", files: [{ sha256: sha(SPRING) }] }] },
    { messages: [{ files: [{ mediaType: "image/png", size: AUTUMN.length }] }] },
  ]);
  expect(where.everythingIn(".stillpass") + where.everythingIn("cassettes")).not.toMatch(
    new RegExp(`hunter2|${BASE64.slice(0, 16)}`),
  );

  where.write({ "b.png": SUMMER });
  const replayed = await where.run(["--replay"]);
  expect(replayed.artifact.cases.map(({ attempts }) => attempts[0].reason?.split(":")[0])).toEqual([
    undefined,
    "cassette miss",
  ]);
  const linksTo = (id: string) => statSync(join(where.dir, ".stillpass/runs", id, "media", sha(AUTUMN))).nlink;
  expect(linksTo(artifact.id)).toBe(2);

  // The copy of the baseline outlives its run, and is put to a changed judge.
  rmSync(join(where.dir, ".stillpass/runs", artifact.id), { recursive: true });
  where.write({ "a.eval.js": suite("It is so") });
  judged.length = 0;
  const gated = await where.run(["--baseline", "base.json"]);
  expect(gated.artifact.baseline.cases.map(({ status }) => status)).toEqual(["unchanged", "changed"]);
  expect(judged.slice(0, 2)).toEqual(Array(2).fill([sha(SPRING), sha(AUTUMN)]));

  await where.cli("prune", "--keep", "1", "--unfinished");
  expect(linksTo(gated.artifact.id)).toBe(readdirSync(join(where.dir, ".stillpass/runs")).length);
  expect(existsSync(join(where.dir, ".stillpass/runs", replayed.artifact.id))).toBe(false);

  rmSync(join(where.dir, ".stillpass"), { recursive: true });
  expect((await where.cli("show", "base.json", "--html", "base.html")).code).toBe(0);
  expect(where.read("base.html")).toContain("not stored");
});

overlapping("an edit of a file reruns its case in a watch, and stops a run that is under way", async () => {
  const { save, settled } = watching({
    "a.png": SPRING,
    "b.png": SPRING,
    "c.txt": "",
    "a.eval.js": `import { appendFileSync } from "node:fs";
      const agent = ({ path, base64 }) => (atob(base64) === "edit me" ? appendFileSync(path, "!") : "");
      export default { concurrency: 1, agent, cases: ["a.png", "b.png", "c.txt"].map(($file) => ({ input: { $file } })) };`,
  });
  expect((await settled()).ran).toEqual(["a 3"]);
  expect((await save({ "b.png": SUMMER })).ran).toEqual(["a 1"]);
  expect((await save({ "c.txt": "edit me" })).text).toContain("c.txt was changed or removed during the run");
});
