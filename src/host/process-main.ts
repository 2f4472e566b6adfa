/** The entry of a host process. It runs hosts as threads or, for `isolation: "process"`, is a host itself. */
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { builtFile } from "../base/package.js";
import { killChildrenOf } from "./child-cleanup.js";
import type { FromProcess, ToProcess } from "./host-process.js";

/** Left alone, each thread grows 48 MB of room for new objects. */
const LIMITS = { maxYoungGenerationSizeMb: 6 };

function serve(runnerPid: number, inline: boolean): void {
  const threads = new Map<number, Worker>();
  const tell = (message: FromProcess): unknown => process.connected && process.send?.(message, () => {});
  if (inline) new Worker(new URL(import.meta.url), { workerData: runnerPid });
  else killChildrenOf(runnerPid);

  process.on("message", async (message: ToProcess) => {
    if (message.type === "stop") {
      await threads.get(message.id)?.terminate();
    } else if (inline) {
      Object.assign(process.env, message.env);
      const { runHost }: typeof import("./inside/main.js") = await import(builtFile("host.js").href);
      runHost(message.start);
    } else {
      const { id } = message.start;
      const env = { ...process.env, ...message.env };
      const thread = new Worker(builtFile("host.js"), { workerData: message.start, env, resourceLimits: LIMITS });
      let failure: string | undefined;
      threads.set(id, thread);
      thread.on("error", (error: Error) => {
        failure = error.message;
      });
      thread.on("exit", (code) => {
        threads.delete(id);
        tell({ id, reason: failure ?? `its thread exited with code ${code}` });
      });
    }
  });
}

if (isMainThread) {
  // Taken out, so that the user's code sees no arguments that are not its own.
  const [runnerPid, mode] = process.argv.splice(2);
  serve(Number(runnerPid), mode === "inline");
} else {
  killChildrenOf(workerData);
}
