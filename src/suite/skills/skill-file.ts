/** One SKILL.md. What other clients forgive is a warning here, and only a skill that cannot be offered is a fault. */
import { basename, dirname } from "node:path";
import { projectError } from "../../base/errors.js";
import { hashOf } from "../../base/hash.js";
import { isObject } from "../../base/json.js";
import { messageOf } from "../../base/text.js";
import { parseYaml, readText } from "../files/source.js";
import { type Faults, type FieldLocation, inside, rootOf } from "../resolve/faults.js";
import { hashFolder } from "../resolve/fingerprints.js";
import { asFlag, closest, KEBAB_CASE } from "../spelling.js";

export interface Skill {
  name: string;
  /** On one line. */
  description: string;
  /** The Markdown after the front matter. */
  body: string;
  file: string;
  /** Covers the SKILL.md and the files beside it, and not where they are. */
  hash: string;
  /** The length of its entry in an index of skills, which every model call of the agent carries. */
  indexChars: number;
}

const MAX_MEGABYTES = 1;
const MAX_LENGTH = { name: 64, description: 1024 };
const FRONT_MATTER = /^(\s*)---[ \t]*(\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const UNQUOTED_FIELD =
  /^(description:[ \t]*\n[ \t]+|[\w-]+:[ \t]+)((?:[^\s"'>|#]|"[^"\\\n]*" +[^\s#]).*(?:\n[ \t]+\S.*)*)/gm;

export function indexEntry({ name, description }: Pick<Skill, "name" | "description">): string {
  return `- ${name}: ${description}\n`;
}

/** Missing for a skill with faults, and for one that asks not to be offered to models. */
export async function readSkillFile(file: string, faults: Faults): Promise<Skill | undefined> {
  const text = await readText(file, MAX_MEGABYTES, "Move the details into files beside it.");
  const [whole, blank = "", matter = ""] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined) {
    const message = /^\s*---/.test(text) ? "The front matter never ends." : "The file starts with no front matter.";
    const hint = "Put `name` and `description` first, between two lines of ---.";
    throw projectError({ code: "skill.front-matter", file, line: 1, message, hint });
  }
  const source = await parseYaml(file, blank + quoteFields(matter), true);
  const root = rootOf(source, "skill");
  const fields = isObject(source.value) ? source.value : {};
  const name = nameIn(fields, inside(root, "name"), faults);
  const description = descriptionIn(fields, inside(root, "description"), faults);
  if (!name || !description || asFlag(fields["disable-model-invocation"])) return undefined;
  const body = text.slice(whole.length).trim();
  const hash = hashOf([name, description, body, hashBeside(file)]);
  return { name, description, body, file, hash, indexChars: indexEntry({ name, description }).length };
}

/** People write `description: Use when: ...` and `issue #12` unquoted. YAML would refuse the one and cut the other. */
function quoteFields(matter: string): string {
  return matter.replace(UNQUOTED_FIELD, (_field, key: string, value: string) => {
    const lines = value.split("\n").map((line) => line.replace(/(^|\s)#(\s.*)?$/, "").trim());
    return key + JSON.stringify(lines.join(" ").trim()) + "\n".repeat(lines.length - 1);
  });
}

function nameIn({ name: written }: Record<string, unknown>, place: FieldLocation, faults: Faults): string | undefined {
  const folder = basename(dirname(place.file)).normalize();
  if (written === undefined || written === null) {
    faults.warn(place, "name", `is missing, so the skill goes by its folder's name, "${folder}".`);
    return folder;
  }
  if (typeof written !== "string" || !/^.+$/.test(written.trim())) {
    faults.add(place, "invalid", "must be one line of text.");
    return undefined;
  }
  const name = written.trim().normalize();
  if (!KEBAB_CASE.test(name) || name.length > MAX_LENGTH.name) {
    const form = `at most ${MAX_LENGTH.name} lower-case letters and digits, with single hyphens between words`;
    faults.warn(place, "name", `should be ${form}.`, "Other clients may refuse it.");
  } else if (name !== folder) {
    faults.warn(place, "name", `is "${name}", but its folder is "${folder}".`, "Other clients may go by the folder.");
  }
  return name;
}

function descriptionIn(fields: Record<string, unknown>, place: FieldLocation, faults: Faults): string | undefined {
  const written = fields.description ?? "";
  const description = typeof written === "string" ? written.replace(/\s+/g, " ").trim() : undefined;
  if (description === undefined) {
    faults.add(place, "invalid", "must be text.", "Put quotes around it.");
  } else if (description === "") {
    const typed = "description" in fields ? undefined : closest("description", Object.keys(fields));
    const hint = typed ? `Did you mean it by "${typed}"?` : "Say what the skill does and when to use it.";
    faults.add(place, "invalid", "is missing.", hint);
  } else if (description.length > MAX_LENGTH.description) {
    faults.warn(place, "description", `is over ${MAX_LENGTH.description} characters.`, "Other clients may refuse it.");
  }
  return description;
}

function hashBeside(file: string): string {
  try {
    return hashFolder(dirname(file), basename(file));
  } catch (thrown) {
    const message = `A file beside it cannot be read: ${messageOf(thrown)}.`;
    throw projectError({ code: "skill.unreadable", file, message });
  }
}
