import type { ProgramOptions } from "./run-program.js";
import type { Tree } from "./tree.js";

/** What the steps that install and build work with. */
export interface InstallContext extends Omit<ProgramOptions, "cwd"> {
  onStep?(text: string): void;
  tree: Tree;
  /** Copies of `tree.home` whose installed packages may serve, the best first. */
  donors: string[];
}
