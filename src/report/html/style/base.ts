import { FILTERS } from "../case-list.js";

/** Colours, type, and the pieces that every page uses. */
export const BASE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f8; --card: #fff; --soft: #eff1f3; --line: #dee2e6; --ink: #1b1f24; --muted: #59636e;
  --accent: #2753c9; --accent-soft: #eaf0fe;
  --good: #15703a; --good-soft: #e2f5e8; --good-mark: #3aa565;
  --bad: #b8232b; --bad-soft: #fdebeb; --bad-mark: #e2555a;
  --warn: #825400; --warn-soft: #fcf2d7; --warn-mark: #e5ac2e;
  --mono: .8125rem/1.5 ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
  --bar: 3.25rem;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1216; --card: #171b21; --soft: #21262e; --line: #2f363f; --ink: #e4e8ed; --muted: #9ba6b2;
    --accent: #8db0ff; --accent-soft: #1b2740;
    --good: #62d08c; --good-soft: #14301f; --good-mark: #35a061;
    --bad: #ff8f8f; --bad-soft: #391c1f; --bad-mark: #dd575c;
    --warn: #ecc05a; --warn-soft: #342a11; --warn-mark: #cf9b26;
  }
}
*, ::before, ::after { box-sizing: border-box; }
html { scroll-padding-top: calc(var(--bar) + 1rem); -webkit-text-size-adjust: 100%; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere; font: .9375rem/1.5 system-ui, -apple-system, "Segoe UI", "Liberation Sans", sans-serif; }
h1, h2, h3, h4, p, ol, ul, dl, dd, figure, pre, fieldset { margin: 0; padding: 0; border: 0; }
ol, ul { list-style: none; }
h2 { font-size: 1.125rem; }
h3, h4 { font-size: 1em; }
h1, h2, h3, h4, b { font-weight: 600; }
small, figcaption { color: var(--muted); font-size: .8125rem; font-weight: 400; }
code, pre, kbd { font: var(--mono); }
pre, .prose, .data { white-space: pre-wrap; tab-size: 4; }
.prose { display: block; unicode-bidi: plaintext; overflow: clip; }
kbd { padding: 0 .25rem; border: 1px solid var(--line); border-radius: 4px; font-size: .6875rem; }
a[href] { color: var(--accent); text-underline-offset: .15em; }
a.quiet { color: inherit; text-decoration: none; }
a.quiet:hover { text-decoration: underline; }
:focus-visible, label:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 1px; }
[hidden] { display: none !important; }
summary { cursor: pointer; }
input[type=search] { width: 100%; padding: .4rem .6rem; border: 1px solid var(--line); border-radius: 6px; background: var(--page); color: inherit; font: inherit; }
::placeholder { color: var(--muted); }

.good, .passed { --tone: var(--good); --tone-soft: var(--good-soft); --mark: var(--good-mark); }
.bad, .failed { --tone: var(--bad); --tone-soft: var(--bad-soft); --mark: var(--bad-mark); }
.warn, .error { --tone: var(--warn); --tone-soft: var(--warn-soft); --mark: var(--warn-mark); }
.skipped, :where(.badge, .notice, .chip) { --tone: var(--muted); --tone-soft: var(--soft); --mark: var(--muted); }
:is(td > b, dd):is(.good, .bad, .warn) { color: var(--tone); font-weight: 600; }

.bar { position: sticky; top: 0; z-index: 2; height: var(--bar); display: flex; align-items: center; gap: 1rem; padding: 0 1rem; border-bottom: 1px solid var(--line); background: var(--card); white-space: nowrap; }
.bar h1 { font-size: 1.0625rem; }
.bar :is(h1, p) { overflow: hidden; text-overflow: ellipsis; }
.bar p { flex: 1; }
.bar a { flex: none; padding: .25rem 0; font-weight: 500; text-decoration: none; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.padded { display: grid; grid-template-columns: minmax(0, 1fr); gap: .75rem; align-content: start; padding: 1rem 1.25rem; }
.about, .example { color: var(--muted); font-size: .875rem; font-weight: 400; }
.cut { color: var(--muted); font-size: .8125rem; font-style: italic; }
.notice { margin-bottom: .75rem; padding: .5rem .75rem; border-radius: 6px; background: var(--tone-soft); color: var(--tone); font-size: .875rem; white-space: pre-wrap; }
.badge { display: inline-block; padding: .0625rem .5rem; border-radius: .75rem; background: var(--tone-soft); color: var(--tone); font-size: .75rem; font-weight: 500; }
.chips { display: flex; flex-wrap: wrap; align-items: center; gap: .375rem; }
.chip { padding: .125rem .5rem; border: 1px solid var(--line); border-radius: 6px; background: var(--card); font-size: .8125rem; text-decoration: none; }
a.chip { color: var(--ink); }
a.chip:hover { border-color: var(--accent); }
a.chip.bad { color: var(--tone); background: var(--tone-soft); }
.sign, a.sign { flex: none; display: inline-grid; place-items: center; width: 1.375rem; height: 1.375rem; border-radius: 6px; background: var(--tone-soft); color: var(--tone); font-size: .8125rem; font-weight: 700; line-height: 1; text-decoration: none; }
a.sign[href]:hover { box-shadow: inset 0 0 0 1px var(--tone); }
.dots { display: inline-flex; flex-wrap: wrap; align-items: center; gap: 2px; }
.more > summary { width: fit-content; padding: .375rem 0; color: var(--accent); font-size: .875rem; }

.facts { display: grid; grid-template-columns: fit-content(12rem) minmax(0, 1fr); gap: .25rem 1.25rem; font-size: .875rem; }
.facts > div { display: contents; }
dt { color: var(--muted); }
.facts dt { min-width: 5.5rem; }
table { width: 100%; border-spacing: 0; font-size: .875rem; }
th, td { padding: .5rem .875rem; text-align: left; vertical-align: top; font-weight: 400; }
thead th { color: var(--muted); font-size: .75rem; font-weight: 500; overflow-wrap: normal; }
tbody :is(th, td) { border-top: 1px solid var(--line); }
tbody th a { font-weight: 500; text-decoration: none; }
tbody th a:hover { text-decoration: underline; }
.below { color: var(--muted); font-size: .75rem; }
.below > span { display: inline-block; }

.filters { display: flex; flex-wrap: wrap; align-items: center; gap: .25rem; }
.filters :is(label, a) { position: relative; padding: .125rem .5rem; border: 1px solid var(--line); border-radius: 1rem; color: inherit; font-size: .8125rem; text-decoration: none; cursor: pointer; }
#cases .filters > * { text-transform: capitalize; }
.filters input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: inherit; }
.filters :is(label:has(:checked), [aria-current]) { border-color: var(--accent); background: var(--accent-soft); color: var(--accent); }
.case-list > li { position: relative; display: flex; flex-wrap: wrap; align-items: center; justify-content: flex-end; gap: .25rem .5rem; padding: .4rem .75rem; border-bottom: 1px solid var(--soft); font-size: .875rem; }
.case-list .name { flex: 1 1 8rem; color: inherit; text-decoration: none; overflow: clip; }
.case-list a.name::after { content: ""; position: absolute; inset: 0; }
.case-list .dots { position: relative; }
.case-list > li:hover { background: var(--soft); }
.case-list > li:has([aria-current]) { background: var(--accent-soft); box-shadow: inset 3px 0 var(--accent); }
${Object.keys(FILTERS)
  .map((filter) => `nav:has([value=${filter}]:checked) .case-list > :not([data-is~=${filter}]) { display: none; }`)
  .join("\n")}

.frame { display: grid; grid-template: "cases main" / 21rem minmax(0, 1fr); }
main { grid-area: main; width: 100%; max-width: 76rem; margin: 0 auto; padding: 1.5rem 2rem 4rem; }
#cases { grid-area: cases; position: sticky; top: var(--bar); height: calc(100vh - var(--bar)); display: flex; flex-direction: column; border-right: 1px solid var(--line); background: var(--card); }
#cases .controls { display: grid; gap: .5rem; padding: .75rem; border-bottom: 1px solid var(--line); }
#cases .case-list { flex: 1; overflow-y: auto; }
#cases [role=status]:empty { position: absolute; }
.keys { padding: .5rem .75rem; border-top: 1px solid var(--line); color: var(--muted); font-size: .75rem; }

@media (max-width: 60rem) {
  .frame { display: block; }
  main { padding: 1rem .75rem 2rem; }
  #cases { position: static; height: auto; border: 0; border-top: 1px solid var(--line); }
  .keys { display: none; }
}
@media (max-width: 40rem) {
  .bar p { visibility: hidden; }
  .padded { padding: .875rem; }
  th, td { padding: .5rem .4rem; }
  tr > :first-child { padding-left: .75rem; }
}
`;
