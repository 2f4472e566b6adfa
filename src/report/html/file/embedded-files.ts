/** The images and documents of a one-file report. It holds each once, and its script hands them to their places. */
import { readFileSync } from "node:fs";
import type { ProjectMedia } from "../../../artifact/index.js";
import { type FileRef, isImage, signedType, UNKNOWN_TYPE } from "../../../base/media.js";
import type { FileSource } from "../view.js";

/** Beside the page's own limit. */
const MAX_MEGABYTES = 24;

export class EmbeddedFiles {
  readonly #project: ProjectMedia;
  readonly #paths = new Map<string, string>();
  #room = MAX_MEGABYTES * 1e6;

  constructor(project: ProjectMedia) {
    this.#project = project;
  }

  /** The room goes to the files that are asked for first. */
  readonly sourceOf = ({ sha256, size }: FileRef): FileSource => {
    if (this.#paths.has(sha256)) return { embedded: true };
    const path = this.#project.find(sha256);
    if (path === undefined) return { lacking: "not stored" };
    if (size > this.#room)
      return { lacking: `left out to stay under ${MAX_MEGABYTES} MB of files; the console has it` };
    this.#room -= size;
    this.#paths.set(sha256, path);
    return { embedded: true };
  };

  *markup(): Iterable<string> {
    for (const [sha256, path] of this.#paths) {
      const bytes = readFileSync(path);
      yield `<template id="file-${sha256}" data-type="${harmlessType(bytes)}" data-base64="${bytes.toString("base64")}"></template>`;
    }
  }
}

/** By the content alone, so that no stated type makes a browser run a file. */
export function harmlessType(bytes: Buffer): string {
  const mediaType = signedType(bytes) ?? UNKNOWN_TYPE;
  return isImage({ mediaType }) ? mediaType : UNKNOWN_TYPE;
}
