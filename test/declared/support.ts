import { defineAgent, useConfig } from "../../src/declared/define.js";
import type { AgentDefinition } from "../../src/declared/types.js";
import type { Policy } from "../../src/suite/options/policy.js";
import type { Script, ScriptRequest } from "../../src/testing/index.js";
import { model, project } from "../support/project.js";

export const skill = (name: string, body = `The body of ${name}.`) =>
  `---\nname: ${name}\ndescription: Use for ${name}.\n---\n${body}\n`;

export const system = ({ messages }: ScriptRequest) => (messages[0]?.role === "system" ? messages[0].text : "");
export const offered = ({ tools }: ScriptRequest) => tools.map(({ name }) => name);

type Step = [tool: string, args?: object];

/** The input for `obedient`: one reply's calls for each entry. */
export const plan = (...replies: (Step | Step[])[]) =>
  JSON.stringify(replies.map((reply) => (typeof reply[0] === "string" ? [reply] : reply)));

export const delegate = (name: string, ...replies: (Step | Step[])[]): Step => [
  `delegate_to_${name}`,
  { task: plan(...replies) },
];

/** Makes the calls that the user's message plans, and then answers with their results, one a line. */
export const obedient: Script = ({ lastUser, toolResults }) => {
  let answered = toolResults.length;
  for (const reply of JSON.parse(lastUser) as Step[][]) {
    if (answered === 0) return { toolCalls: reply.map(([name, args]) => ({ name, args: args as never })) };
    answered -= reply.length;
  }
  return toolResults.map(({ text }) => text).join("\n") || "Nothing to do.";
};

/** A lead that delegates to a researcher. Each tool that runs leaves its name in `marks.txt`. */
export const team = ({ lead = "", researcher = "" } = {}) => ({
  "agents.ts": `
    import { appendFileSync } from "node:fs";
    import { defineAgent } from "stillpass";
    export const marking = (name, more = {}) => ({
      description: name,
      execute() {
        appendFileSync(process.env.MARKS ?? "marks.txt", name + "\\n");
        return name + " ran";
      },
      ...more,
    });
    export const researcher = defineAgent({
      name: "researcher",
      description: "Finds facts.",
      model: "openai/gpt-4o-mini",
      instructions: ({ context }) => "You research for " + (context.tenant ?? "anyone") + ".",
      tools: { search: marking("search", { readOnly: true }), file_note: marking("file_note") },
      skills: new URL("./skills/citing", import.meta.url),
      ${researcher}
    });
    export const lead = defineAgent({
      name: "lead",
      model: "openai/gpt-4o-mini",
      instructions: "You lead.",
      tools: { publish: marking("publish") },
      skills: "skills/style",
      delegates: [researcher],
      ${lead}
    });`,
  "skills/style/SKILL.md": skill("style"),
  "skills/citing/SKILL.md": skill("citing"),
  "marks.txt": "",
});

export const suiteOf = (cases: object[], more = {}) =>
  JSON.stringify({ agent: { module: "agents.ts", export: "lead" }, repeats: 1, concurrency: 1, cases, ...more });

export async function served(files: Record<string, string>, script: Script = obedient) {
  const server = await model(script);
  const made = project(files, { OPENAI_BASE_URL: `${server.url}/v1`, OPENAI_API_KEY: "sk-test-0123456789" });
  return { ...made, server, marks: () => made.read("marks.txt").split("\n").filter(Boolean) };
}

/** For agents that are called as production calls them. Their model is `test/m`. */
export async function inProduction(policy?: Policy, script: Script = obedient, provider = {}) {
  const server = await model(script);
  useConfig({ policy, providers: { test: { baseUrl: `${server.url}/v1`, ...provider } } });
  return server;
}

export const agent = (name: string, more: Partial<AgentDefinition> = {}) =>
  defineAgent({ name, model: "test/m", instructions: `You are ${name}.`, ...more });

/** Tools that answer "<name> ran", and add their name to `ran`. */
export function tools(ran: string[], ...names: string[]) {
  const execute = (name: string) => () => {
    ran.push(name);
    return `${name} ran`;
  };
  return Object.fromEntries(names.map((name) => [name, { inputSchema: { type: "object" }, execute: execute(name) }]));
}
