/**
 * A bundle's imports of packages would all run before any of the user's code, which breaks
 * `import "./set-env.js"; import "some-sdk"`. So each becomes an awaited import in its own place.
 * Each use of an imported name then reads the package's export anew, since a package may assign to it later.
 */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ImportKind } from "esbuild";

const MARK = "stillpass-package:";
const IMPORTS = "__imports";
const BINDING = /("(?:[^"\\]|\\.)*"|[^\s,]+)(?: as ([^\s,]+))?/g;
const STATEMENT = new RegExp(`^import (?:([^;]*?) from )?"${MARK}(\\w+):([^"]+)"[^;\\n]*;`, "gm");
const RE_EXPORT = new RegExp(`^__reExport\\([\\w$]+, ([\\w$]+)\\);$(?=[^]*?^import \\* as \\1 from "${MARK})`, "gm");

/** A CommonJS package's exports are all named, and `default` means what the project's own compiler would make it. */
export const IMPORT_HELPER = (main: string): string =>
  `import { createRequire as __createRequire } from "node:module";
import { fileURLToPath as __toPath } from "node:url";
const require = __createRequire(${JSON.stringify(main)});
const ${IMPORTS} = {};
const __readFrom = (target, name, source, key = name) =>
  Object.defineProperty(target, name, { get: () => source[key], enumerable: true, configurable: true });
async function __importPackage(url, mode, names = {}) {
  let namespace = await import(url);
  const exports = require.cache[__toPath(url)]?.exports;
  if (exports !== undefined && exports === namespace.default) {
    const merged = { ...namespace }, compiled = mode === "compiled";
    for (const key of Object.keys(Object(exports))) if (compiled || !(key in namespace)) __readFrom(merged, key, exports);
    namespace = __readFrom(merged, "default", compiled && exports?.__esModule ? exports : namespace);
  }
  for (const name in names) __readFrom(${IMPORTS}, name, namespace, names[name]);
  return namespace;
}`;

/** What the bundle should say in place of an import of `file`. */
export function packageImport(file: string, kind: ImportKind, importer: string, root: string): string {
  if (kind.startsWith("require")) return file;
  const url = pathToFileURL(file).href;
  if (kind === "dynamic-import") return url;
  return `${MARK}${/\.m[jt]s$/.test(importer) || isModulePackage(root) ? "native" : "compiled"}:${url}`;
}

/**
 * Keeps every line where it is, for the source map. The imported names are left undeclared, and `define` has what
 * esbuild must put for each. Those from the packages at `constantUrls` are declared, which spares that pass.
 */
export function importInPlace(
  bundle: string,
  constantUrls: string[],
): { text: string; define: Record<string, string> } {
  // `export * from "package"` is used above its import, so the use moves down to it.
  const uses = new Map<string | undefined, string>();
  const withoutUses = bundle.replace(RE_EXPORT, (use, namespace: string) => {
    uses.set(namespace, use);
    return "";
  });
  const define: Record<string, string> = {};
  const text = withoutUses.replace(STATEMENT, (statement, clause = "", mode: string, url: string) => {
    const [, first, namespace, named = ""] = /^([^\s,{*]+)?,? ?(?:\* as (\S+)|\{([^}]*)\})?$/.exec(clause) ?? [];
    const bindings = [...named.matchAll(BINDING)].map(([, key = "", name = key]) => ({ key, name }));
    if (first) bindings.push({ key: "default", name: first });
    const lineBreaks = statement.replace(/[^\n]/g, "");
    if (constantUrls.includes(url) && !namespace) {
      const pattern = bindings.map(({ key, name }) => `${key}: ${name}`);
      return `const { ${pattern} } = await import("${url}");${lineBreaks}`;
    }
    for (const { name } of bindings) define[name] = `${IMPORTS}.${name}`;
    const names = bindings.map(({ key, name }) => `${name}: ${key.startsWith('"') ? key : `"${key}"`}`);
    const load = `await __importPackage("${url}", "${mode}", { ${names} });`;
    return `${namespace ? `const ${namespace} = ` : ""}${load}${uses.get(namespace) ?? ""}${lineBreaks}`;
  });
  return { text, define };
}

function isModulePackage(root: string): boolean {
  const manifest = join(root, "package.json");
  return existsSync(manifest) && /"type"\s*:\s*"module"/.test(readFileSync(manifest, "utf8"));
}
