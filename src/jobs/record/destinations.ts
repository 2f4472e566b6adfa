/** The local project's spool, and a server. */
import { rename, renameSync, writeFile, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { makeOwnFolder } from "../../artifact/index.js";
import { parseJson } from "../../base/json.js";
import { clip, formatCount } from "../../base/text.js";
import { findRoot } from "../../suite/files/project.js";
import { nonEmpty, object } from "../../wire/index.js";
import { JOBS_PATH, SPOOL_FOLDER } from "../record-format.js";
import { ConfigMasks } from "./config-masks.js";
import type { JobDestination, SerializedJob } from "./send-queue.js";
import { warn } from "./warnings.js";

const MAX_FILES = 100_000;
const COUNT_EVERY = 1000;
const WRITES_AT_ONCE = 2;
const TIMEOUT_MS = 5000;

export function spoolDestination(cwd: string): JobDestination {
  const root = findRoot(cwd);
  const options = { mode: 0o600 };
  const masks = new ConfigMasks(root);
  let folder: string | undefined;
  let uncounted = COUNT_EVERY;
  const write = async (serializedJobs: Iterable<SerializedJob>): Promise<void> => {
    for (const { id, json } of serializedJobs) {
      const file = join(folder as string, id);
      // With callbacks, which cost less than `fs/promises`.
      const failure = await new Promise((resolve) =>
        writeFile(`${file}.tmp`, json, options, (error) =>
          error ? resolve(error) : rename(`${file}.tmp`, `${file}.json`, resolve),
        ),
      );
      if (failure) throw failure;
    }
  };
  return {
    name: join(root, ".stillpass", SPOOL_FOLDER),
    async send(serializedJobs) {
      try {
        folder ??= makeOwnFolder(root, SPOOL_FOLDER);
        if (uncounted >= COUNT_EVERY) {
          if ((await readdir(folder)).length >= MAX_FILES)
            throw new Error(
              `it holds ${formatCount(MAX_FILES)} jobs, which stillpass serve or stillpass jobs list takes in`,
            );
          uncounted = 0;
        }
        uncounted += serializedJobs.length;
        const shared = (await masks.apply(serializedJobs)).values();
        await Promise.all(Array.from({ length: WRITES_AT_ONCE }, () => write(shared)));
      } catch (thrown) {
        // The folder may have been deleted.
        folder = undefined;
        throw thrown;
      }
    },
    sendNow(serializedJobs) {
      const made = makeOwnFolder(root, SPOOL_FOLDER);
      for (const { id, json } of masks.applyNow(serializedJobs)) {
        const file = join(made, id);
        writeFileSync(`${file}.last.tmp`, json, options);
        renameSync(`${file}.last.tmp`, `${file}.json`);
      }
    },
  };
}

/** Runs in a process of its own, since one that is exiting can wait for no answer. */
const SEND_NOW = `
const [url, request] = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const fail = (why) => (console.log(why), process.exit(1));
fetch(url, request).then((answer) => answer.ok || fail("it answered " + answer.status), (error) => fail(error.cause?.code ?? error.message));`;

export function serverDestination(address: string, token: string | undefined): JobDestination {
  const url = address.replace(/\/+$/, "") + JOBS_PATH;
  const name = address.replace(/(?<=\/\/).*@|\?.*/g, "");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token.trim()}` }) };
  const requestOf = (serializedJobs: SerializedJob[]): RequestInit => {
    // The error of `fetch` would quote them.
    if (name !== address || !/^https?:\/\//.test(url)) throw new Error("its address must be a plain http(s) URL");
    if (token && !/^[!-~]+$/.test(token.trim())) throw new Error("the token holds characters that no token has");
    return {
      method: "POST",
      headers,
      redirect: "error",
      body: `[${serializedJobs.map(({ json }) => json).join(",")}]`,
    };
  };
  let hangs = false;
  return {
    name,
    async send(serializedJobs) {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      try {
        const response = await fetch(url, { ...requestOf(serializedJobs), signal });
        const text = await response.text();
        const { message, partialSuccess } = object(parseJson(text));
        const refusal = nonEmpty(object(partialSuccess).errorMessage);
        const said = `it answered ${response.status}: ${clip(nonEmpty(message) ?? text.trim(), 200).replace(/\.$/, "")}`;
        // The same jobs would be refused again.
        if (refusal || response.status === 400 || response.status === 413)
          warn("record.refused", `${name} refused jobs: ${refusal ?? said}`);
        else if (!response.ok) throw new Error(said);
      } finally {
        hangs = signal.aborted;
      }
    },
    sendNow(serializedJobs) {
      if (hangs) throw new Error("it does not answer");
      // An application that was packed into one program would start itself again.
      if (!/^node/i.test(basename(process.execPath))) throw new Error("the process exited first");
      const { status, stdout } = process
        .getBuiltinModule("node:child_process")
        .spawnSync(process.execPath, ["-e", SEND_NOW], {
          input: JSON.stringify([url, requestOf(serializedJobs)]),
          env: { ...process.env, NODE_OPTIONS: "" },
          timeout: TIMEOUT_MS,
        });
      if (status !== 0) throw new Error(String(stdout ?? "").trim() || "it does not answer");
    },
  };
}
