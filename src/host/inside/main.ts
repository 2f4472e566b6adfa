/** The entry of a host: the thread or process in which the user's code runs. */
import { connect } from "node:net";
import { isMainThread, workerData } from "node:worker_threads";
import { Masker } from "../../base/mask.js";
import { builtFile } from "../../base/package.js";
import { messageOf } from "../../base/text.js";
import { Channel } from "../channel.js";
import type { FromHost, HostStart, ToHost } from "../protocol.js";
import { declarationsIn } from "./agents/declared.js";
import { AttemptQueue } from "./attempt/queue.js";
import { RunnerConnection } from "./connection.js";
import { errorLocationOf } from "./error-location.js";
import { shimFetch } from "./intercept/fetch-shim.js";
import { checkAttribution, listenToAiSdk, shareOrigin } from "./intercept/listeners.js";
import { announceChildren, containCrashes, forwardPrints } from "./intercept/process-hooks.js";
import { installTracer } from "./intercept/tracer.js";
import { prepareSuite } from "./prepare-suite.js";
import type { PreparedSuite } from "./prepared-suite.js";
import { UserCode } from "./user-code.js";

export function runHost(start: HostStart): void {
  const channel = new Channel<FromHost, ToHost>(connect(start.socket));
  const connection = new RunnerConnection(start, channel);
  channel.send({ type: "hello", id: start.id });
  forwardPrints(connection);
  containCrashes(connection);
  announceChildren(connection);
  shareOrigin(connection);
  let prepared: PreparedSuite | undefined;
  installTracer(connection, () => prepared);
  const { gateway } = start;
  const onAnswer =
    gateway &&
    shimFetch(connection, [gateway.endpoint, ...gateway.addresses], (place, body) =>
      checkAttribution(connection, place, body),
    );
  if (gateway)
    listenToAiSdk((callId, name, outcome) => connection.report({ type: "tool-outcome", callId, name, outcome }));

  const loading = UserCode.load(start.bundle);
  // A failed import is reported as the answer to the runner's first question.
  loading.catch(() => {});
  const answer = (work: (code: UserCode) => unknown): Promise<void> =>
    loading.then(work).then(
      (value) => channel.send({ type: "done", value }),
      (thrown) => {
        const { file, line } = errorLocationOf(thrown, start.bundle);
        channel.send({ type: "refused", message: messageOf(thrown), file, line });
      },
    );

  let attempts: AttemptQueue | undefined;
  channel.onMessage = (message) => {
    switch (message.type) {
      case "describe":
        return answer((code) =>
          "root" in message ? code.describe(message.root) : declarationsIn(code.functionOf(message.agent)),
        );
      case "serve-script":
        return answer(async (code) => {
          const { startScriptedModel }: typeof import("../../testing/index.js") = await import(
            builtFile("testing.js").href
          );
          const script = code.functionOf({ module: message.module, export: "default" });
          return (await startScriptedModel(script as () => string, { keepRequests: false })).url;
        });
      case "prepare":
        return answer(async (code) => {
          connection.masker = new Masker(message.masks);
          connection.shared = message.suite.settings.isolation === "shared";
          prepared = await prepareSuite(connection, code, message.suite, message.caseChecks);
          attempts = new AttemptQueue(prepared);
        });
      case "head":
      case "data":
      case "end":
      case "break":
        return onAnswer?.(message);
      default:
        return attempts?.receive(message);
    }
  };
}

if (!isMainThread) runHost(workerData);
