import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../host/support.js";
import { overlapping } from "../support/overlapping.js";
import { lacksPython, project } from "../support/project.js";
import { watching } from "./support.js";

const inline = (cases: string, suffix = "!") => `import { greet } from "../src/agent.js";
  const SUFFIX = "${suffix}";
  export default { repeats: 1, agent: (input) => greet(input) + SUFFIX, checks: [{ name: "any", run: () => true }], cases: [${cases}] };`;
const AGENT = 'export const greet = (name) => "Hi " + name;';
const TWO = '{ input: "a" }, { input: "b" }';

(lacksPython ? test.skip : overlapping)(
  "a save reruns the suites that use the file, and an edit of cases only those cases (needs python3)",
  async () => {
    const { dir, write, save, settled, json } = watching({
      "src/agent.ts": AGENT,
      "evals/code.eval.ts": inline(TWO),
      "evals/table.eval.yaml": "repeats: 1\nagent: { command: [python3, ../py/agent.py] }\ncases: table.csv",
      "evals/table.csv": "input,expect.contains\na,ok\nb,ok\n",
      "py/agent.py": "import helper\nprint(helper.WORD)",
      "py/helper.py": "WORD = 'ok'",
    });
    expect((await settled()).ran).toEqual(["code 2", "table 2"]);

    write({ "src/.agent.ts.tmp": `${AGENT} // edited`, "py/helper.py": "WORD = 'ok'", "README.md": "Hello" });
    renameSync(join(dir, "src/.agent.ts.tmp"), join(dir, "src/agent.ts"));
    expect(await settled()).toMatchObject({
      ran: ["code 2"],
      text: expect.stringContaining("Changed: src/agent.ts\n"),
    });
    expect((await save({ "py/helper.py": "WORD = 'okay'" })).ran).toEqual(["table 2"]);
    expect((await save({ "evals/table.csv": "input,expect.contains\nc,ok\nb,ok\na,ok\n" })).ran).toEqual(["table 1"]);
    expect((await save({ "evals/code.eval.ts": inline(`{ input: "c" }, ${TWO}`) })).ran).toEqual(["code 1"]);
    expect((await json(["show"])).result.filter).toEqual({ cases: ["c"] });
    expect((await save({ "evals/code.eval.ts": inline('{ input: "d" }, { input: "a" }', "?") })).ran).toEqual([
      "code 2",
    ]);

    expect(await save({ "src/agent.ts": "export const = ;" })).toMatchObject({
      ran: [],
      text: expect.stringMatching(/src\/agent\.ts:1.*suite\.load-failed/),
    });
    expect((await save({ "src/agent.ts": AGENT })).ran).toEqual(["code 2"]);
    expect((await save({ "evals/more/new.eval.ts": inline(TWO).replace("../", "../../") })).ran).toEqual(["new 2"]);
    rmSync(join(dir, "evals/more"), { recursive: true });
    expect((await settled()).text).toContain("Watching 2 suites");
    for (const file of ["prompts/system.md", ".env", "stillpass.config.yaml"])
      expect((await save({ [file]: "masks: []" })).ran).toEqual(["code 2", "table 3"]);
  },
);

overlapping("what the run writes reruns nothing, and a save during a run is not lost", async () => {
  const suite = `import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
    async function agent() {
      const prompt = readFileSync("prompt.txt", "utf8");
      appendFileSync("agent.log", "x");
      appendFileSync("calls.jsonl", "1\\n");
      writeFileSync("made-" + Math.random() + ".json", "{}");
      if (prompt === "slow") writeFileSync(".waiting", "");
      while (prompt === "slow" && !existsSync(".go")) await new Promise((resolve) => setTimeout(resolve, 20));
      return prompt;
    }
    export default { repeats: 1, agent, cases: [{ input: "a", expect: { equals: "last" } }] };`;
  const { dir, read, write, save, settled } = watching(
    { "a.eval.ts": suite, "prompt.txt": "first", "agent.log": "old" },
    ["--report", "out.json", "--junit", "out.xml"],
  );
  expect(await settled()).toMatchObject({ ran: ["a 1"], text: expect.stringMatching(/own output.*calls\.jsonl/) });

  write({ "prompt.txt": "slow" });
  await until(() => existsSync(join(dir, ".waiting")));
  expect((await save({ "prompt.txt": "last", ".go": "" })).ran).toEqual(["a 1", "a 1"]);
  expect([JSON.parse(read("out.json")).summary.passRate, read("calls.jsonl")]).toEqual([1, "1\n1\n1\n"]);
  expect(read("out.xml")).toContain('failures="0"');
});

overlapping("an agent that rewrites a file which was there before does not loop", async () => {
  const suite = `import { writeFileSync } from "node:fs";
    export default { repeats: 1, agent: () => writeFileSync("state.json", String(Math.random())), cases: [{ input: "a" }] };`;
  expect((await watching({ "a.eval.ts": suite, "state.json": "{}" }).settled()).ran).toEqual(["a 1", "a 1"]);
});

overlapping("Ctrl-C during a run leaves no process and no scratch folder", async () => {
  const { dir, temp, read, child, ended } = watching({
    "a.eval.yaml": "repeats: 1\nagent: { command: [sh, agent.sh] }\ncases: [{ input: a }]",
    "agent.sh": "echo $$ > .new; mv .new .pid; exec sleep 600",
  });
  await until(() => existsSync(join(dir, ".pid")));
  child.kill("SIGINT");
  expect([(await ended).code, readdirSync(temp)]).toEqual([130, []]);
  await until(() => !existsSync(`/proc/${read(".pid").trim()}/cwd`));
});

test.each([
  [["--json"], "usage.conflicting-options"],
  [["--resume"], "usage.conflicting-options"],
  [["--case", "nope"], "usage.no-match"],
  [["nope"], "suite.not-found"],
  [["--report", "base", "--baseline", "base"], "usage.option-value"],
])("run --watch %j is refused", async (args, code) => {
  const { cli } = project({ "a.eval.yaml": "agent: { command: [cat] }\ncases: [{ input: a }]" });
  expect(await cli("run", "--watch", ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(code) });
});
