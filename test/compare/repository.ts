import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ASK, model, project } from "../support/project.js";

/** It repeats what it is told, so an answer shows which tree's agent asked. */
export const echo = () => model(({ lastUser }) => lastUser);

export const agentSaying = (word: string) => `${ASK}export default (input) => ask("${word} " + input);\n`;

export const cases = (count: number, expected = "good") =>
  Array.from({ length: count }, (_, index) => ({
    name: `c${index}`,
    input: `q${index}`,
    expect: { contains: expected },
  }));

export const yamlSuite = (agent: unknown, more = {}) =>
  JSON.stringify({ agent, cases: cases(3), concurrency: 1, ...more });

/** A temporary project whose files are committed on the branch main. */
export function repository(files: Record<string, string>, variables: Record<string, string | undefined> = {}) {
  const made = project({ ".gitignore": "node_modules\n.env\n.venv\n", ...files }, variables);
  const exec = (program: string, args: string[], folder = ".") =>
    execFileSync(program, args, {
      cwd: join(made.dir, folder),
      env: { PATH: process.env.PATH, HOME: made.home },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const gitIn = (folder: string, ...args: string[]) =>
    exec(
      "git",
      ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always", ...args],
      folder,
    );
  const git = (...args: string[]) => gitIn(".", ...args);
  const commit = (more: Record<string, string> = {}, folder = ".") => {
    made.write(more);
    gitIn(folder, "add", "-A");
    gitIn(folder, "commit", "-qm", "change");
    return gitIn(folder, "rev-parse", "HEAD");
  };
  git("init", "-qb", "main");
  commit();

  const compare = (...args: string[]) => made.json(["compare", "start", "--budget", "1", ...args]);
  const artifactOf = (id: string) => JSON.parse(made.read(`.stillpass/runs/${id}/run.json`));

  /** One attempt an arm and case, with each arm's first answer. */
  const once = async (...args: string[]) => {
    const envelope = await compare("--repeats", "1", ...args);
    if (!envelope.result) throw new Error(envelope.stderr);
    const [base, variant] = ["base", "variant"].map((arm) => artifactOf(envelope.result.arms[arm].runId));
    if (base.summary.attempts + variant.summary.attempts < 2) throw new Error(envelope.stderr);
    const answers = [base, variant].map(({ cases: [{ attempts }] }) => attempts[0].output ?? attempts[0].reason);
    return { ...envelope, base, variant, answers, passed: [base.summary.passed, variant.summary.passed] };
  };

  /** Every file's contents and time, those in .git too. */
  const snapshot = () =>
    readdirSync(made.dir, { recursive: true, encoding: "utf8" })
      .filter((name) => !name.startsWith(".stillpass"))
      .map((name) => {
        const found = lstatSync(join(made.dir, name));
        const contents = found.isFile() ? readFileSync(join(made.dir, name)) : "";
        return `${name} ${found.mtimeMs} ${createHash("sha1").update(contents).digest("hex")}`;
      });

  return { ...made, exec, git, gitIn, commit, compare, once, artifactOf, snapshot };
}
