/** Serves the images and documents of runs. */
import { readFile } from "node:fs/promises";
import type { Hono } from "hono";
import { ProjectMedia } from "../../artifact/index.js";
import { UNKNOWN_TYPE } from "../../base/media.js";
import { harmlessType } from "../../report/html/file/embedded-files.js";
import type { View } from "../../report/html/view.js";
import type { Env } from "../server/guard.js";
import { found } from "../server/http-error.js";
import { type SiteInfo, urlOf } from "../site.js";

export function files(app: Hono<Env>, site: SiteInfo): void {
  app.get("/files/:sha256{[0-9a-f]{64}}", async (c) => {
    const bytes = await readFile(found(new ProjectMedia(site.root).find(c.req.param("sha256") ?? ""), "file"));
    const type = harmlessType(bytes);
    if (type === UNKNOWN_TYPE) c.header("Content-Disposition", "attachment");
    return c.body(bytes, 200, { "Content-Type": type });
  });
}

/** For one page. */
export function fileSources(site: SiteInfo): View["sourceOf"] {
  const project = new ProjectMedia(site.root);
  return ({ sha256 }) => (project.find(sha256) ? { url: urlOf(site, `/files/${sha256}`) } : { lacking: "not stored" });
}
