/**
 * An arm's host runs in the arm's tree, and a thread cannot change its folder. So that the user's cases and checks
 * still read the user's files by a relative path, their `fs`, `path.resolve` and `process.cwd` start from there.
 */
import type { Plugin } from "esbuild";
import type { PackageLocation } from "../host/index.js";

const NAMESPACE = "own-folder";

const FILES = `
const fromHere = (path) => (typeof path === "string" ? resolve(cwd, path) : path);
const pinned = (api) => Object.fromEntries(Object.entries(api).map(([name, member]) => {
  if (name === "promises") return [name, pinned(member)];
  if (typeof member !== "function" || /^([A-Z]|symlink|glob)/.test(name)) return [name, member];
  const paths = /^(cp|copyFile|rename|link)/.test(name) ? 2 : 1;
  const call = (...args) => member(...args.map((one, index) => (index < paths ? fromHere(one) : one)));
  return [name, Object.assign(call, member)];
}));
module.exports = pinned(original);`;
const PATHS = "module.exports = { ...original, resolve: (...parts) => resolve(cwd, ...parts) };";

export function keepWorkingFolder({ cwd, except }: PackageLocation): Plugin {
  return {
    name: NAMESPACE,
    setup(build) {
      build.onResolve({ filter: /^(node:)?(fs|fs\/promises|path)$/, namespace: "file" }, ({ path, importer }) =>
        importer.startsWith(except) ? undefined : { path, namespace: NAMESPACE },
      );
      build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => {
        const opening = `const cwd = ${JSON.stringify(cwd)}, original = require("${path}"), { resolve } = require("node:path");`;
        return { contents: opening + (path.endsWith("path") ? PATHS : FILES) };
      });
    },
  };
}
