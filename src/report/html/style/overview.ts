/** The verdict, the charts and the tables of the overview of a run or a comparison. */
export const OVERVIEW_STYLE = `
.figures ~ section { margin-top: 2.25rem; }
.figures ~ section > :is(h2, .about) + :not(.about) { margin-top: .625rem; }
.verdict { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1.1fr); align-items: center; gap: 1rem 2.5rem; padding: 1.5rem; }
.verdict h2 { color: var(--tone, inherit); font-size: 2rem; font-weight: 700; line-height: 1.15; letter-spacing: -.02em; }
.why { margin-top: .5rem; font-size: 1rem; }
.verdict > :is(.facts, .notice) { grid-column: 1 / -1; margin: 0; }
.verdict > .facts { padding-top: 1rem; border-top: 1px solid var(--line); }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(7.25rem, 1fr)); gap: .625rem; margin-top: .625rem; }
.figures > div { padding: .75rem .875rem; font-size: .8125rem; }
.figures b { display: block; font-size: 1.375rem; line-height: 1.3; letter-spacing: -.01em; }
.figures small { font-size: .75rem; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: .625rem; }

figure svg { display: block; width: 100%; overflow: visible; }
svg text { fill: var(--muted); font-size: .75rem; }
svg rect { fill: var(--mark); }
svg .grid { stroke: var(--line); }
.interval .zone { fill: var(--bad-soft); }
.interval .limit { stroke: var(--bad-mark); stroke-dasharray: 3 3; }
.interval .zero { stroke: var(--muted); }
.interval .range { stroke: var(--mark); stroke-width: 6; stroke-linecap: round; }
.interval .estimate { fill: var(--tone); stroke: var(--card); stroke-width: 2; }
.interval .figure { fill: var(--tone); font-size: 1.0625rem; font-weight: 700; }
.interval figcaption { margin-top: .25rem; font-size: .75rem; text-align: center; text-wrap: balance; }
.shares svg { overflow: hidden; border-radius: 5px; }
.any { --mark: var(--muted); }
.all { --mark: var(--accent); }
.curve line { stroke: var(--mark); stroke-width: 2; }
.curve.any line { stroke-dasharray: 5 4; }
.curve :is(circle, text) { fill: var(--mark); font-weight: 600; }
.legend { display: flex; flex-wrap: wrap; gap: .125rem 1rem; margin-top: .5rem; color: var(--muted); font-size: .8125rem; }
.legend li::before { content: ""; display: inline-block; width: .625rem; height: .625rem; margin-right: .375rem; border-radius: 3px; background: var(--mark); }

.stacked { table-layout: fixed; }
.moved th:nth-child(1), .unstable th:nth-child(1) { width: 26%; }
.moved th:nth-child(2), .moved th:nth-child(3) { width: 7.75rem; }
.unstable th:nth-child(2) { width: 10.75rem; }
:is(.moved, .unstable, .numbers) td { font-variant-numeric: tabular-nums; }
.numbers :is(td, thead th:not(:first-child)) { width: 12%; text-align: right; white-space: nowrap; }
.worded :is(td, thead th:not(:first-child)) { width: auto; white-space: normal; overflow-wrap: normal; }
.worded tbody th { min-width: 5.5rem; }
.worded thead th::first-letter { text-transform: uppercase; }
:is(.quiet, .parting > h3, .only) code { padding: .0625rem .3125rem; border-radius: 4px; background: var(--soft); }
.causes > li { display: grid; grid-template-columns: auto minmax(0, 1fr) 12rem; gap: .25rem .75rem; padding: .875rem 1rem; }
.causes > li + li { border-top: 1px solid var(--line); }
.causes .chips { margin-top: .375rem; }
.causes summary { padding: .125rem .25rem; font-size: .8125rem; }
.count { display: flex; flex-wrap: wrap; align-content: start; align-items: baseline; justify-content: space-between; gap: 0 .5rem; font-size: .875rem; }
.meter { display: block; width: 100%; height: 4px; margin-top: .375rem; border-radius: 2px; background: var(--line); }

.figures.arms { grid-template-columns: repeat(auto-fit, minmax(min(16rem, 100%), 1fr)); }
.arms > div { display: grid; align-content: space-between; }
.arms dt a { font-weight: 500; text-decoration: none; }
.arms svg { display: block; width: 100%; margin: .25rem 0; overflow: visible; --mark: var(--accent); }
.arms .track { --mark: var(--line); }
.arms circle { fill: var(--accent); stroke: var(--card); stroke-width: 2; }
.verdict:not(.good, .warn, .bad) .interval { --tone: var(--accent); --mark: var(--accent); }
.armed { table-layout: fixed; }
.armed tr > :first-child { width: 42%; }
.armed tbody :is(th, td) { vertical-align: middle; }
.arms-case .chips > .about { margin-left: .25rem; text-transform: capitalize; }
.arms-case .turns { display: flex; gap: 1rem; margin-left: auto; font-size: .875rem; }
.arms-case .turns a { text-decoration: none; }
.arms-case > :is(.parting, .notice) { margin-top: 1.25rem; }

@media (max-width: 40rem) {
  .verdict { grid-template-columns: minmax(0, 1fr); padding: 1rem; }
  .verdict h2 { font-size: 1.625rem; }
  .figures { grid-template-columns: repeat(3, 1fr); gap: .375rem; }
  .figures > div { padding: .5rem .625rem; }
  .figures b { font-size: 1.125rem; }
  .stacked, .stacked tbody { display: block; }
  .stacked thead { display: none; }
  .stacked tr { display: flex; flex-wrap: wrap; align-items: center; gap: .25rem .5rem; padding: .625rem .75rem; }
  .stacked tr + tr { border-top: 1px solid var(--line); }
  .stacked tbody tr > * { padding: 0; border: 0; }
  .stacked tbody th { flex: 1 1 8rem; }
  .stacked td:last-child { flex-basis: 100%; }
  .causes > li { grid-template-columns: auto minmax(0, 1fr); padding: .75rem; }
  .count { grid-column: 2; }
}
`;
