import { deliverDue } from "../routines/notify/deliver.js";
import type { Project } from "../store/project.js";
import type { Output } from "./output.js";

/** For a command that may have raised a notice, where no server may be running to send it. */
export async function sendNoticesNow(project: Project, output: Output): Promise<void> {
  for (const fault of await deliverDue(project)) output.warn(fault);
}
