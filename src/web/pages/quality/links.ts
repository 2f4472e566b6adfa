import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Query, runPath, type SiteInfo, urlOf } from "../../site.js";

export function agentUrl(site: SiteInfo, agent: string, query?: Query): string {
  return urlOf(site, `/agents/${encodeURIComponent(agent)}`, query);
}

export function findingUrl(site: SiteInfo, id: string): string {
  return urlOf(site, `/findings/${id}`);
}

/** The series outlives a run's folder. */
export function runUrl(site: SiteInfo, id: string): string | undefined {
  return existsSync(join(site.catalog.folder, id)) ? urlOf(site, runPath(id)) : undefined;
}
