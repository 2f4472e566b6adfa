import { delimiter } from "node:path";
import { fileURLToPath } from "node:url";
import { builtFile } from "../../base/package.js";
import type { Variables } from "../../base/variables.js";
import { MODEL_REQUESTS, meteredRequests } from "../../wire/index.js";

/**
 * Makes every Node and Python program under a host load its guard first. The guard reports to `STILLPASS_GUARD`, which each host sets.
 * @param addresses Those of the providers.
 */
export function guardVariables({ NODE_OPTIONS, PYTHONPATH }: Variables, addresses: string[]): Variables {
  const preload = `--require ${JSON.stringify(fileURLToPath(builtFile("guard.cjs")))}`;
  return {
    NODE_OPTIONS: [preload, NODE_OPTIONS].filter(Boolean).join(" "),
    PYTHONPATH: [fileURLToPath(builtFile("python/site")), PYTHONPATH].filter(Boolean).join(delimiter),
    STILLPASS_GUARD_RULES: JSON.stringify([...MODEL_REQUESTS, meteredRequests(addresses)]),
  };
}
