import { appendFileSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { EXIT, StillpassError, usageError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import { findRoot } from "../../suite/project.js";
import { git, wouldCommit } from "../init/repository.js";
import { type Language, sampleFiles } from "../init/samples.js";
import { tarballFault, workflowFor } from "../init/workflow.js";
import { type CommandOutcome, manualPage, type Output, shortPath } from "../output.js";

export function init(flags: { language?: Language; ci?: true }, output: Output): CommandOutcome {
  return flags.ci ? writeWorkflow(findRoot(process.cwd()), output) : writeSuite(flags.language);
}

function writeSuite(chosen: Language | undefined): CommandOutcome {
  const root = existsSync("requirements.txt") ? process.cwd() : findRoot(process.cwd());
  const has = (name: string): boolean => existsSync(join(root, name));
  const inPython = !has("tsconfig.json") && (has("pyproject.toml") || has("requirements.txt"));
  const language = chosen ?? (inPython ? "python" : "typescript");
  const folder = join(root, "evals");
  const files = Object.entries(sampleFiles(language, folder)).map(([name, text]) => ({
    path: join(folder, name),
    text,
  }));
  const created = files.map(({ path }) => path);

  const suites = ["first.eval.ts", "first.eval.yaml"].map((name) => join(folder, name));
  refuseExisting([...suites, ...created], "Run it with: stillpass run");
  for (const { path, text } of files) writeWhole(path, [text]);
  // A Python project has had no reason to ignore it.
  if (has("node_modules") && wouldCommit(root, "node_modules")) {
    appendFileSync(join(root, ".gitignore"), `${has(".gitignore") ? "\n" : ""}node_modules/\n`);
    created.push(join(root, ".gitignore"));
  }
  const next = [
    "",
    "1. Run it, with no key: npx stillpass run",
    `2. Name your own agent and cases in ${shortPath(created[0] as string)}. Keys come from the shell or .env.`,
    "3. Gate pull requests on GitHub: npx stillpass init --ci",
    `Step by step: ${manualPage(language === "python" ? "guides/python.md" : "getting-started.md")}`,
  ];
  return { result: { language }, created, next };
}

function writeWorkflow(root: string, output: Output): CommandOutcome {
  const up = git(root, "rev-parse", "--show-cdup");
  if (up === undefined) {
    throw usageError("init.no-repository", "A workflow belongs in a git repository, and this folder is in none.", {
      hint: "Make one with: git init",
    });
  }
  const top = resolve(root, up);
  const path = join(top, ".github", "workflows", "stillpass.yml");
  refuseExisting([path], "Delete it first, to have it written anew.");
  const { text, secrets } = workflowFor(root, top);
  writeWhole(path, [text]);
  const outside = tarballFault(root);
  if (outside) output.warn(outside);
  const next = [
    "",
    `1. Add to the repository's secrets: ${secrets.join(", ")}`,
    "2. Commit the workflow. Each push to the main branch then makes a baseline, and each pull request is gated against it.",
    "A run may spend $10: change --budget in the workflow to suit.",
  ];
  return { result: { secrets }, created: [path], next };
}

function refuseExisting(paths: string[], hint: string): void {
  const file = paths.find((path) => existsSync(path));
  if (file === undefined) return;
  const message = "It exists already, so nothing was written.";
  throw new StillpassError(EXIT.conflict, { code: "init.exists", file, message, hint });
}
