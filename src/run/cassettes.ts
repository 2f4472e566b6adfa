import { basename, dirname, join } from "node:path";
import { Shelf, type ShelfOptions } from "../gateway/cassette/shelf.js";
import type { RunSelection } from "./options.js";

/** A suite's cassettes go by its file's name, since its imports may call a model before its own name is known. */
export function openShelf(
  file: string,
  { record, replay }: Pick<RunSelection, "record" | "replay">,
  options: Omit<ShelfOptions, "mode" | "folder">,
): Shelf {
  const chosen = record ?? replay;
  const folder = join(
    typeof chosen === "string" ? chosen : join(dirname(file), "cassettes"),
    basename(file).replace(/(\.eval)?\.\w+$/, ""),
  );
  return new Shelf({ ...options, mode: record ? "record" : "replay", folder });
}
