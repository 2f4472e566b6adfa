/** Stores the images and documents of an arm's cases and traces with its run. */
import { MediaWriter, ProjectMedia } from "../artifact/index.js";
import { fileRefsIn } from "../base/media.js";
import { MediaFolder, readUnchanged } from "../base/media-folder.js";
import type { AttemptOrder } from "../host/index.js";
import type { LoadedSuite } from "../loader/index.js";
import type { Executed, Executor } from "./executor.js";

export class ArmMedia {
  readonly #project: ProjectMedia;
  readonly #writer: MediaWriter;
  /** Where the gateway puts what agents send. */
  readonly #sent: MediaFolder;

  /** The cases' files are stored at once. */
  constructor(root: string, runFolder: string, { spec, masker, launcher }: LoadedSuite) {
    this.#project = new ProjectMedia(root);
    this.#writer = new MediaWriter(new MediaFolder(runFolder, masker.text), this.#project);
    this.#sent = new MediaFolder(launcher.scratch);
    for (const testCase of spec.cases) {
      const { files } = testCase;
      for (const ref of files ? fileRefsIn(testCase) : [])
        this.#writer.keep(ref, () =>
          files?.[ref.sha256] ? readUnchanged(files[ref.sha256] as string, ref) : undefined,
        );
    }
  }

  keepFilesOf({ trace, variants }: Executed): void {
    for (const ref of fileRefsIn([trace, variants])) this.#writer.keep(ref, () => this.#sent.read(ref.sha256));
  }

  /** Tells the judges of a stored attempt where its files are. */
  over(executor: Executor): Executor {
    return {
      stop: (problem) => executor.stop(problem),
      execute: (order) => executor.execute(order.stored ? withStoredFiles(order, this.#project) : order),
    };
  }
}

export function withStoredFiles(order: AttemptOrder, project: ProjectMedia): AttemptOrder {
  return { ...order, storedFiles: project.pathsFor([order.stored, order.case]) };
}
