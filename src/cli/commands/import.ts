import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { EXIT, type Fault, StillpassError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import { groupBy } from "../../base/group-by.js";
import { listSome, plural } from "../../base/text.js";
import { convertConfig } from "../../importers/index.js";
import { shellWord } from "../../report/terminal/styles.js";
import { findConfig, findRoot, foldersUpToRepository } from "../../suite/files/project.js";
import { type CommandOutcome, manualPage, type Output, shortPath } from "../output.js";

const MAX_LISTED = 6;

export async function importConfig(given: string, output: Output): Promise<CommandOutcome> {
  const file = resolve(given);
  const folder = dirname(file);
  const stem = basename(file)
    .replace(/\.\w+$/, "")
    .replace("promptfooconfig", "promptfoo");
  const path = join(folder, `${stem}.eval.mjs`);
  const { suite, config, notCarried, ...found } = await convertConfig(file);
  if (existsSync(path)) {
    const [message, hint] = ["It exists already, so nothing was written.", "Delete it first, to import anew."];
    throw new StillpassError(EXIT.conflict, { code: "import.exists", file: path, message, hint });
  }
  const ownConfig = findConfig(folder);
  const additions = config.providers || config.profiles ? stringify(config) : undefined;
  const created = [path];
  writeWhole(path, [suite]);
  if (additions && !ownConfig) {
    // A root above the repository is another project's, and may have a config of its own.
    const root = findRoot(folder);
    created.push(join(foldersUpToRepository(folder).includes(root) ? root : folder, "stillpass.config.yaml"));
    writeWhole(created[1] as string, [additions]);
  }

  const { cases, prompts, providers, defaultModels } = found;
  const counts = `${plural(cases, "case")}, ${plural(prompts.length, "prompt")} and ${plural(providers.length, "provider")}`;
  output.print([`Imported ${counts}.${notCarried.length > 0 ? "" : " Nothing was left out."}`]);
  for (const warning of folded(notCarried)) output.warn(warning);
  const profiles = Object.keys(config.profiles ?? {});
  const lacking = cases === 0 ? "cases" : prompts.length * providers.length === 0 ? "agent" : undefined;
  const next = [
    "",
    ...(additions && ownConfig ? [`Add this to ${shortPath(ownConfig)}:`, "", ...additions.split("\n")] : []),
    ...(lacking ? [`The suite has no ${lacking} yet, and cannot run until you add that.`] : []),
    ...(defaultModels.length > 0
      ? [`The config names no grader, so the suite asks ${defaultModels.join(" and ")}.`]
      : []),
    `Run it: npx stillpass run ${shellWord(shortPath(path))}`,
    ...(profiles.length > 0
      ? [`That runs ${profiles[0]}. For another, add --profile with: ${listSome(profiles.slice(1), MAX_LISTED)}`]
      : []),
    `How it differs from promptfoo: ${manualPage("guides/promptfoo.md")}`,
  ];
  return { result: { ...found, config, notCarried }, created, next };
}

/** A cause that stands on several lines of a file is told once. The suite's first comment has each line. */
function folded(notes: Fault[]): Fault[] {
  return Array.from(groupBy(notes, ({ file, message }) => `${file}\n${message}`).values(), ([first, ...others]) => {
    const note = first as Fault;
    const lines = listSome(others, MAX_LISTED, ({ line }) => String(line));
    return others.length > 0 ? { ...note, message: `${note.message} Also on line ${lines}.` } : note;
  });
}
