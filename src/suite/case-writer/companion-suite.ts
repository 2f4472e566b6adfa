/** A suite whose own cases cannot be added to has a companion beside it, which runs the same agent and checks on others. */
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseDocument } from "yaml";
import { isYaml } from "../files/source.js";

/** The suffix of a companion suite's name. */
export const COMPANION = "-kept";

export function companionFile(suiteFile: string): string {
  return suiteFile.replace(/(\.eval)?\.\w+$/, `${COMPANION}$&`);
}

/** A companion suite with no case yet. YAML cannot import, so there it is a copy. */
export function companionText(suiteFile: string, name: string): string {
  const original = basename(suiteFile);
  if (!isYaml(suiteFile)) {
    return `import suite from ${JSON.stringify(`./${original.replace(/ts$/, "js")}`)};

export default {
  ...suite,
  name: ${JSON.stringify(name)},
  columns: undefined,
  cases: [],
};
`;
  }
  const document = parseDocument(readFileSync(suiteFile, "utf8"));
  document.set("name", name);
  document.delete("columns");
  document.set("cases", document.createNode([]));
  return `# A copy of ${original} for its kept cases. Change the agent, checks and settings in both.\n${document.toString({ lineWidth: 0 })}`;
}
