// Times one process, and follows its descendants through /proc.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readdirSync, readFileSync } from "node:fs";

const SAMPLE_MS = 10;
const PAGE_MIB = Number(execFileSync("getconf", ["PAGESIZE"])) / 2 ** 20;
const PF_FORKNOEXEC = 0x40;

function processInfo(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // Between fork and exec, a child shows all of its parent's pages as its own.
    const pages = Number(fields[6]) & PF_FORKNOEXEC ? 0 : Number(fields[21]);
    return [{ pid: Number(pid), parent: Number(fields[1]), mib: pages * PAGE_MIB }];
  } catch {
    return []; // It ended since it was listed.
  }
}

/** Goes by parent and not by process group, so that a detached child is in it. */
function processTree(root) {
  const all = readdirSync("/proc").filter(Number).flatMap(processInfo);
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

function killTree(root) {
  for (const { pid } of processTree(root)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It ended with its parent.
    }
  }
}

/** Output goes to the file `log`, so that nothing here competes for the CPU unless `sampled` is set. */
export async function measure(command, args, { cwd, env, log, limitSeconds, sampled }) {
  const file = openSync(log, "w");
  const start = performance.now();
  const child = spawn(command, args, { cwd, env, stdio: ["ignore", file, file] });
  let [mib, over] = [0, false];
  const sample = () => {
    const now = processTree(child.pid).reduce((sum, member) => sum + member.mib, 0);
    mib = Math.max(mib, now);
  };
  const sampler = sampled ? setInterval(sample, SAMPLE_MS) : undefined;
  const limit = setTimeout(() => {
    over = true;
    killTree(child.pid);
  }, limitSeconds * 1000);

  const [code, signal] = await once(child, "exit");
  const seconds = (performance.now() - start) / 1000;
  clearInterval(sampler);
  clearTimeout(limit);
  closeSync(file);
  return { exit: signal ?? code, over, seconds, mib };
}
