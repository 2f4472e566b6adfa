import { TICKS } from "../steps.js";

/** A case, its conversations, and two of them side by side. */
export const TRACE_STYLE = `
.case-head h2 { font-size: 1.375rem; line-height: 1.3; letter-spacing: -.01em; overflow: clip; }
.case-head p { margin: .25rem 0 .75rem; }
.definition { padding: .5rem .875rem; }
.definition .facts { margin: .625rem 0 .25rem; }
.tabs { display: flex; flex-wrap: wrap; gap: 0 .25rem; margin: .75rem 0 1.25rem; border-bottom: 1px solid var(--line); }
.tabs a { display: flex; align-items: center; gap: .375rem; margin-bottom: -1px; padding: .5rem .625rem; border-bottom: 2px solid transparent; color: var(--muted); font-size: .875rem; font-weight: 500; text-decoration: none; }
.tabs a:hover { color: var(--ink); }
.tabs [aria-current] { border-color: var(--accent); color: var(--ink); }
.attempt-head { display: flex; flex-wrap: wrap; align-items: center; gap: .25rem .75rem; margin-bottom: .75rem; }
.attempt-head h3, .heads h4 { display: flex; align-items: center; gap: .5rem; }
.checks { margin-bottom: .75rem; overflow: clip; font-size: .875rem; }
.checks > li { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .625rem; padding: .5rem .75rem; }
.checks > li + li { border-top: 1px solid var(--line); }
.checks > :is(.failed, .error) { box-shadow: inset 3px 0 var(--mark); }
.clauses { padding-left: 1.125rem; list-style: disc; }
.checks .chips { margin-top: .25rem; }
.path { margin: .75rem .5rem .75rem 0; gap: .375rem 1.125rem; }
.path .chip { position: relative; font: var(--mono); font-size: .75rem; }
.path .chip:not(:last-child)::after { content: "›"; position: absolute; right: -.85rem; color: var(--muted); }

.fold > summary { display: flex; align-items: baseline; gap: .5rem; color: var(--muted); font-size: .875rem; white-space: nowrap; }
.fold > summary::before { content: "▸"; flex: none; width: .625rem; }
.fold[open] > summary::before { content: "▾"; }
.fold > summary:hover { color: var(--ink); }
.fold > summary > span { flex: 1; width: 0; overflow: hidden; text-overflow: ellipsis; }
.fold[open] > summary > span { visibility: hidden; }
.fold > summary > small { font-size: .75rem; }
.fold.code > summary > span { font: var(--mono); }
.fold > :is(pre, .prose) { margin: .25rem 0; padding: .5rem .75rem; border-radius: 6px; background: var(--soft); }
.long > summary { display: block; }
.long > summary > small { color: var(--accent); }
.long > summary > small::before { content: "Show all "; }
.long[open] > summary > small::before { content: "Fold "; }
.long[open] > summary > span { display: none; }

.talk { margin: 1.25rem 0; }
.line { display: grid; grid-template-columns: 4.5rem minmax(0, 1fr); gap: 0 .75rem; margin: .5rem 0; }
.line > b { padding-top: .5625rem; color: var(--muted); font-size: .75rem; text-align: right; text-transform: capitalize; }
.line > div { padding: .4375rem .875rem; border: 1px solid transparent; border-radius: 8px; }
.line .prose { max-width: 52rem; }
.user > b { color: var(--accent); }
.user > div { background: var(--accent-soft); }
.agent > b { color: var(--ink); }
.agent > div { border-color: var(--line); background: var(--card); }
.line.silent { margin: .25rem 0 -.25rem; }
.silent > b { padding-top: 0; color: var(--muted); }
.silent > div { padding-block: 0; border-block: 0; border-color: transparent; background: none; }
.past > div { border: 1px dashed var(--line); color: var(--muted); }
.call > div { background: var(--soft); }
.call.failed > div { box-shadow: inset 3px 0 var(--mark); }
.call .fold > pre { background: var(--card); }
.call .badge:not(.bad) { background: var(--card); }
.call-head { display: flex; flex-wrap: wrap; align-items: center; gap: 0 .5rem; }
.call-head > code { font-size: .875rem; font-weight: 700; }
.call-head .meta { margin: 0 0 0 auto; }
.arguments { display: flex; flex-wrap: wrap; gap: 0 1.25rem; }
.arguments > div { display: flex; align-items: baseline; gap: .5rem; min-width: 0; }
.arguments > details, .arguments > :has(details) { flex-basis: 100%; }
.arguments i { flex: none; max-width: 11rem; color: var(--muted); font: var(--mono); }
.arguments details, .result > * { flex: 1; min-width: 0; }
.result { display: flex; align-items: baseline; gap: .5rem; margin-top: .375rem; padding-top: .375rem; border-top: 1px solid var(--line); }
.result::before { content: "→"; color: var(--muted); }
.trouble { margin-top: .25rem; color: var(--bad); font-size: .875rem; }
.meta { display: flex; align-items: center; justify-content: space-between; gap: .75rem; margin-top: .25rem; color: var(--muted); font-size: .75rem; }
.silent .meta { margin: 0; }
.when { flex: none; display: grid; grid-template-columns: repeat(${TICKS}, 3px); height: 4px; border-radius: 2px; background: var(--line); }
.when::before { content: ""; border-radius: 2px; background: var(--muted); }
${Array.from({ length: TICKS }, (_, at) => `.from${at}::before { grid-column-start: ${at + 1}; } .to${at}::before { grid-column-end: ${at + 2}; }`).join("\n")}
.nested { margin-left: 5.25rem; padding-left: .5rem; border-left: 2px solid var(--line); }
.nested .nested { margin-left: 2rem; }
.nested > summary { color: var(--muted); font-size: .8125rem; }
.earlier > summary { margin-left: 6.125rem; }
.step:target > .line:last-child > div { outline: 2px solid var(--accent); }
.divider { display: flex; align-items: center; gap: .75rem; margin: 1rem 0 .5rem; color: var(--muted); font-size: .75rem; font-weight: 600; }
.divider::before, .divider::after { content: ""; flex: 1; border-top: 1px solid var(--line); }

.parting > h3 { margin-bottom: .75rem; font-size: 1.0625rem; font-weight: 500; }
.parting > h3 code { font-size: .9375rem; font-weight: 700; }
.fields { width: min(100%, 48rem); margin: .25rem auto .75rem; border-color: var(--warn-mark); table-layout: fixed; }
.fields :is(th, td) { padding-block: .25rem; }
.fields tbody * { font: var(--mono); }
.diff { margin-bottom: .75rem; overflow: clip; font-size: .875rem; }
.diff > p { padding: .5rem .875rem; }
.diff :is(del, ins) { display: block; padding: .25rem .875rem .25rem 2rem; text-indent: -1.125rem; font: var(--mono); white-space: pre-wrap; text-decoration: none; }
.diff small { display: inline-block; margin-left: .25rem; }
.diff del { background: var(--bad-soft); }
.diff ins { background: var(--good-soft); }
.diff del::before { content: "− "; }
.diff ins::before { content: "+ "; }
.row { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 1rem; }
.row .line { display: block; margin: .375rem 0; font-size: .875rem; }
.row .line > b { display: block; padding: 0 0 .125rem; text-align: left; }
.row :is(.call, .system, .silent) > b, .row .silent { display: none; }
.row .earlier > summary { margin: 0; }
.heads .side { padding: .625rem .875rem; border: 1px solid var(--line); border-top: 3px solid var(--mark); border-radius: 8px; background: var(--card); }
.heads h4 a { text-decoration: none; }
.aside { margin: .375rem 0; padding: 0 .875rem; }
.aside[open] { padding: 0; }
.only { margin-top: .25rem; font-size: .8125rem; }
.before > summary { margin: .5rem auto 0; }
.differs .call > div { box-shadow: inset 3px 0 var(--warn-mark); }
.divider.fork { margin-top: .5rem; color: var(--warn); }
.divider.fork::before, .divider.fork::after { border-color: var(--warn-mark); }
.row.fork .line:last-child { display: block; }
.row.fork .line:last-child > div { border-color: var(--mark); background: var(--tone-soft); box-shadow: none; }
.row.fork .side:empty::after { content: "No call here"; display: block; padding: .75rem; color: var(--muted); font-style: italic; }

@media (max-width: 40rem) {
  .line { display: block; }
  .line > b { display: block; padding: 0 0 .125rem; text-align: left; }
  :is(.silent, .system) > b, .when, .fold:not([open]) > summary > small { display: none; }
  .line > div { padding-inline: .625rem; }
  .nested, .nested .nested, .earlier > summary { margin-left: .125rem; }
  .definition .facts { grid-template-columns: minmax(0, 1fr); }
  .row { grid-template-columns: minmax(0, 1fr); gap: .375rem; margin-bottom: .375rem; }
  .row:not(.heads) .side { padding-left: .5rem; border-left: 3px solid var(--mark); }
  .row:not(.heads) .side::before { content: attr(data-title); color: var(--tone); font-size: .75rem; font-weight: 600; }
  .row:not(.heads, .fork) .side:not(:has(> :not(.silent))) { display: none; }
}
`;
