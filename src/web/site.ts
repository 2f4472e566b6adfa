/** What every page knows of the console that serves it. */
import type { Project } from "../store/project.js";
import type { Identity } from "../store/roles.js";
import type { Catalog } from "./catalog.js";
import type { Labelling } from "./labelling.js";
import type { Launches } from "./launches.js";

export interface Site {
  /** What every link and form carries, in a console for one person. A team signs in instead. */
  token: string | undefined;
  viewer: Identity;
  /** The project's. */
  root: string;
  labeler: string;
  catalog: Catalog;
  labelling: Labelling;
  launches: Launches;
  /** Its config and history, opened on first use. */
  project(): Promise<Project>;
}

export type Query = Record<string, string | number | undefined>;

/** What an address or a form asks for. */
export type Asked = Partial<Record<string, string>>;

/** What a link or a form carries: all that is no default, and the token. A cookie would reach other local servers too. */
export function carried({ token, labeler }: Site, query: Query): [string, string][] {
  const isDefault = (key: string, value: Query[string]): boolean => !value || (key === "labeler" && value === labeler);
  return Object.entries({ ...query, token }).flatMap(([key, value]) =>
    isDefault(key, value) ? [] : [[key, String(value)]],
  );
}

export function urlOf(site: Site, path: string, query: Query = {}): string {
  const search = String(new URLSearchParams(carried(site, query)));
  return search ? `${path}?${search}` : path;
}

export function runPath(key: string, ...rest: (string | number)[]): string {
  return ["/runs", encodeURIComponent(key), ...rest].join("/");
}

export function comparisonPath(...parts: (string | number)[]): string {
  return ["/comparisons", ...parts.map(encodeURIComponent)].join("/");
}

export function comparisonUrl(site: Site, parts: (string | number)[], query?: Query): string {
  return urlOf(site, comparisonPath(...parts), query);
}
