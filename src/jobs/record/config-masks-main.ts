/** Prints what the project in the working folder masks, or why that is unknown, for `record()` in another process. */
import { projectMasks } from "../project-masks.js";

process.stdout.write(JSON.stringify(await projectMasks(process.cwd())));
