/** What single pages of the console add: comparisons, jobs, keeping, signing in, charts, agents and findings. */
export const PAGE_STYLES = `
.comparison > .toolbar { margin-top: 1rem; }
.comparison #all > :is(.pager, table, .empty) { margin-top: .625rem; }
.going { margin-bottom: .625rem; }
.going .about { flex: 1 1 10rem; }
#suites, .resuming { margin: 0 0 .625rem; }
#suites > table { grid-column: 1 / -1; }
#suites tbody tr:has([aria-current]) { background: var(--soft); }
.resuming .about { flex: 3 1 14rem; align-self: center; }
.starter .inputs { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr)); gap: .75rem 1rem; }
.starter .toolbar { justify-content: flex-end; }
.refused { box-shadow: inset 3px 0 var(--mark); }
.refused .notice { margin-bottom: .375rem; }
.verdict > form { justify-self: end; }

.jobs tbody th { width: 50%; max-width: 0; }
.jobs tbody th > :is(a, p) { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.jobs .below > span { display: inline; }
.jobs tbody tr:has([aria-current]) { background: var(--accent-soft); }
.job aside .button { text-align: center; }
.job aside .facts a { text-decoration: none; }
.job .checks { margin: 0; }
@media (max-width: 40rem) {
  .jobs tbody th { max-width: 100%; }
}

.keep { display: grid; grid-template-columns: 24rem minmax(0, 1fr); gap: 1.5rem; align-items: start; }
.keeping textarea { font: var(--mono); }
.keeping .pointers { min-width: 0; max-height: 14rem; overflow-y: auto; }
.keeping .decision { display: grid; gap: .75rem; padding-top: .75rem; border-top: 1px solid var(--line); }
.tried :is(th, td:last-child) { white-space: nowrap; }
@media (max-width: 60rem) {
  .keep { grid-template-columns: minmax(0, 1fr); }
  .tried td:last-child { white-space: normal; }
}

.sign-in { max-width: 26rem; margin-top: 12vh; }
.sign-in form { padding: 1.5rem; }

.trend > :is(svg, figcaption) { width: calc(100% - 3.75rem); margin-left: 3.75rem; }
.trend figcaption { white-space: nowrap; }
.chart h2 { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: 0 .75rem; font-size: 1rem; }
.trend circle { fill: var(--accent); }
.trend .marked { fill: var(--card); stroke: var(--mark, var(--muted)); stroke-width: 1.5; }
.legend .plain::before { border-radius: 50%; background: var(--accent); }
.legend .marked::before { border: 1.5px solid var(--mark, var(--muted)); border-radius: 50%; background: none; }
.quality > section:not(.card) { margin-top: .75rem; }
.quality .pair { grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr)); }
.choosing { gap: .5rem 1rem; font-size: .875rem; }
.choosing > nav { flex: 1 1 16rem; }
.choosing:not(:has(a)) { display: none; }
.course { fill: none; stroke: var(--accent); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.spark { display: block; overflow: visible; }
:is(.spark, .dense) .course { stroke-width: 1.5; }
.trend path.band { fill: var(--accent); stroke: var(--accent); opacity: .16; vector-effect: non-scaling-stroke; }
.trend path.band.lone { stroke-width: 14; }
.dense circle:not(:hover, .alone) { fill: transparent; }
.trend figcaption:has(> :only-child) { justify-content: center; }
.change.model { --mark: var(--warn-mark); }
.change.version { --mark: var(--muted); }
.change.finding { --mark: var(--bad-mark); }
line.change { stroke: var(--mark); stroke-width: 1.5; }
line.change.model { stroke-dasharray: 4 3; }
line.change.finding { stroke-width: 4; stroke-linecap: round; }
.legend .band::before { background: var(--accent); opacity: .25; }
.legend .change::before { width: 2px; border-radius: 0; }
.legend .change.model::before { width: 0; border-left: 2px dashed var(--mark); background: none; }
.legend .change.finding::before { width: 4px; border-radius: 2px; }

.cited { display: flex; flex-wrap: wrap; gap: .5rem; margin-bottom: .75rem; }
.stack > .cited, .cited > .notice { margin: 0; }
#open-findings { margin: 0 0 .75rem; }
.watchers th:nth-child(1) { width: 30%; }
.watchers th:nth-child(2) { width: 8rem; }
.findings th:nth-child(2) { width: 9.5rem; }
.findings th:nth-child(3) { width: 12.5rem; }
.findings tbody tr:hover { background: var(--soft); }
.readings { table-layout: fixed; }
.readings th:nth-child(1) { width: 34%; }
.readings th:nth-child(4) { width: 7rem; }
.card.finding { padding-block: 1.25rem; }
.finding .title { color: var(--tone, inherit); }
.finding > .facts { padding-top: .75rem; border-top: 1px solid var(--line); }
.resolving > p { display: flex; align-items: center; gap: .75rem; }
.resolving button { width: 5.5rem; }

@media (max-width: 40rem) {
  .watchers th:nth-child(1) { width: auto; }
  .findings.stacked tbody th { flex-basis: 100%; }
  .findings.stacked td:last-child { flex-basis: auto; }
  .readings th:nth-child(4) { width: 5.75rem; }
  .trend figcaption > :nth-child(2):not(:last-child) { display: none; }
}
`;
