/** The shell of every page. Its policy allows the page's own style and script, and no request but for the console's own images. */

import { hash } from "node:crypto";
import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { ARTIFACT_KIND } from "../../artifact/index.js";
import BASE_STYLE from "./assets/base.css?raw";
import KEYS_SCRIPT from "./assets/keys.browser.js?raw";
import OVERVIEW_STYLE from "./assets/overview.css?raw";
import TRACE_STYLE from "./assets/trace.css?raw";
import { FILTERS } from "./case-list.js";
import type { Html } from "./components.js";
import { TICKS } from "./steps.js";

interface PageProps {
  title: string;
  /** The bar at the top. */
  nav: Child;
  /** What it adds to those of every page. Our own text, never a user's: it is not escaped. */
  style: string;
  script?: string;
  /** A server says in a header what referrer to send. */
  served?: boolean;
  children: Child;
}

/** A page's policy allows no inline style, so each filter and each tick of a timeline has a rule. */
const GENERATED_STYLE = [
  `.when { --ticks: ${TICKS}; }`,
  ...Object.keys(FILTERS).map(
    (name) => `nav:has([value=${name}]:checked) .case-list > :not([data-is~=${name}]) { display: none; }`,
  ),
  ...Array.from(
    { length: TICKS },
    (_, at) => `.from${at}::before { grid-column-start: ${at + 1}; } .to${at}::before { grid-column-end: ${at + 2}; }`,
  ),
].join("\n");

const sheetWith = (style: string): string => BASE_STYLE + OVERVIEW_STYLE + TRACE_STYLE + GENERATED_STYLE + style;

export function policyOf(style: string, script: string, served?: boolean): string {
  const allow = (source: string): string => `'sha256-${hash("sha256", source, "base64")}'`;
  return `default-src 'none'; style-src ${allow(sheetWith(style))}; script-src ${allow(KEYS_SCRIPT + script)}; img-src ${served ? "'self' data:" : "blob:"}; base-uri 'none'; form-action 'self'`;
}

export function Page({ title, nav, style, script = "", served, children }: PageProps): Html {
  return (
    <>
      {raw("<!doctype html>")}
      {/* The kind lets a later command know this file as one that it may overwrite. */}
      <html lang="en" data-kind={ARTIFACT_KIND}>
        <head>
          <meta charset="utf-8" />
          <meta http-equiv="Content-Security-Policy" content={policyOf(style, script, served)} />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          {!served && <meta name="referrer" content="no-referrer" />}
          {/* A browser would ask for an icon, without the token. */}
          {served && <link rel="icon" href="data:," />}
          <title>{title}</title>
          <style>{raw(sheetWith(style))}</style>
        </head>
        <body>
          <header class="bar">{nav}</header>
          {children}
          <script>{raw(KEYS_SCRIPT + script)}</script>
        </body>
      </html>
    </>
  );
}
