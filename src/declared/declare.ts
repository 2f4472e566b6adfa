/** From a declared agent to the plain JSON that the runner and the policy read. */
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Declaration, Declarations, DeclaredTool } from "../suite/declaration.js";
import { sdkModelId } from "../suite/serialize.js";
import { DECLARED, type MarkedAgent, toolEntries, treeOf } from "./marker.js";
import type { DeclaredAgent } from "./types.js";

/** Leaves `skills` empty, since no file is read here. */
export function declarationsOf(root: DeclaredAgent<unknown>): Declarations {
  const ids = new Map<object, number>();
  const idOf = (tool: object): number => ids.get(tool) ?? ids.set(tool, ids.size).size - 1;

  return treeOf(root).map((agent): Declaration => {
    const { name, model, skills = [], delegates = [], data, clearance, readOnly, allowWrites } = agent.definition;
    const tools = toolEntries(agent.definition).map(([toolName, tool]): DeclaredTool => {
      const reads = tool.readOnly === true || readOnly?.includes(toolName);
      const access = reads ? "readOnly" : allowWrites?.includes(toolName) ? "allowWrites" : undefined;
      return { name: toolName, id: idOf(tool), access, hosted: tool.execute ? undefined : true };
    });
    return {
      name,
      ...(typeof model === "string" ? { model } : { model: sdkModelId(model), ownModel: true }),
      tools,
      skillFolders: [skills].flat().map(pathOf),
      skills: {},
      delegates: [...new Set(delegates.map(({ definition }) => definition.name))],
      data,
      clearance,
      package: (agent as MarkedAgent)[DECLARED].package,
    };
  }) as Declarations;
}

export function pathOf(path: string | URL): string {
  return resolve(String(path).startsWith("file:") ? fileURLToPath(path) : String(path));
}
