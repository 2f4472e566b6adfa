/** The example workflow, fitted to a project's folder, package manager, keys and branch. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Fault } from "../../base/errors.js";
import { builtFile } from "../../base/package.js";
import { ownVariables } from "../../run/environment.js";
import { providerVariables } from "../../suite/providers.js";
import { mainBranch, wouldCommit } from "./repository.js";

/** By the file that calls for it. The first that exists is taken. */
type Installs = Record<string, string>;

const NODE_INSTALLS: Installs = {
  "pnpm-lock.yaml": "corepack enable && pnpm install --frozen-lockfile",
  "yarn.lock": "corepack enable && yarn install --frozen-lockfile",
  "bun.lock": "npm install --global bun && bun install --frozen-lockfile",
  "package-lock.json": "npm ci",
};
const PYTHON_INSTALLS: Installs = {
  "uv.lock": "pipx install uv && uv sync --frozen",
  "poetry.lock": "pipx install poetry && POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
  "requirements.txt": "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
  "pyproject.toml": "python3 -m venv .venv && .venv/bin/pip install -e .",
};

/** `root` is the project's folder, and `top` the repository's. */
export function workflowFor(root: string, top: string): { text: string; secrets: string[] } {
  const place = (folder: string): string => relative(top, folder).replaceAll(sep, "/");
  const step = (run: string, folder: string): string =>
    `      - run: ${run}\n${folder === root ? "" : `        working-directory: ${place(folder) || "."}\n`}`;
  const node = nearest(NODE_INSTALLS, root, top) ?? { run: "npm install", folder: root };
  const python = nearest(PYTHON_INSTALLS, root, root);
  const installs =
    step(node.run, node.folder) +
    (python ? step(`${python.run} && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"`, root) : "");

  const variables = ownVariables(root);
  const found = providerVariables({}).filter((name) => variables[name]);
  const secrets = found.length > 0 ? found : ["OPENAI_API_KEY"];

  const branch = mainBranch(root);
  let text = readFileSync(builtFile("../examples/github/stillpass.yml"), "utf8")
    .replace(/^# .*?\. /, "# ")
    .replaceAll("      - run: npm ci\n", () => installs)
    .replace(/^( +)OPENAI_API_KEY: .*\n/gm, (_, indent) =>
      secrets.map((name) => `${indent}${name}: \${{ secrets.${name} }}\n`).join(""),
    )
    .replace(/(?<=\[|heads\/|== ")main/g, () => branch);
  // Yarn may keep no node_modules for npx to look in.
  if (node.run.includes("yarn")) text = text.replaceAll("npx --no stillpass", "yarn stillpass");
  if (root !== top) {
    text = text
      .replace(/^jobs:/m, () => `defaults:\n  run:\n    working-directory: ${place(root)}\n\njobs:`)
      .replace(/(?<=path: |hashFiles\(')(?=baseline\/|results\/)/g, () => `${place(root)}/`);
  }
  return { text, secrets };
}

/** A workspace keeps its lock file above its packages. */
function nearest(installs: Installs, folder: string, top: string): { run: string; folder: string } | undefined {
  const [, run] = Object.entries(installs).find(([file]) => existsSync(join(folder, file))) ?? [];
  if (run) return { run, folder };
  return folder === top || folder === dirname(folder) ? undefined : nearest(installs, dirname(folder), top);
}

/** CI can install Stillpass only from a file that is committed. */
export function tarballFault(root: string): Fault | undefined {
  const file = join(root, "package.json");
  const [, path] = /"stillpass"\s*:\s*"file:([^"]+)"/.exec(existsSync(file) ? readFileSync(file, "utf8") : "") ?? [];
  if (path === undefined || wouldCommit(root, resolve(root, path))) return undefined;
  return {
    code: "init.package-outside",
    file,
    message: `Stillpass is installed from ${path}, which git does not hold, so CI cannot install it.`,
    hint: "Copy the tarball into vendor/, install it from there, and commit both.",
  };
}
