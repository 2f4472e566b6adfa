/** Reads a folder of skills in the Agent Skills format. */
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { projectError } from "../../base/errors.js";
import { messageOf } from "../../base/text.js";
import { isFolder } from "../files/paths.js";
import { Faults } from "../resolve/faults.js";
import { isGenerated } from "../resolve/fingerprints.js";
import { readSkillFile, type Skill } from "./skill-file.js";

export type { Skill };

const MAX_SKILLS = 1000;

/** Sorted by name. Throws every fault at once. `folder` holds a folder for each skill, or is one skill's own. */
export async function readSkills(folder: string): Promise<Skill[]> {
  const faults = new Faults();
  const skills = await gatherSkills([folder], faults);
  if (faults.count > 0) throw faults.toError();
  return skills;
}

/** The skills that can be read. What is wrong with the others goes to `faults`. */
export async function gatherSkills(folders: readonly string[], faults: Faults): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  const files = await Promise.all(folders.map((folder) => skillFilesIn(folder, faults).catch(faults.keepThrown)));
  for (const file of new Set(files.flatMap((found) => found ?? []))) {
    const skill = await readSkillFile(file, faults).catch(faults.keepThrown);
    if (!skill) continue;
    const duplicate = skills.get(skill.name);
    if (duplicate) {
      const message = `The skill "${skill.name}" has the name of ${duplicate.file}.`;
      faults.keep({ code: "skill.duplicate-name", file, message, hint: "Give it a name of its own." });
    }
    skills.set(skill.name, skill);
  }
  return [...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function skillFilesIn(folder: string, faults: Faults): Promise<string[]> {
  const own = await skillFileOf(folder);
  if (own) return [own];
  const inner = (await namesIn(folder))
    .filter((name) => !name.startsWith(".") && !isGenerated(name))
    .map((name) => join(folder, name))
    .filter(isFolder);
  if (inner.length > MAX_SKILLS) {
    const message = `It holds over ${MAX_SKILLS} folders, the limit for skills.`;
    throw projectError({ code: "skill.too-many", file: folder, message });
  }
  const files: string[] = [];
  for (const holder of inner.length > 0 ? inner : [folder]) {
    const file = await skillFileOf(holder);
    const [message, hint] = ["The folder holds no SKILL.md.", "A skill is read from <skills>/<name>/SKILL.md."];
    if (file) files.push(file);
    else faults.keepWarning({ code: "skill.missing-file", file: holder, message, hint });
  }
  return files;
}

/** In any letter case, since `skill.md` works on the systems where most skills are written. */
async function skillFileOf(folder: string): Promise<string | undefined> {
  const name = (await namesIn(folder)).find((entry) => entry.toLowerCase() === "skill.md");
  return name && join(folder, name);
}

async function namesIn(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).sort();
  } catch (thrown) {
    const message = `The folder of skills cannot be read: ${messageOf(thrown)}.`;
    throw projectError({ code: "skill.unreadable", file: folder, message });
  }
}
