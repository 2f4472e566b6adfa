// Builds dist/ as ES modules with source maps. What is not among `dependencies` is bundled.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const common = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  outdir: "dist",
  sourcemap: true,
  sourcesContent: false,
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  loader: { ".css": "text", ".browser.js": "text" },
  external: Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies),
  metafile: true,
  logLevel: "warning",
};
/** For the CommonJS packages that are bundled. */
const withRequire = { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' };

/** These rules are large, few processes need them, and masking cannot await an import. */
const SECRET_RULES = "@secretlint/secretlint-rule-preset-recommend";
const secretRulesApart = {
  name: "secret-rules-apart",
  setup: (plugin) =>
    plugin.onResolve({ filter: /^@secretlint\// }, () => ({ path: "./secret-rules.cjs", external: true })),
};

/** Only calls to Bedrock need AWS's libraries, so the modules that use them are in no other file. */
const awsApart = {
  name: "aws-apart",
  setup: (plugin) =>
    plugin.onResolve({ filter: /^\.\/(aws\/signer|event-stream)\.js$/ }, ({ path }) => ({
      path: `./aws-${basename(path)}`,
      external: true,
    })),
};

/** An ES import of `node:http` reads all its exports, and `WebSocket` among them loads undici, which takes 15 ms. */
const httpOnUse = {
  name: "http-on-use",
  setup(plugin) {
    plugin.onResolve({ filter: /^node:http$/ }, ({ path }) => ({ path, namespace: "builtin", sideEffects: false }));
    plugin.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule("${path}");`,
    }));
  },
};

rmSync("dist", { recursive: true, force: true });
cpSync("src/host/python", "dist/python", { recursive: true });
const builds = await Promise.all(
  [
    // The command, and the programs that share its code.
    {
      entryPoints: {
        cli: "src/bin.ts",
        runner: "src/runner.ts",
        "import-helper": "src/jobs/import/worker-main.ts",
        "config-masks": "src/jobs/record/config-masks-main.ts",
      },
      splitting: true,
      banner: withRequire,
      plugins: [secretRulesApart, httpOnUse],
    },
    // The library. An application may take it into a CommonJS bundle, which has no `import.meta.url`.
    {
      entryPoints: { index: "src/index.ts", "index-in-host": "src/index-in-host.ts", checks: "src/ready-made.ts" },
      splitting: true,
      chunkNames: "lib-[name]-[hash]",
      banner: { js: "const require = process.getBuiltinModule;" },
    },
    // Every thread loads a host, so each of these is one file.
    {
      entryPoints: {
        host: "src/host/inside/main.ts",
        "host-process": "src/host/process-main.ts",
        promptfoo: "src/promptfoo.ts",
        testing: "src/testing/index.ts",
      },
      banner: withRequire,
      plugins: [secretRulesApart, httpOnUse],
    },
    // AWS's libraries have code of their own in files that end in .browser.js.
    {
      entryPoints: {
        "aws-event-stream": "src/wire/bedrock/event-stream.ts",
        "aws-signer": "src/gateway/aws/signer.ts",
        "aws-identity": "src/gateway/aws/identity-main.ts",
      },
      loader: {},
      mainFields: ["module", "main"],
      banner: withRequire,
    },
    // These are loaded by `require`.
    {
      entryPoints: {
        guard: "src/host/bypass/preload.ts",
        "dialect-users": "src/host/inside/dialect-users.ts",
        "program-tracer": "src/host/traced/program-tracer.ts",
        "secret-rules": SECRET_RULES,
      },
      format: "cjs",
      outExtension: { ".js": ".cjs" },
    },
  ].map((options) => build({ ...common, ...options, plugins: [awsApart, ...(options.plugins ?? [])] })),
);

const schemas = await build({
  ...common,
  entryPoints: ["src/suite/schema/json-schema.ts"],
  plugins: [awsApart],
  sourcemap: false,
  write: false,
});
const schemaModule = `data:text/javascript;base64,${Buffer.from(schemas.outputFiles[0].contents).toString("base64")}`;
const { suiteJsonSchema, configJsonSchema } = await import(schemaModule);
writeFileSync("dist/suite.schema.json", JSON.stringify(suiteJsonSchema(), null, 2));
writeFileSync("dist/config.schema.json", JSON.stringify(configJsonSchema(), null, 2));

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const notices = [...bundled].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const { name, license, homepage } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name}\n\n${file ? readFileSync(join(folder, file), "utf8") : `Licence: ${license}. See ${homepage}`}`;
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n\n-----\n\n"));
