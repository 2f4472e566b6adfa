// Builds dist/. What is not among `dependencies` is bundled, since loading a package file by file costs start-up time.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";

const dependencies = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies);
/** Large, and needed by few commands, so each has a file of its own beside the runner's. */
const HEAVY = [
  "@babel/parser",
  "kysely",
  "nodemailer",
  "papaparse",
  "protobufjs/light.js",
  "read-excel-file/universal",
  "fflate",
  "yaml",
];
const heavyName = (name) => `with-${name.replace(/\W+/g, "-").replace(/^-|-js$/g, "")}`;

const common = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  outdir: "dist",
  metafile: true,
  logLevel: "warning",
  external: dependencies,
};
/** Names stay, so that a stack trace can be read. */
const compact = { minifyWhitespace: true, minifySyntax: true, lineLimit: 160, legalComments: "none" };
const withRequire = {
  js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);',
};

/**
 * Turns imports of what is not bundled into calls of `require`. An import would be hoisted out of the module that is
 * evaluated on use, and would touch every lazy export of a built-in: those of `node:http` load all of `fetch`.
 */
const requireOnUse = (required = []) => ({
  name: "require-on-use",
  setup(plugin) {
    plugin.onResolve({ filter: /^[^./]/ }, ({ path, kind, namespace }) => {
      if (namespace === "required")
        return { path: HEAVY.includes(path) ? `./${heavyName(path)}.script.js` : path, external: true };
      if (namespace === "facade") return { path, namespace: "required" };
      const wanted = (required.includes(path) || isBuiltin(path)) && kind !== "require-call";
      return wanted ? { path, namespace: "facade" } : undefined;
    });
    plugin.onLoad({ filter: /./, namespace: "facade" }, ({ path }) => ({
      contents: `export * from "${path}"; export { default } from "${path}";`,
    }));
    plugin.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
});
/** A tagged template cannot hold an escape in place of a character. */
const ONLY_STRINGS = { "template-literal": false };

/** One character beyond ASCII would double the memory that a file's text takes. Only regular expressions still hold any. */
async function inAscii(options) {
  const result = await build({
    ...common,
    ...compact,
    supported: ONLY_STRINGS,
    write: false,
    ...options,
  });
  const escaped = (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for (const { path, text } of result.outputFiles)
    writeFileSync(
      path,
      text.replace(/[^\p{ASCII}]/gu, (sign) => sign.split("").map(escaped).join("")),
      { mode: text.startsWith("#!") ? 0o755 : 0o644 },
    );
  return result;
}

/** Every host would parse these rules at its start, and few have a use for them. */
const SECRET_RULES = "@secretlint/secretlint-rule-preset-recommend";
const rulesApart = {
  name: "rules-apart",
  setup: (plugin) =>
    plugin.onResolve({ filter: /^@secretlint\// }, () => ({ path: "./secret-rules.cjs", external: true })),
};

const oneFile = (name, source) =>
  inAscii({ entryPoints: { [name]: source }, banner: withRequire, plugins: [rulesApart, requireOnUse()] });
const commonJs = (name, source) =>
  inAscii({ entryPoints: { [name]: source }, format: "cjs", outExtension: { ".js": ".cjs" } });

/** One function for `load-runner.ts` to call, since only a script can be cached with all that was compiled on use. */
const script = (name, options) =>
  inAscii({
    outdir: undefined,
    outfile: `dist/${name}.script.js`,
    banner: { js: '(function (require, module, ownUrl) { "use strict"; var exports = module.exports;' },
    footer: { js: "})" },
    supported: { ...ONLY_STRINGS, "dynamic-import": false },
    ...options,
  });

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
cpSync("src/host/python", "dist/python", { recursive: true });
// Agents import the library's entry in production, so it is small and plain, and what it imports on use is built apart.
const onUse = {};
const leaveForUse = ({ kind, path, resolveDir }) => {
  if (kind !== "dynamic-import") return undefined;
  const source = join(resolveDir, path).replace(/\.js$/, "");
  const name = relative("src", source).replaceAll(sep, "-");
  if (name !== "load-runner") onUse[name] = source;
  return { path: `./${name}.js`, external: true };
};
const entry = (name, source, ...plugins) =>
  build({
    ...common,
    entryPoints: { [name]: source },
    plugins: [...plugins, { name: "on-use", setup: (plugin) => plugin.onResolve({ filter: /^\./ }, leaveForUse) }],
  });
// `record()` must be there at once in production. In a host it does nothing, and would take 10 ms to load.
const inert = () => ({ path: resolve("src/jobs/record/in-host.ts") });
const entries = await Promise.all([
  entry("index", "src/index.ts"),
  entry("index-in-host", "src/index.ts", {
    name: "inert",
    setup: (plugin) => plugin.onResolve({ filter: /\/record\/record\.js$/ }, inert),
  }),
]);
const builds = await Promise.all([
  script("runner", {
    stdin: { contents: 'import * as all from "./src/runner.ts"; exported = all;', resolveDir: "." },
    footer: { js: "var exported; module.exports = exported; })" },
    define: { "import.meta.url": "ownUrl" },
    plugins: [requireOnUse([...dependencies, ...HEAVY])],
  }),
  oneFile("cli", "src/bin.ts"),
  oneFile("load-runner", "src/load-runner.ts"),
  oneFile("import-helper", "src/jobs/import/worker-main.ts"),
  oneFile("host", "src/host/inside/main.ts"),
  oneFile("host-process", "src/host/process-main.ts"),
  oneFile("config-masks", "src/jobs/record/config-masks-main.ts"),
  commonJs("program-tracer", "src/host/traced/program-tracer.ts"),
  commonJs("secret-rules", SECRET_RULES),
  ...HEAVY.map((name) => script(heavyName(name), { entryPoints: [name], format: "cjs" })),
  build({
    ...common,
    ...compact,
    entryPoints: onUse,
    splitting: true,
    chunkNames: "lib-[name]-[hash]",
    // An application may take these into a CommonJS bundle, which has no `import.meta.url`. They require only built-ins.
    banner: { js: "const require = process.getBuiltinModule;" },
  }),
  build({ ...common, entryPoints: { testing: "src/testing/index.ts" } }),
  inAscii({ entryPoints: { guard: "src/host/guard/preload.ts" }, format: "cjs", outExtension: { ".js": ".cjs" } }),
]);
writeFileSync("dist/.npmignore", "*.cache\n");

const schemas = await build({ ...common, entryPoints: ["src/suite/schema/json-schema.ts"], write: false });
const schemaModule = `data:text/javascript;base64,${Buffer.from(schemas.outputFiles[0].contents).toString("base64")}`;
const { suiteJsonSchema, configJsonSchema } = await import(schemaModule);
writeFileSync("dist/suite.schema.json", JSON.stringify(suiteJsonSchema(), null, 2));
writeFileSync("dist/config.schema.json", JSON.stringify(configJsonSchema(), null, 2));

const inputs = [...entries, ...builds].flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const notices = [...bundled].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const { name, license, homepage } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name}\n\n${file ? readFileSync(join(folder, file), "utf8") : `Licence: ${license}. See ${homepage}`}`;
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n\n-----\n\n"));
