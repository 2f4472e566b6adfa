/** Tells which files of a project have other contents than before. */
import { hash } from "node:crypto";
import { type Dirent, type FSWatcher, readdirSync, readFileSync, statSync, watch } from "node:fs";
import { basename, join } from "node:path";
import { usageError } from "../base/errors.js";
import { isWithin } from "../base/files.js";
import { formatCount, messageOf } from "../base/text.js";
import { isSkipped } from "../suite/files/project.js";

export interface FileChange {
  path: string;
  /** Missing for a file that is new. */
  before: Stamp | undefined;
  removed: boolean;
}

interface Stamp {
  size: number;
  changedAt: number;
  contents: string;
}

interface Folder {
  watcher: FSWatcher | undefined;
  files: Map<string, Stamp>;
  below: Set<string>;
}

/** Larger files count as changed whenever they are written. */
const MAX_HASHED_SIZE = 1_000_000;
const MAX_FILES = 200_000;
/** The dot folders from which agents read their skills. */
const SKILL_FOLDERS = new Set([".claude", ".agents"]);

/**
 * Watches folders and not files, since an editor replaces a file when it saves. Node's own recursive watch would follow
 * all of `node_modules` on Linux.
 */
export class FileTree {
  readonly #root: string;
  readonly #onStir: () => void;
  readonly #folders = new Map<string, Folder>();
  /** The folders that were asked for, and whether with all below them. */
  readonly #wanted = new Map<string, boolean>();
  readonly #stirred = new Set<string>();
  #files = 0;

  constructor(root: string, onStir: () => void) {
    this.#root = root;
    this.#onStir = onStir;
  }

  /** From now on. It may be one that is otherwise skipped, such as `dist`. */
  add(folder: string, deep: boolean): void {
    if (deep || !this.#wanted.has(folder)) this.#wanted.set(folder, deep);
    if (!this.#folders.has(folder)) this.#read(folder, []);
  }

  /** Since the last call. */
  changes(): FileChange[] {
    const changes: FileChange[] = [];
    for (const folder of this.#stirred) this.#read(folder, changes);
    this.#stirred.clear();
    // A build removes its folder, and makes it again.
    for (const folder of this.#wanted.keys()) if (!this.#folders.has(folder)) this.#read(folder, changes);
    return changes;
  }

  close(): void {
    for (const { watcher } of this.#folders.values()) watcher?.close();
  }

  #read(path: string, changes: FileChange[]): void {
    const earlier = this.#folders.get(path);
    // A folder that was replaced needs a new watcher. It begins before the listing, so that nothing falls between them.
    const folder: Folder = { watcher: this.#watch(path), files: new Map(), below: new Set() };
    earlier?.watcher?.close();
    if (folder.watcher) this.#folders.set(path, folder);
    else this.#folders.delete(path);

    const entries = entriesOf(path);
    for (const { name } of entries.filter((entry) => !entry.isDirectory())) {
      const before = earlier?.files.get(name);
      const stamp = stampOf(join(path, name), before);
      if (!stamp) continue;
      folder.files.set(name, stamp);
      if (stamp.contents !== before?.contents) changes.push({ path: join(path, name), before, removed: false });
    }
    for (const [name, before] of earlier?.files ?? [])
      if (!folder.files.has(name)) changes.push({ path: join(path, name), before, removed: true });
    this.#count(folder.files.size - (earlier?.files.size ?? 0), path);

    folder.below = new Set(entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(path, name)));
    for (const one of folder.below) if (!this.#folders.has(one) && this.#covers(one)) this.#read(one, changes);
    for (const one of earlier?.below ?? [])
      if (!folder.below.has(one) && this.#folders.has(one)) this.#read(one, changes);
  }

  #covers(folder: string): boolean {
    if (isSkipped(folder, this.#root) && !SKILL_FOLDERS.has(basename(folder))) return false;
    return [...this.#wanted].some(([top, deep]) => deep && isWithin(folder, top));
  }

  #watch(folder: string): FSWatcher | undefined {
    const stir = (): void => {
      this.#stirred.add(folder);
      this.#onStir();
    };
    try {
      return watch(folder, stir).on("error", stir);
    } catch (thrown) {
      const { code } = thrown as NodeJS.ErrnoException;
      if (code !== "ENOSPC" && code !== "EMFILE") return undefined;
      const hint = "Raise the system's limit (fs.inotify.max_user_watches on Linux), or watch one package at a time.";
      throw usageError("watch.too-large", `It cannot be watched: ${messageOf(thrown)}.`, { file: folder, hint });
    }
  }

  #count(more: number, folder: string): void {
    this.#files += more;
    if (this.#files <= MAX_FILES) return;
    throw usageError("watch.too-large", `With this folder, there are over ${formatCount(MAX_FILES)} files to watch.`, {
      file: folder,
      hint: "Move data out of the package, or into a folder whose name starts with a dot.",
    });
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** `undefined` for what is gone, unreadable or no file. */
function stampOf(path: string, before: Stamp | undefined): Stamp | undefined {
  try {
    const stats = statSync(path);
    const { size, ctimeMs: changedAt } = stats;
    if (!stats.isFile()) return undefined;
    if (size === before?.size && changedAt === before.changedAt) return before;
    const contents = size > MAX_HASHED_SIZE ? `${size} ${changedAt}` : hash("sha1", readFileSync(path), "base64");
    return { size, changedAt, contents };
  } catch {
    return undefined;
  }
}
