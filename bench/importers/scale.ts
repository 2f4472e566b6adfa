// The processor time that each input takes at a usual size, and at ten times that. See README.md.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { stringify } from "yaml";
import { convertConfig, openRun } from "../../src/importers/index.js";

const USUAL = 500;
const folder = mkdtempSync(join(tmpdir(), "stillpass-bench-"));
const fixture = (name: string) => JSON.parse(readFileSync(`test/importers/results/${name}`, "utf8"));
const [promptfoo, inspect] = [fixture("promptfoo.json"), fixture("inspect.json")];
const [row, sample] = [promptfoo.results.results[0], inspect.samples[0]];
const test = (id: number) => ({
  vars: { q: `Order ${id}` },
  metadata: { id },
  assert: [{ type: "contains", value: id }],
});
const config = (ids: number[]) => ({ prompts: ["{{q}}"], providers: ["echo"], tests: ids.map(test) });

const INPUTS: Record<string, (ids: number[]) => string | Uint8Array> = {
  "config.yaml": (ids) => stringify(config(ids)),
  "config.json": (ids) => JSON.stringify(config(ids), null, 1),
  "promptfoo.json": (ids) => {
    const results = ids.map((testIdx) => ({ ...row, testIdx, testCase: test(testIdx) }));
    return JSON.stringify({ ...promptfoo, results: { ...promptfoo.results, results } });
  },
  "inspect.json": (ids) => JSON.stringify({ ...inspect, samples: ids.map((id) => ({ ...sample, id })) }),
  "inspect.eval": (ids) => {
    const entries = ids.map((id) => [`samples/${id}_epoch_1.json`, strToU8(JSON.stringify({ ...sample, id }))]);
    const header = strToU8(JSON.stringify({ ...inspect, samples: undefined }));
    return zipSync({ ...Object.fromEntries(entries), "header.json": header }, { level: 1 });
  },
  "table.csv": (ids) => `case,attempt,passed\n${ids.map((id) => `case ${id},1,${id % 7 > 0}`).join("\n")}`,
};

for (const [name, contents] of Object.entries(INPUTS)) {
  const file = join(folder, name);
  const seconds = async (size: number): Promise<number> => {
    writeFileSync(file, contents([...Array(size).keys()]));
    const before = process.cpuUsage();
    await (name.startsWith("config") ? convertConfig(file) : openRun(file));
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1e6;
  };
  await seconds(10);
  const [usual, tenfold] = [await seconds(USUAL), await seconds(10 * USUAL)];
  console.log(`${name}: ${usual.toFixed(2)} s, ${tenfold.toFixed(2)} s, ${(tenfold / usual).toFixed(1)} times`);
}
rmSync(folder, { recursive: true });
