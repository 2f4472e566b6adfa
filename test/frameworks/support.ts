import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { model, project } from "../support/project.js";
import script from "./script.js";

export const agentPath = (file: string) => join(import.meta.dirname, "agents", file);
const python = join(import.meta.dirname, ".venv/bin/python");

/** After `npm ci --ignore-scripts` in this folder. */
export const hasFrameworks = existsSync(join(import.meta.dirname, "node_modules"));
/** After the line at the top of requirements.txt. */
export const hasPython = existsSync(python);

export const moduleAgent = (file: string, name: string) => ({ module: agentPath(file), export: name });
export const pythonAgent = (file: string, modelName: string) => ({ command: [python, agentPath(file), modelName] });

/** What activating the environment sets. */
export const inPython = { VIRTUAL_ENV: dirname(dirname(python)), PATH: `${dirname(python)}:${process.env.PATH}` };

export const refundCase = (order: number) => ({
  name: `order ${order}`,
  input: `Refund order ${order}`,
  expect: { equals: `Refunded order ${order}.` },
});

/** A project with one suite for this agent, and the scripted provider that it talks to. */
export async function refundProject(agent: object, settings: object = {}, play = script) {
  const provider = await model(play);
  const suite = { name: "refunds", agent, repeats: 1, cases: [refundCase(7)], ...settings };
  const variables = { ...provider.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  return { ...project({ "refunds.eval.yaml": JSON.stringify(suite) }, variables), provider };
}
