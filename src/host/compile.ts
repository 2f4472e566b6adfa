/** Bundles the user's own files once, so that every host starts with a single plain import. */
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, extname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { BuildFailure, Loader, Plugin } from "esbuild";
import { projectError } from "../base/errors.js";
import { unwritable } from "../base/files.js";
import { hashOf } from "../base/hash.js";
import { builtFile } from "../base/package.js";
import { IMPORT_HELPER, importInPlace, packageImport } from "./package-imports.js";

export interface Sources {
  config?: string;
  suite?: string;
  modules: string[];
  /** The file that holds the agent, when that is in another copy of the project. It is imported last. */
  agent?: string;
  /** By file, the text that is bundled in place of its own. */
  texts?: Record<string, string>;
  stay?: PackageLocation;
  plugins?: Plugin[];
}

/** The files outside `except` get this as `process.cwd()`. */
export interface PackageLocation {
  cwd: string;
  except: string;
}

export interface Bundle {
  file: string;
  /** The contents' hash of each of the user's files that went into it. */
  inputs: Map<string, string>;
}

const OWN_ENTRIES: Record<string, string> = {
  stillpass: "index-in-host.js",
  "stillpass/checks": "checks.js",
  "stillpass/promptfoo": "promptfoo.js",
  "stillpass/testing": "testing.js",
};
const LOCATION = /import\.meta|__dirname|__filename|require\.resolve/;

/** Node resolves a package's name only from the calling file, which is the bundle. */
const META_HELPER = `
const __metaOf = (url, filename, dirname) => ({
  url, filename, dirname, resolve: (name) => (/^[./]/.test(name) ? new URL(name, url).href : import.meta.resolve(name)),
});`;

const OWN_CWD = "__ownCwd";
const CWD_HELPER = `\nglobalThis.${OWN_CWD} = () => process.cwd();`;

const PRINTING = { ignoreAnnotations: true, sourcemap: "external", sourcesContent: false, logLevel: "silent" } as const;

const IDLE_MS = 100;

let bundles = 0;
let building = 0;

const mainOf = ({ agent, suite, config, modules }: Sources): string | undefined =>
  agent ?? suite ?? config ?? modules[0];

export const hasCode = (sources: Sources): boolean => mainOf(sources) !== undefined;

export async function compile(sources: Sources, root: string, scratch: string): Promise<Bundle> {
  // `require` spares Node's scan of this large file for export names.
  const esbuild: typeof import("esbuild") = createRequire(import.meta.url)("esbuild");
  const main = mainOf(sources) ?? root;
  const bundle: Bundle = { file: join(bundleFolder(scratch, main), "bundle.mjs"), inputs: new Map() };
  building++;
  try {
    const { outputFiles } = await esbuild.build({
      stdin: { contents: entryOf(sources), resolveDir: root },
      absWorkingDir: root,
      outfile: bundle.file,
      bundle: true,
      write: false,
      format: "esm",
      platform: "node",
      target: `node${process.versions.node}`,
      conditions: ["module-sync", "node-addons"],
      ...PRINTING,
      // Frameworks name tools after functions and classes, which a bundle renames when two files share a name.
      keepNames: true,
      banner: { js: IMPORT_HELPER(main) + META_HELPER + (sources.stay ? CWD_HELPER : "") },
      define: {
        __dirname: "__ownFolder",
        __filename: "__ownFile",
        "import.meta.dirname": "__ownFolder",
        "import.meta.filename": "__ownFile",
        "import.meta.url": "__ownUrl",
        "import.meta": "__ownMeta",
        "require.resolve": "__ownResolve",
        ...(sources.stay && { "process.cwd": OWN_CWD }),
      },
      plugins: [...(sources.plugins ?? []), leavePackages(root), keepLocations(bundle.inputs, sources)],
    });
    const textOf = (file: string): string => outputFiles.find(({ path }) => path === file)?.text ?? "";
    const { code, map } = await withLiveImports(esbuild, textOf(bundle.file), textOf(`${bundle.file}.map`));
    writeFileSync(bundle.file, code);
    writeFileSync(`${bundle.file}.map`, map);
    return bundle;
  } catch (thrown) {
    const { errors } = thrown as BuildFailure;
    if (!errors) throw "errno" in Object(thrown) ? unwritable(bundle.file, thrown) : thrown;
    throw projectError(
      errors.map(({ text, location }) => ({
        code: "suite.load-failed",
        message: text,
        file: location ? resolve(root, location.file) : main,
        line: location?.line,
      })),
    );
  } finally {
    building--;
    // esbuild's process would otherwise stay for the whole run.
    setTimeout(() => building === 0 && esbuild.stop(), IDLE_MS).unref();
  }
}

async function withLiveImports(
  esbuild: typeof import("esbuild"),
  bundled: string,
  map: string,
): Promise<{ code: string; map: string }> {
  const ownUrls = Object.values(OWN_ENTRIES).map((name) => builtFile(name).href);
  const { text, define } = importInPlace(bundled, ownUrls);
  if (Object.keys(define).length === 0) return { code: text, map };
  const mapped = `${text}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString("base64")}`;
  const result = await esbuild.transform(mapped, { ...PRINTING, define });
  // `ownNames` takes the list for the names that the bundler numbered, to which this pass has added the imported ones.
  const numbered = (JSON.parse(map) as { names: string[] }).names;
  return { code: result.code, map: JSON.stringify({ ...JSON.parse(result.map), x_numbered: numbered }) };
}

/** Lies under links to the `node_modules` above `main`, so that `import(name)` finds the project's packages. */
function bundleFolder(scratch: string, main: string): string {
  const installed = (createRequire(main).resolve.paths("package") ?? []).filter((folder) => existsSync(folder));
  let folder = join(scratch, `bundle-${++bundles}`);
  mkdirSync(folder);
  for (const packages of installed.reverse()) {
    symlinkSync(packages, join(folder, "node_modules"), "junction");
    folder = join(folder, "in");
    mkdirSync(folder);
  }
  return folder;
}

/** One bundle holds them all, so that a module which several of them import exists once. */
function entryOf({ config, suite, modules, agent }: Sources): string {
  const files = [config, suite, ...modules.filter((file) => file !== agent), agent].filter(
    (file) => file !== undefined,
  );
  const name = (file: string | undefined): string => (file === undefined ? "undefined" : `m${files.indexOf(file)}`);
  return [
    ...files.map((file, index) => `import * as m${index} from ${JSON.stringify(file)};`),
    `export const entries = { config: ${name(config)}, suite: ${name(suite)}, agent: ${name(agent)} };`,
    `export const modules = { ${modules.map((file) => `${JSON.stringify(file)}: ${name(file)}`)} };`,
  ].join("\n");
}

/** Installed packages are loaded by Node itself, from where the importing file would find them. */
function leavePackages(root: string): Plugin {
  return {
    name: "leave-packages",
    setup(build) {
      build.onResolve({ filter: /^[^./]|\.node$/ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
        if (pluginData || isBuiltin(path)) return undefined;
        const own = OWN_ENTRIES[path];
        const file = own
          ? fileURLToPath(builtFile(own))
          : (await build.resolve(path, { kind, importer, resolveDir, pluginData: true })).path;
        const installed =
          own || file.endsWith(".node") || (/[\\/]node_modules[\\/]/.test(file) && /\.[cm]?js$/.test(file));
        return installed ? { path: packageImport(file, kind, importer, root), external: true } : undefined;
      });
    },
  };
}

/** Each file still sees its own path, not the bundle's. */
function keepLocations(inputs: Bundle["inputs"], { texts, stay }: Sources): Plugin {
  return {
    name: "keep-locations",
    setup(build) {
      build.onLoad({ filter: /\.([cm]?[jt]sx?|json)$/, namespace: "file" }, ({ path }) => {
        const source = texts?.[path] ?? readFileSync(path, "utf8");
        inputs.set(path, hashOf(source));
        const stays = stay && !path.startsWith(stay.except);
        if (path.endsWith(".json") || !(stays || texts?.[path] || LOCATION.test(source))) return undefined;
        const cwd = stays ? `, ${OWN_CWD} = () => ${JSON.stringify(stay.cwd)}` : "";
        const [file, folder, url] = [path, dirname(path), pathToFileURL(path).href].map((text) => JSON.stringify(text));
        const resolvers = `__ownMeta = __metaOf(${url}, ${file}, ${folder}), __ownResolve = __createRequire(${file}).resolve`;
        const contents = `const __ownFile = ${file}, __ownFolder = ${folder}, __ownUrl = ${url}, ${resolvers}${cwd};${source.replace(/^#!/, "//")}`;
        return { contents, loader: extname(path).replace(/^\.[cm]?/, "") as Loader };
      });
    },
  };
}
