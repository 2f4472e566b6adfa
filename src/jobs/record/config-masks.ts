/** The config's `masks`, for jobs on their way to the spool. The config may be code, so another process loads it. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseJsonOrThrow } from "../../base/json.js";
import { Masker, type MaskRules } from "../../base/mask.js";
import { stampOf } from "../../store/stamp.js";
import { findConfig } from "../../suite/files/project.js";
import { maskedContent } from "../masking.js";
import type { JobRecord } from "../record-format.js";
import type { SerializedJob } from "./send-queue.js";

const PROGRAM = "config-masks.js";
const TIMEOUT_MS = 30_000;
/** An application that was packed into one program would start itself again. */
const NODE = /^node/i.test(basename(process.execPath)) ? process.execPath : "node";

/** Both methods throw while the config cannot be loaded, so that no job is written without its masks. */
export class ConfigMasks {
  readonly #root: string;
  #loaded: { stamp: string; masker: Masker | undefined } | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  async apply(serializedJobs: SerializedJob[]): Promise<SerializedJob[]> {
    const stamp = this.#stampToLoad();
    if (stamp !== undefined) {
      const { execFile } = process.getBuiltinModule("node:child_process");
      const printed = await new Promise<string>((resolve) =>
        execFile(NODE, [this.#program()], this.#options(), (_error, stdout) => resolve(stdout)),
      );
      this.#load(stamp, printed);
    }
    return this.#masked(serializedJobs);
  }

  /** For when the process is exiting. */
  applyNow(serializedJobs: SerializedJob[]): SerializedJob[] {
    const stamp = this.#stampToLoad();
    if (stamp !== undefined) {
      const { spawnSync } = process.getBuiltinModule("node:child_process");
      this.#load(stamp, String(spawnSync(NODE, [this.#program()], this.#options()).stdout ?? ""));
    }
    return this.#masked(serializedJobs);
  }

  /** The config's stamp, if it has changed and may hold masks. */
  #stampToLoad(): string | undefined {
    const file = findConfig(this.#root);
    const stamp = file ? `${file} ${stampOf(file)}` : "";
    if (stamp === this.#loaded?.stamp) return undefined;
    if (file && (!/\.ya?ml$/.test(file) || readFileSync(file, "utf8").includes("masks"))) return stamp;
    this.#loaded = { stamp, masker: undefined };
    return undefined;
  }

  #load(stamp: string, printed: string): void {
    const answer: MaskRules | string = printed ? JSON.parse(printed) : "its process gave no answer";
    if (typeof answer === "string") throw new Error(`the config's masks cannot be read: ${answer}`);
    this.#loaded = { stamp, masker: new Masker(answer) };
  }

  #masked(serializedJobs: SerializedJob[]): SerializedJob[] {
    const masker = this.#loaded?.masker;
    return serializedJobs.map(({ id, json }) => ({
      id,
      json: masker?.mayApplyTo(json) ? maskedContent(parseJsonOrThrow<JobRecord>(json), masker) : json,
    }));
  }

  /** Beside this file or, where an application has bundled that, in the project's own Stillpass. */
  #program(): string {
    const beside = import.meta.url && fileURLToPath(new URL(PROGRAM, import.meta.url));
    if (beside && existsSync(beside)) return beside;
    return join(dirname(createRequire(join(this.#root, "package.json")).resolve("stillpass")), PROGRAM);
  }

  #options(): { cwd: string; env: NodeJS.ProcessEnv; timeout: number } {
    return { cwd: this.#root, env: { ...process.env, NODE_OPTIONS: "" }, timeout: TIMEOUT_MS };
  }
}
