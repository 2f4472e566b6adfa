/** The one-file report around its cases: the overview, and the list beside it. */
import { raw } from "hono/html";
import type { RunHead } from "../../../run/artifact.js";
import { aboutRun } from "../../words.js";
import { CaseFilters, CaseList } from "../case-list.js";
import type { CaseDigest, RunDigest } from "../digest.js";
import { moment, Overview } from "../overview.js";
import { Page } from "../page.js";
import { dotted, type Html } from "../parts.js";
import { name } from "../value.js";
import { SCRIPT } from "./script.js";
import { FILE_STYLE } from "./style.js";

/** Stands where the cases go. Escaped text cannot hold it. */
export const CASES_MARK = "<!--cases-->";

interface ShellProps {
  head: RunHead;
  digest: RunDigest;
  listed: CaseDigest[];
  /** What the file lacks. */
  notices: string[];
}

export function Shell({ head, digest, listed, notices }: ShellProps): Html {
  const nav = (
    <>
      <h1>{name(head.suite)}</h1>
      <p class="about">{dotted([...aboutRun(head).map(name), moment(head.startedAt)])}</p>
      <a href="#overview">Overview</a>
      <a href="#cases">Cases</a>
    </>
  );
  return (
    <Page title={`${name(head.suite)} · Stillpass`} nav={nav} style={FILE_STYLE} script={SCRIPT}>
      <div class="frame">
        <main>
          <div id="overview">
            {notices.map((notice) => (
              <p class="notice warn">{notice}</p>
            ))}
            <Overview head={head} digest={digest} />
          </div>
          {raw(CASES_MARK)}
        </main>
        <nav id="cases" aria-label="Cases">
          <div class="controls">
            <input
              type="search"
              placeholder="Search names and traces ( / )"
              aria-label="Search names and traces"
              hidden
            />
            <CaseFilters cases={listed} />
            <p class="about" role="status" />
          </div>
          <CaseList cases={listed} />
          <p class="keys" hidden>
            <kbd>j</kbd> <kbd>k</kbd> case · <kbd>h</kbd> <kbd>l</kbd> attempt · <kbd>e</kbd> expand all
          </p>
        </nav>
      </div>
    </Page>
  );
}
