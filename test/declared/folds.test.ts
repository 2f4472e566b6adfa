import { join } from "node:path";
import { expect, test } from "vitest";
import type { Script } from "../../src/testing/index.js";
import { repository } from "../compare/repository.js";
import { model } from "../support/project.js";
import { delegate, obedient, offered, plan, skill, suiteOf, system, team } from "./support.js";

const FOLD = ["--variant", "inline-delegate=researcher"];
const policyFile = (policy: object) => ({ "stillpass.config.yaml": JSON.stringify({ policy }) });

async function committed(files: Record<string, string>, script: Script = obedient) {
  const server = await model(script);
  const variables: Record<string, string> = { ...server.env };
  const repo = repository({ ...team(), "a.eval.yaml": suiteOf([{ input: plan() }]), ...files }, variables);
  variables.MARKS = join(repo.dir, "marks.txt");
  return { ...repo, server };
}

const toolSteps = ({ cases }) => cases[0].attempts[0].trace.steps.filter(({ kind }) => kind === "tool");

test("inline-delegate makes one agent of two, in that arm alone, and the same case holds of both", async () => {
  const checker = 'defineAgent({ name: "checker", model: "openai/gpt-4o-mini", instructions: "You check." })';
  const work = [["read_skill", { name: "citing" }], ["search"], ["file_note"], delegate("checker")] as const;
  const script: Script = (request) => {
    if (request.lastUser !== "Go") return obedient(request);
    const own = offered(request).includes("search");
    const lastUser = own
      ? plan(["read_skill", { name: "researcher" }], ...work)
      : plan(delegate("researcher", ...work));
    return obedient({ ...request, lastUser });
  };
  const expected = { skills: ["citing"], tools: { ordered: ["search", "file_note", "delegate_to_checker"] } };
  const { once, server, read } = await committed(
    {
      ...team({ researcher: `delegates: [${checker}],` }),
      "a.eval.yaml": suiteOf([{ input: "Go", context: { tenant: "acme" }, expect: expected }]),
    },
    script,
  );
  const { passed, answers, result } = await once(...FOLD);

  expect(passed).toEqual([1, 1]);
  expect(answers[1]).toBe(`You research for acme.\n${answers[0]}`);
  expect([read("marks.txt"), result.stubbed]).toEqual([
    "search\nsearch\n",
    { base: ["file_note"], variant: ["file_note"] },
  ]);
  const leads = server.requests.filter((request) => request.lastUser === "Go" && request.toolResults.length === 0);
  expect(leads.map((request) => [offered(request).join(), system(request).match(/^- .*/gm)]).sort()).toEqual([
    ["publish,delegate_to_researcher,read_skill", ["- style: Use for style."]],
    [
      "publish,search,file_note,delegate_to_checker,read_skill",
      ["- style: Use for style.", "- citing: Use for citing.", "- researcher: Finds facts."],
    ],
  ]);
});

test("a folded agent cannot delegate to the delegate, whose tools are judged as the delegate's too", async () => {
  const { once, read } = await committed({
    ...policyFile({ hooks: { quiet: { module: "quiet.js" } } }),
    "quiet.js": 'export default ({ agent }) => agent !== "researcher";',
    "a.eval.yaml": suiteOf([{ input: plan(["search"], ["publish"], delegate("researcher")) }]),
  });
  const { variant } = await once(...FOLD);
  expect(toolSteps(variant).map(({ status, error }) => error ?? status)).toEqual([
    'Refused by the policy: the hook "quiet" denies it.',
    "succeeded",
    expect.stringContaining("unavailable tool 'delegate_to_researcher'"),
  ]);
  expect(read("marks.txt")).toBe("");
});

test("withhold-skill takes a skill from the index and reads of an agent and its delegates, in that arm alone", async () => {
  const read = ["read_skill", { name: "style" }] as const;
  const { once, compare, server, write } = await committed({
    ...team({ researcher: 'skills: "skills",' }),
    "a.eval.yaml": suiteOf([{ input: plan(read, delegate("researcher", read)), expect: { skills: ["style"] } }]),
  });
  write({ "skills/style/SKILL.md": skill("style", "Not committed.") });
  const { passed, answers } = await once("--variant", "withhold-skill=style");

  expect(passed).toEqual([1, 0]);
  expect(answers[0]).toBe("The body of style.\nThe body of style.");
  expect(answers[1]).not.toContain("The body");
  expect(server.requests.filter((request) => system(request).includes("style")).length * 2).toBe(
    server.requests.length,
  );

  const { code, error, stderr } = await compare("--variant", "withhold-skill=stile");
  expect([code, error.code, stderr]).toEqual([2, "compare.unknown-skill", expect.stringContaining('mean "style"?')]);
});

test.each([
  ["withhold-tool=search", "lead"],
  ["withhold-skill=citing", "wrapped"],
])("%s takes effect on %s, though only a delegate has it", async (variant, name) => {
  const input = plan(delegate("researcher", ["search"], ["read_skill", { name: "citing" }]));
  const { once } = await committed({
    "agents.ts": `${team()["agents.ts"]}\nexport const wrapped = (input) => lead(input);`,
    "a.eval.yaml": suiteOf([{ input, expect: { equals: "search ran\nThe body of citing." } }], {
      agent: { module: "agents.ts", export: name },
    }),
  });
  expect(await once("--variant", variant)).toMatchObject({ code: 0, passed: [1, 0] });
});

test("in a draft each arm reads its own skills, and a tool that only one marks as read-only never runs on the base", async () => {
  const { once, write, read } = await committed({
    "a.eval.yaml": suiteOf([
      { input: plan(["read_skill", { name: "style" }], ["publish"], delegate("researcher", ["search"])) },
    ]),
  });
  write({ "skills/style/SKILL.md": skill("style", "Be brief.") });
  const swapped = team()["agents.ts"].replace(", { readOnly: true }", "");
  write({ "agents.ts": swapped.replace('marking("publish"', "$&, { readOnly: true }") });
  const { result, answers } = await once("--variant", "draft");
  expect(answers.map((answer) => answer.split("\n")[0])).toEqual(["The body of style.", "Be brief."]);
  expect([read("marks.txt"), result.stubbed]).toEqual([
    "publish\n",
    { base: ["publish", "search"], variant: ["search"] },
  ]);
});

const hook = { "hook.js": "export default () => {};" };
const installed = {
  ".gitignore": "",
  "node_modules/helpers/package.json": '{ "name": "helpers", "type": "module", "main": "index.js" }',
  "node_modules/helpers/index.js":
    'export const make = (define) => define({ name: "researcher", model: "openai/gpt-4o-mini", instructions: "Hi." });',
  "agents.ts": `import { defineAgent } from "stillpass"; import { make } from "helpers";
    export const lead = defineAgent({ name: "lead", model: "openai/gpt-4o-mini", instructions: "Hi.", delegates: [make(defineAgent)] });`,
};

test.each([
  ["not-declared", { "agents.ts": "export const lead = () => 'Hi';" }, "not made with defineAgent"],
  [
    "unknown-delegate",
    team({ lead: 'delegates: [defineAgent({ ...researcher.definition, name: "researchers" })],' }),
    'mean "researchers"?',
  ],
  ["other-package", installed, "the package helpers"],
])("a fold is refused as fold.%s, before any model call", async (reason, files, cause) => {
  const { compare, server } = await committed(files);
  const { code, error, stderr } = await compare(...FOLD);
  expect([code, error.code, server.requests]).toEqual([2, `fold.${reason}`, []]);
  expect(stderr).toContain(cause);
});

test("a fold that would weaken the policy is refused with every reason, before any model call", async () => {
  const { compare, server } = await committed({
    ...team({ researcher: 'data: "local", model: "ollama/llama3.2",' }),
    ...hook,
    "skills/style/SKILL.md": skill("researcher"),
    ...policyFile({
      agents: { researcher: { clearance: { level: "internal" }, hiddenSkills: "citing" } },
      duties: { press: ["file_note", "publish"] },
      hooks: { audit: { module: "hook.js", agents: "researcher" } },
      rules: { notes: { tools: "file_*", agents: ["lead", "researcher"], decision: "ask" } },
    }),
  });
  const { code, error } = await compare(...FOLD);
  const causes = {
    "name-clash": "a skill of its name",
    "local-data": "must stay local",
    clearance: "the parent for anything",
    "duty-pair": '"press", file_note and publish',
    hook: '"audit"',
    "hidden-skill": '"citing" is hidden',
    "rule-by-agent": '"notes" decides file_note',
  };
  expect([code, server.requests]).toEqual([2, []]);
  expect(error.faults).toMatchObject(
    Object.entries(causes).map(([code, cause]) => ({ code: `fold.${code}`, message: expect.stringContaining(cause) })),
  );
});

test("a duty pair that is added while a fold runs stops it", async () => {
  const repo = await committed(
    {
      "stillpass.config.ts": 'import { duties } from "./duties.js"; export default { policy: { duties } };',
      "duties.ts": "export const duties = {};",
      "a.eval.yaml": suiteOf(Array.from({ length: 8 }, (_, index) => ({ name: `c${index}`, input: plan() }))),
    },
    (request) => {
      if (offered(request).includes("search"))
        repo.write({ "duties.ts": 'export const duties = { press: ["file_note", "publish"] };' });
      return "Done.";
    },
  );
  const { code, error } = await repo.compare(...FOLD, "--repeats", "1");
  expect([code, error.code]).toEqual([2, "fold.duty-pair"]);
  expect(repo.server.requests.filter((request) => offered(request).includes("search"))).toHaveLength(1);
});
