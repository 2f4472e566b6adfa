/** Replaces each `{ $file: path }` of a case with a reference that holds the hash of the file's content. */
import { readFileSync, statSync } from "node:fs";
import { dirname, extname, relative, sep } from "node:path";
import { isWithin } from "../../base/files.js";
import {
  type FileRef,
  findAll,
  isImage,
  MAX_FILE_MEGABYTES,
  namesFile,
  PDF,
  replaceAll,
  signedType,
  UNKNOWN_TYPE,
} from "../../base/media.js";
import { fileRefOf } from "../../base/media-folder.js";
import { messageOf } from "../../base/text.js";
import { isFile, pathFrom, reportMissing } from "../files/paths.js";
import { foldersUpToRepository } from "../files/project.js";
import type { CaseForm } from "../schema/case.js";
import { type Faults, type FieldLocation, inside } from "./faults.js";

const FIELDS = ["input", "turns", "history", "context", "reference", "variants"] as const;
const MAX_CASE_MEGABYTES = 50;
const OFFICE = "application/vnd.openxmlformats-officedocument";

const TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".heic": "image/heic",
  ".tif": "image/tiff",
  ".tiff": "image/tiff",
  ".svg": "image/svg+xml",
  ".pdf": PDF,
  ".txt": "text/plain",
  ".log": "text/plain",
  ".md": "text/markdown",
  ".csv": "text/csv",
  ".tsv": "text/tab-separated-values",
  ".htm": "text/html",
  ".html": "text/html",
  ".xml": "text/xml",
  ".json": "application/json",
  ".yaml": "application/yaml",
  ".yml": "application/yaml",
  ".docx": `${OFFICE}.wordprocessingml.document`,
  ".xlsx": `${OFFICE}.spreadsheetml.sheet`,
  ".pptx": `${OFFICE}.presentationml.presentation`,
  ".mp3": "audio/mpeg",
  ".wav": "audio/wav",
  ".mp4": "video/mp4",
};

/** Reads each file once, however many cases name it. */
export class CaseFiles {
  readonly #faults: Faults;
  readonly #suiteFile: string;
  readonly #known = new Map<string, FileRef | undefined>();
  #project: string | undefined;

  constructor(suiteFile: string, faults: Faults) {
    this.#suiteFile = suiteFile;
    this.#faults = faults;
  }

  /** `files` has each file's path by its hash. */
  resolve(written: CaseForm, place: FieldLocation): { form: CaseForm; files?: Record<string, string> } {
    // A kept case holds what someone sent in production, which must not choose a file to be read.
    const fields = written.kept
      ? []
      : FIELDS.filter((field) => typeof written[field] === "object" && findAll(written[field], namesFile).length > 0);
    if (fields.length === 0) return { form: written };

    const form: Record<string, unknown> = { ...written };
    const files: Record<string, string> = {};
    let size = 0;
    for (const field of fields) {
      const at = inside(place, field);
      form[field] = replaceAll(written[field], namesFile, (named) => {
        const path = this.#pathOf(named, at);
        const ref = path && this.#refOf(path, at);
        if (!ref) return null;
        files[ref.sha256] = path;
        size += ref.size;
        return { ...ref, $file: relative(dirname(place.file), path).replaceAll(sep, "/") };
      });
    }
    if (size > MAX_CASE_MEGABYTES * 1e6)
      this.#faults.add(
        place,
        "invalid",
        `has over ${MAX_CASE_MEGABYTES} MB of files.`,
        "Give it fewer or smaller ones.",
      );
    return { form: form as CaseForm, files };
  }

  #pathOf({ $file, ...rest }: { $file: unknown }, place: FieldLocation): string | undefined {
    const [other] = Object.keys(rest);
    if (other !== undefined) {
      const hint = `Give the file a key of its own, as in { ${other}: …, photo: { $file: photo.png } }.`;
      return void this.#faults.add(place, "invalid", `has \`${other}\` beside \`$file\`.`, hint);
    }
    if (typeof $file !== "string" || $file.trim() === "" || /^[a-z]+:\/\//i.test($file))
      return void this.#faults.add(
        place,
        "invalid",
        "has a `$file` that is not a path.",
        "Name one file on this machine.",
      );
    // A table that was saved on Windows may run anywhere.
    const path = pathFrom(place, $file.replaceAll("\\", "/"));
    if (place.file === this.#suiteFile || this.#isOpenTo(place.file, path)) return path;
    const hint = "Move the file into the project or beside its cases, or link its folder there.";
    return void this.#faults.add(place, "invalid", `names ${path}, which is hidden or outside the project.`, hint);
  }

  /** A file of cases may hold strangers' words, which must not send a file such as `.env` to a model or a report. */
  #isOpenTo(caseFile: string, path: string): boolean {
    this.#project ??= foldersUpToRepository(dirname(this.#suiteFile)).at(-1) as string;
    const isHidden = (folder: string): boolean => `${sep}${relative(folder, path)}`.includes(`${sep}.`);
    return [dirname(caseFile), this.#project].some((folder) => isWithin(path, folder) && !isHidden(folder));
  }

  #refOf(path: string, place: FieldLocation): FileRef | undefined {
    if (!this.#known.has(path)) this.#known.set(path, this.#read(path, place));
    return this.#known.get(path);
  }

  #read(path: string, place: FieldLocation): FileRef | undefined {
    const refuse = (cause: string, hint?: string): undefined =>
      void this.#faults.add(place, "invalid", `names ${path}, which ${cause}.`, hint);
    if (!isFile(path)) return void reportMissing("file", path, place, this.#faults);
    if (statSync(path).size > MAX_FILE_MEGABYTES * 1e6)
      return refuse(`is over ${MAX_FILE_MEGABYTES} MB`, "Make it smaller, or hand it to the agent in a `workdir`.");
    let bytes: Buffer;
    try {
      bytes = readFileSync(path);
    } catch (thrown) {
      return refuse(`cannot be read: ${messageOf(thrown)}`);
    }
    if (bytes.toString("latin1", 0, 23) === "version https://git-lfs")
      return refuse("is a Git LFS pointer", "Fetch the file with: git lfs pull");
    // A broken image or PDF may be the point of a case, so it is handed over, though not under that type.
    const mediaType = TYPES[extname(path).toLowerCase()] ?? UNKNOWN_TYPE;
    const isBroken = (isImage({ mediaType }) || mediaType === PDF) && !signedType(bytes);
    if (isBroken) this.#faults.warn(place, "invalid", `names ${path}, whose content is not ${mediaType}.`);
    return fileRefOf(path, bytes, isBroken ? UNKNOWN_TYPE : mediaType);
  }
}
