// What a comparison costs beside its model, by command and by page: npm run bench arms.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startConsole } from "../console/pages.mjs";

const cli = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const USE = `import { compare } from "${new URL("../../dist/index.js", import.meta.url)}";
await compare({ budgetUsd: 10, repeats: 1 });`;
const agent = (word) => `export default async (input) => {
  const body = JSON.stringify({ model: "gpt-4o-mini", messages: [{ role: "user", content: "${word} " + input }] });
  const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body });
  return (await response.json()).choices[0].message.content;
};`;

async function measure(files, cases, stored) {
  const cwd = mkdtempSync(join(tmpdir(), "bench-arms-"));
  const env = { PATH: process.env.PATH, HOME: cwd };
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  const git = (...args) => execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@b", ...args], { cwd, env });
  const node = (...args) => {
    const started = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { cwd, env, encoding: "utf8" });
    if (status !== 0) throw new Error(stderr);
    return Number(((performance.now() - started) / 1000).toFixed(2));
  };
  const seconds = (...args) => node(cli, ...args);
  try {
    mkdirSync(join(cwd, "other"));
    for (let index = 0; index < files; index++) write(`other/${index}.txt`, `${index}\n`.repeat(1000));
    const list = Array.from({ length: cases }, (_, index) => ({ input: `q${index}`, expect: { contains: "q" } }));
    write("a.eval.yaml", JSON.stringify({ agent: { module: "./agent.mjs" }, cases: list }));
    write("stillpass.config.yaml", "providers: { openai: { script: ./model.mjs } }");
    write("model.mjs", "export default ({ lastUser }) => lastUser;");
    write("agent.mjs", agent("old"));
    git("init", "-qb", "main");
    git("add", "-A");
    git("-c", "gc.auto=0", "commit", "-qm", "base");
    write("agent.mjs", agent("new"));
    const compare = ["compare", "start", "--variant", "draft", "--budget", "10", "--repeats", "1"];
    const commands = {
      "--dry-run": seconds(...compare, "--dry-run"),
      "compare start": seconds(...compare),
      "a shadow run of as many attempts": seconds("run", "--shadow", "--repeats", "2"),
      "compare show": seconds("compare", "show"),
      "compare show --html": seconds("compare", "show", "--html", ".stillpass/report.html"),
    };
    const folder = join(cwd, ".stillpass/comparisons");
    const [id] = readdirSync(folder);
    commands["compare()"] = node("--input-type=module", "-e", USE);
    commands["compare check"] = seconds("compare", "check");
    for (let copy = 3; copy < stored; copy++)
      cpSync(join(folder, id), join(folder, `2000-${copy}`), { recursive: true });
    commands["compare list"] = seconds("compare", "list");
    console.log(`${files} files, ${2 * cases} attempts, ${stored} comparisons stored. Seconds:`);
    console.table(commands);

    const ui = await startConsole(cli, { cwd, env });
    try {
      const pages = {};
      for (const path of ["", "/new", `/${id}`, `/${id}/cases/1`])
        pages[`/comparisons${path}`] = await ui.measure(() => ui.time(`/comparisons${path}?`));
      console.table(pages);
    } finally {
      ui.server.kill();
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

await measure(1000, 100, 20);
await measure(10_000, 1000, 200);
