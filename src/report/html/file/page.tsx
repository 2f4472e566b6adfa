/** What the one-file reports of a run and of a comparison have in common. */

import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import FILES_SCRIPT from "../assets/files.browser.js?raw";
import SCRIPT from "../assets/report.browser.js?raw";
import { dotted, type Html, Notice } from "../components.js";
import { Page } from "../page.js";
import { name } from "../value.js";

/** Stands where the cases go. Escaped text cannot hold it. */
export const CASES_MARK = "<!--cases-->";

/** This style shows the case and the panel that the address names, or else the overview. */
const STYLE = `
::highlight(match) { background: #ffe066; color: #1b1f24; }

.case, .panel, main:has(.case:target, .case :target) #overview { display: none; }
.case:target, .case:has(:target), .case:target .first, .panel:target, .panel:has(:target) { display: block; }
#overview, .case, .panel { scroll-margin-top: 100rem; }

@media (max-width: 60rem) {
  main:has(.case:target, .case :target) + #cases { display: none; }
}
@media print {
  .frame { display: block; }
  #cases, .bar a { display: none; }
}
`;

interface FileProps {
  suite: string;
  about: string[];
  /** What the file lacks. */
  notices: (string | false | undefined)[];
  overview: Child;
  /** The list of cases, beside what is being read. */
  list?: Child;
}

export function FilePage({ suite, about, notices, overview, list }: FileProps): Html {
  const nav = (
    <>
      <h1>{name(suite)}</h1>
      <p class="about">{dotted(about.map(name))}</p>
      <a href="#overview" data-key="o">
        Overview
      </a>
      {list && <a href="#cases">Cases</a>}
    </>
  );
  return (
    <Page title={`${name(suite)} · Stillpass`} nav={nav} style={STYLE} script={FILES_SCRIPT + (list ? SCRIPT : "")}>
      <div class={list ? "frame" : undefined}>
        <main>
          <div id="overview">
            {notices.map((notice) => notice && <Notice tone="warn" text={notice} />)}
            {overview}
          </div>
          {raw(CASES_MARK)}
        </main>
        {list}
      </div>
    </Page>
  );
}
