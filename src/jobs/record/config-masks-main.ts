/** Prints what the project in the working folder masks, or why that is unknown, for `record()` in another process. */
import { loadRunner } from "../../load-runner.js";

process.stdout.write(JSON.stringify(await loadRunner("other").projectMasks(process.cwd())));
