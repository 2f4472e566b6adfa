/** Runs a loaded suite's attempts on this machine: hosts behind one gateway. */

import type { RunSelection } from "../artifact/index.js";
import { chaosOf } from "../artifact/index.js";
import { MediaFolder } from "../base/media-folder.js";
import type { Budget } from "../gateway/index.js";
import { Gateway } from "../gateway/index.js";
import { HostPool } from "../host/index.js";
import type { LoadedSuite } from "../loader/index.js";
import { classedTools, shadowScope } from "../loader/index.js";
import type { SuiteSpec } from "../suite/manifest.js";
import type { ExecutorListener, RunExecutor } from "./executor.js";

export function localExecutor(
  suite: LoadedSuite,
  selection: RunSelection,
  budget: Budget,
  listener: ExecutorListener,
): RunExecutor {
  const { spec, masker, launcher, firstHost } = suite;
  const { prices, maxModelCalls } = spec.settings;
  const scope = shadowScope(spec, selection);
  const { alteration } = spec;
  const allowUnobserved = selection.allowUnobserved === true;
  const gateway = new Gateway({
    upstreams: suite.upstreams,
    cassettes: suite.cassettes,
    chaos: chaosOf(selection),
    env: suite.env,
    media: new MediaFolder(launcher.scratch, masker.text),
    masker,
    budget,
    listener,
    prices,
    models: suite.profile.models,
    maxModelCalls,
    undo: suite.undo,
    namedTools: namedTools(spec),
    log:
      suite.cassettes?.mode === "replay"
        ? undefined
        : { ...suite.callLog, keepsReplies: selection.chaos === undefined },
    shadow:
      scope || alteration
        ? { access: spec.agent.access, alteration, shadowing: scope !== undefined, allowUnobserved }
        : undefined,
  });
  const { onRateLimit, onWarning } = listener;
  const bundle = suite.bundle?.file;
  const pool = new HostPool({
    suite: spec,
    launcher,
    bundle,
    firstHost,
    gateway,
    masker,
    shadowAll: scope === "all",
    allowUnobserved,
    onRateLimit,
    onWarning,
  });
  return {
    pool,
    offeredTools: gateway.offeredTools,
    offeredSkills: gateway.offeredSkills,
    releaseHosts: () => pool.releaseIdle(),
    close() {
      pool.close();
      return gateway.close();
    },
  };
}

/** A declared agent has only the tools that it offers. Access lists also name a provider's endpoints and stored objects. */
function namedTools(spec: SuiteSpec): string[] {
  const names =
    "declared" in spec.agent ? [] : classedTools({ ...spec, alteration: undefined }).map(({ name }) => name);
  return names.filter((name) => /^[\w.-]+$/.test(name) && name !== "conversation" && name !== "prompt");
}
