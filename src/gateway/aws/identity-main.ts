/** A thread that asks AWS's own chain for credentials. It has the suite's variables, which the chain reads from `process.env`. */
import { parentPort, workerData } from "node:worker_threads";
import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { getProfileName, parseKnownFiles } from "@smithy/core/config";

const wanted: "region" | "credentials" = workerData;
if (wanted === "region") {
  parentPort?.postMessage((await parseKnownFiles({}))[getProfileName({})]?.region);
} else {
  const { accessKeyId, secretAccessKey, sessionToken, expiration } = await defaultProvider()();
  parentPort?.postMessage({ accessKeyId, secretAccessKey, sessionToken, expiration });
}
