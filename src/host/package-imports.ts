/**
 * A bundle's imports of packages would all run before any of the user's code, which breaks
 * `import "./set-env.js"; import "some-sdk"`. So each becomes an awaited import in its own place.
 */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ImportKind } from "esbuild";

const MARK = "stillpass-package:";
const STATEMENT = new RegExp(`^import (?:([^;]*?) from )?"${MARK}(\\w+):([^"]+)"[^;\\n]*;`, "gm");
const RE_EXPORT = new RegExp(`^__reExport\\([\\w$]+, ([\\w$]+)\\);$(?=[^]*?^import \\* as \\1 from "${MARK})`, "gm");

/** A CommonJS package's exports are all named, and `default` means what the project's own compiler would make it. */
export const IMPORT_HELPER = (main: string): string =>
  `import { createRequire as __createRequire } from "node:module";
import { fileURLToPath as __toPath } from "node:url";
const require = __createRequire(${JSON.stringify(main)});
async function __importPackage(url, mode) {
  const namespace = await import(url), exports = require.cache[__toPath(url)]?.exports;
  if (exports === undefined || exports !== namespace.default) return namespace;
  return { ...exports, ...namespace, default: mode === "compiled" && exports?.__esModule ? exports.default : exports };
}`;

/** What the bundle should say in place of an import of `file`. */
export function packageImport(file: string, kind: ImportKind, importer: string, root: string): string {
  if (kind.startsWith("require")) return file;
  const url = pathToFileURL(file).href;
  if (kind === "dynamic-import") return url;
  return `${MARK}${/\.m[jt]s$/.test(importer) || isModulePackage(root) ? "native" : "compiled"}:${url}`;
}

/** Keeps every line where it is, for the source map. */
export function importInPlace(bundle: string): string {
  // `export * from "package"` is used above its import, so the use moves down to it.
  const uses = new Map<string | undefined, string>();
  const withoutUses = bundle.replace(RE_EXPORT, (use, namespace: string) => {
    uses.set(namespace, use);
    return "";
  });
  return withoutUses.replace(STATEMENT, (_statement, clause: string | undefined, mode: string, url: string) => {
    const load = `await __importPackage("${url}", "${mode}")`;
    if (clause === undefined) return `${load};`;
    const [, first, namespace, named = ""] = /^([^\s,{*]+)?,? ?(?:\* as (\S+)|\{([^}]*)\})?$/.exec(clause) ?? [];
    const fallback = first ? `default: ${first},` : "";
    if (namespace) return `const ${namespace} = ${load}, { ${fallback} } = ${namespace};${uses.get(namespace) ?? ""}`;
    return `const { ${fallback}${named.replaceAll(" as ", ": ")}} = ${load};`;
  });
}

function isModulePackage(root: string): boolean {
  const manifest = join(root, "package.json");
  return existsSync(manifest) && /"type"\s*:\s*"module"/.test(readFileSync(manifest, "utf8"));
}
