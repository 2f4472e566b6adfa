import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { builtFile } from "../../base/package.js";

export interface ErrorLocation {
  /** The innermost frame in the user's own files. */
  file?: string;
  line?: number;
  stack?: string;
}

const FRAMES_KEPT = 8;
let sourceMap: SourceMap | undefined;

/** Where an error was thrown. The bundle's source map is read only now, since Node's own support slows every import. */
export function errorLocationOf(thrown: unknown, bundle: string | undefined): ErrorLocation {
  if (!(thrown instanceof Error) || !thrown.stack || !bundle) return {};
  const origin: ErrorLocation = {};
  const [bundleUrl, ownFiles] = [pathToFileURL(bundle).href, builtFile(".").href];
  const frames = thrown.stack
    .split("\n")
    .filter((line) => /^\s+at /.test(line) && !/node:|\(<anonymous>\)/.test(line) && !line.includes(ownFiles));
  const mapped = frames.map((frame) =>
    frame.trim().replace(/(file:\/\/.+):(\d+):(\d+)/, (place, url: string, line: string, column: string) => {
      if (url !== bundleUrl) return place;
      sourceMap ??= new SourceMap(JSON.parse(readFileSync(`${bundle}.map`, "utf8")));
      const entry = sourceMap.findEntry(Number(line) - 1, Number(column) - 1);
      if (!("originalSource" in entry)) return place;
      const file = resolve(dirname(bundle), decodeURIComponent(entry.originalSource));
      if (!origin.file) Object.assign(origin, { file, line: entry.originalLine + 1 });
      return `${file}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
    }),
  );
  return { ...origin, stack: mapped.slice(0, FRAMES_KEPT).join("\n") || undefined };
}
