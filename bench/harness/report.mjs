import { availableParallelism, cpus, machine, totalmem, type } from "node:os";
import { manifestOf } from "./tools.mjs";
import { TARGETS } from "./works.mjs";

export const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |\n`).join("");

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function workLabel({ name, cases, calls, concurrency }) {
  const each = calls > 0 ? ` x ${calls} calls` : "";
  return `${name}: ${cases.toLocaleString("en")}${each}, ${concurrency} wide`;
}

function cellRow({ work, tool, times, mib, missing }) {
  const label = [workLabel(work), `${tool.name} ${manifestOf(tool).version ?? "script"}`];
  if (missing) return [...label, missing, "", ""];
  const range = `${Math.min(...times).toFixed(2)} to ${Math.max(...times).toFixed(2)} s`;
  return [...label, `${median(times).toFixed(2)} s`, range, `${mib.toFixed(0)} MiB`];
}

function targetRows(cells, scale) {
  const of = (workName, toolName) => {
    const cell = cells.find(({ work, tool, missing }) => work.name === workName && tool.name === toolName && !missing);
    return cell ? { seconds: median(cell.times), mib: cell.mib } : { seconds: Number.NaN, mib: Number.NaN };
  };
  return TARGETS.map(({ name, most, ratio }) => {
    const measured = ratio(of);
    if (Number.isNaN(measured)) return [name, most, "not measured", ""];
    return [name, most, measured.toFixed(2), `${measured <= most ? "yes" : "no"}${scale === 1 ? "" : " (scaled)"}`];
  });
}

export function report(cells, { nodeVersion, runs, scale }) {
  const hardware = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return [
    `Node ${nodeVersion} on ${type()} ${machine()}, ${hardware}. Interleaved runs a cell: ${runs}.`,
    "Memory is the peak of the summed RSS of the whole process tree, sampled in one more run, which is not timed.\n",
    table(["Work: cases", "Tool", "Median time", "Range", "Memory"], cells.map(cellRow)),
    table(["Target for Stillpass", "At most", "Ratio", "Met"], targetRows(cells, scale)),
  ].join("\n");
}
