/** Loads an agent from another commit, folder or tarball. Other folders import only from here. */
export { type ChangedFile, changedFilesOf } from "./changed-files.js";
export { Checkouts, relocated } from "./checkouts.js";
export { asFound } from "./find-agent.js";
export { commitOf, mergeBaseOf, repositoryOf } from "./git.js";
export { envFilesOf, needsEntry } from "./ignored-files.js";
export { type LoadedArm, loadArm } from "./load-arm.js";
export { runProgram } from "./run-program.js";
export type { ArmSpec, TreeSpec } from "./spec.js";
export { Tree } from "./tree.js";
