/** Reads the files that an attempt's references stand for. */
import { existsSync, readFileSync } from "node:fs";
import { type FileRef, type InputFile, isFileRef, nameOf, replaceAll } from "../../../base/media.js";
import { MediaFolder, readUnchanged } from "../../../base/media-folder.js";
import type { AttemptOrder } from "../../protocol.js";
import { AttemptAborted } from "./context.js";

/** The value with an `InputFile` in place of each of the case's files. */
export function withInputFiles<T>(value: T, { case: { files } }: AttemptOrder): T {
  if (!files) return value;
  return replaceAll(value, isFileRef, (ref): InputFile | FileRef => {
    const path = files[ref.sha256];
    if (path === undefined) return ref;
    const bytes = readUnchanged(path, ref);
    if (bytes) return { name: nameOf(ref), mediaType: ref.mediaType, base64: bytes.toString("base64"), path };
    const message = `${ref.$file} was changed or removed during the run.`;
    const hint = "An agent that edits its files needs a `workdir`.";
    throw new AttemptAborted({ status: "error", reason: message, halt: { code: "run.file-changed", message, hint } });
  });
}

/** The content of a case's file, of one that the agent sent, or of one that a run has stored. */
export function contentOf(ref: FileRef, order: AttemptOrder, scratch: string): Buffer | undefined {
  const [own, stored] = [order.case.files?.[ref.sha256], order.storedFiles?.[ref.sha256]];
  if (own) return readUnchanged(own, ref);
  return stored && existsSync(stored) ? readFileSync(stored) : new MediaFolder(scratch).read(ref.sha256);
}
