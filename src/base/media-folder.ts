import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "./files.js";
import {
  type FileRef,
  isText,
  MAX_FILE_MEGABYTES,
  MEDIA_TYPE,
  type Media,
  SHA256,
  signedType,
  UNKNOWN_TYPE,
} from "./media.js";

export function fileRefOf($file: string, bytes: Buffer, statedType: string): FileRef {
  const isStated = MEDIA_TYPE.test(statedType) && statedType !== UNKNOWN_TYPE;
  // As text, a file such as source code is masked when it is stored, and a judge can read it.
  const unstated = (): string => (isUtf8(bytes) && !bytes.includes(0) ? "text/plain" : UNKNOWN_TYPE);
  const mediaType = signedType(bytes) ?? (isStated ? statedType : unstated());
  return { $file, mediaType, size: bytes.length, sha256: hash("sha256", bytes) };
}

/** `undefined` when the file is gone, or was edited since the reference was made. */
export function readUnchanged(path: string, { sha256 }: FileRef): Buffer | undefined {
  const bytes = existsSync(path) ? readFileSync(path) : undefined;
  return bytes && hash("sha256", bytes) === sha256 ? bytes : undefined;
}

/** The folder `media` of a run, or of a command's scratch folder. Each file is named by the hash of its content. */
export class MediaFolder {
  readonly path: string;
  readonly #mask: (text: string) => string;

  constructor(parent: string, mask = (text: string): string => text) {
    this.path = join(parent, "media");
    this.#mask = mask;
  }

  pathOf(sha256: string): string {
    if (!SHA256.test(sha256)) throw new Error(`"${sha256}" is not the hash of a file`);
    return join(this.path, sha256);
  }

  list(): string[] {
    return existsSync(this.path) ? readdirSync(this.path).filter((name) => SHA256.test(name)) : [];
  }

  has(sha256: string): boolean {
    return existsSync(this.pathOf(sha256));
  }

  read(sha256: string): Buffer | undefined {
    return this.has(sha256) ? readFileSync(this.pathOf(sha256)) : undefined;
  }

  /** A file past the limit gets its reference, and is not stored. */
  readonly add = ({ mediaType, base64, name }: Media): FileRef => {
    const bytes = Buffer.from(base64, "base64");
    const ref = fileRefOf(name ?? (mediaType.startsWith("image/") ? "image" : "file"), bytes, mediaType);
    if (ref.size <= MAX_FILE_MEGABYTES * 1e6) this.write(ref, bytes);
    return ref;
  };

  /** A text is masked, and keeps the hash that it had. */
  write(ref: FileRef, bytes: Buffer): void {
    if (this.has(ref.sha256)) return;
    const text = isText(ref) ? bytes.toString() : "";
    const masked = this.#mask(text);
    writeWhole(this.pathOf(ref.sha256), [masked === text ? bytes : masked]);
  }
}
