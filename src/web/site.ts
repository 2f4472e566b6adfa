/** What every page knows of the console that serves it. */
import type { Catalog } from "./catalog.js";
import type { Labelling } from "./labelling.js";

export interface Site {
  token: string;
  /** The project's. */
  root: string;
  labeler: string;
  catalog: Catalog;
  labelling: Labelling;
}

export type Query = Record<string, string | number | undefined>;

/** What an address or a form asks for. */
export type Asked = Partial<Record<string, string>>;

export function given(query: Query): [string, string][] {
  return Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
}

/** The token travels in every address. A cookie would be sent to all other servers of this machine too. */
export function urlOf({ token }: Pick<Site, "token">, path: string, query: Query = {}): string {
  return `${path}?${new URLSearchParams(given({ ...query, token }))}`;
}

export function runPath(key: string, ...rest: (string | number)[]): string {
  return ["/runs", encodeURIComponent(key), ...rest].join("/");
}
