import { existsSync } from "node:fs";
import { join } from "node:path";

export const agentPath = (file: string) => join(import.meta.dirname, "agents", file);
export const python = join(import.meta.dirname, ".venv/bin/python");

/** After `npm ci --ignore-scripts` in this folder. */
export const hasFrameworks = existsSync(join(import.meta.dirname, "node_modules"));
/** After the line at the top of requirements.txt. */
export const hasPython = existsSync(python);

/** All the environment that an agent gets, besides base URLs and dummy keys. */
export const quietEnv = (home: string) => ({
  PATH: "/usr/bin:/bin",
  HOME: home,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
});
