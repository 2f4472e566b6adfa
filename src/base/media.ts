/** Images and documents, with their content or as a reference to it. */
import { groupBy } from "./group-by.js";
import { isObject, mapValues } from "./json.js";

/** A file with its content. */
export interface Media {
  mediaType: string;
  base64: string;
  name?: string;
}

/** A file of a case, as its agent and its checks get it. */
export interface InputFile extends Media {
  /** Without its folder. */
  name: string;
  /** Absolute. */
  path: string;
}

/** What cases and traces hold in place of a file. */
export type FileRef = {
  /** Its path as the case gives it, or else its name. */
  $file: string;
  mediaType: string;
  size: number;
  sha256: string;
};

export const MAX_FILE_MEGABYTES = 20;
export const PDF = "application/pdf";
export const UNKNOWN_TYPE = "application/octet-stream";
export const SHA256 = /^[\da-f]{64}$/;
export const MEDIA_TYPE = /^[a-z]{1,20}\/[\w.+-]{1,100}$/;

const SIGNATURES: [mediaType: string, hex: RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
  [PDF, /^255044462d/],
];

/** The type of an image or a PDF, by its first bytes. */
export function signedType(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

type Typed = Pick<Media, "mediaType">;

/** One that models take, and that runs nothing in a browser. SVG is text. */
export const isImage = ({ mediaType }: Typed): boolean => /^image\/(png|jpeg|gif|webp)$/.test(mediaType);

export const isText = ({ mediaType }: Typed): boolean => /^text\/|[/+](json|xml|yaml)$/.test(mediaType);

export const nameOf = ({ $file }: Pick<FileRef, "$file">): string => $file.slice($file.lastIndexOf("/") + 1);

/** A file as a suite names it, or a reference to it. */
export const namesFile = (value: unknown): value is { $file: unknown } => isObject(value) && "$file" in value;

export function isFileRef(value: unknown): value is FileRef {
  if (!namesFile(value) || Object.keys(value).length !== 4) return false;
  const { $file, mediaType, size, sha256 } = value as FileRef;
  const areTexts = [$file, mediaType, sha256].every((field) => typeof field === "string");
  return areTexts && typeof size === "number" && MEDIA_TYPE.test(mediaType) && SHA256.test(sha256);
}

export function isInputFile(value: unknown): value is InputFile {
  if (!isObject(value) || typeof value.base64 !== "string") return false;
  return [value.name, value.mediaType, value.path].every((field) => typeof field === "string");
}

type Guard<Found> = (value: unknown) => value is Found;

/** In order, and at any depth. */
export function findAll<Found>(value: unknown, isSought: Guard<Found>): Found[] {
  const found: Found[] = [];
  for (const pending = [value]; pending.length > 0; ) {
    const next = pending.pop();
    if (typeof next !== "object" || next === null) continue;
    if (isSought(next)) found.push(next);
    else for (const child of Object.values(next).reverse()) pending.push(child);
  }
  return found;
}

/** Returns the value itself when it holds nothing to replace. */
export function replaceAll<T, Found>(value: T, isSought: Guard<Found>, replace: (found: Found) => unknown): T {
  const visit = (item: unknown): unknown => {
    if (isSought(item)) return replace(item);
    return Array.isArray(item) ? item.map(visit) : isObject(item) ? mapValues(item, visit) : item;
  };
  return findAll(value, isSought).length > 0 ? (visit(value) as T) : value;
}

/** Each file once. */
export function fileRefsIn(value: unknown): FileRef[] {
  const refs = findAll(value, isFileRef);
  return refs.length < 2
    ? refs
    : [...groupBy(refs, ({ sha256 }) => sha256).values()].map(([first]) => first as FileRef);
}

/** For people to read. */
export function withFileNames<T>(value: T): T {
  return replaceAll(value, isFileRef, ({ $file }) => `[file ${$file}]`);
}
