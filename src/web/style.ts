/** What the console adds to the report's styles: navigation, forms, lists and the queue. */
export const CONSOLE_STYLE = `
.bar { gap: .625rem; }
.bar .home { color: var(--ink); font-weight: 700; letter-spacing: -.01em; }
.bar .home::after { content: "/"; margin-left: .625rem; color: var(--muted); font-weight: 400; }
.bar h1 { flex: 0 1 auto; min-width: 3rem; font-size: 1rem; }
.bar p { width: 0; }
.bar nav { display: flex; gap: .125rem; }
.bar nav a { padding: .3125rem .625rem; border-radius: 6px; color: var(--muted); font-size: .875rem; }
.bar nav a:hover { color: var(--ink); }
.bar nav [aria-current] { background: var(--accent-soft); color: var(--accent); }
.bar .viewer { display: flex; flex: none; align-items: center; gap: .5rem; color: var(--muted); font-size: .8125rem; }
.bar .viewer button { padding: .125rem .5rem; font-size: inherit; }
:root:has(.within) { --bar: 5.5rem; }
.bar:has(+ .within) { height: 3.25rem; min-height: 0; border: 0; }
.within { position: sticky; top: 3.25rem; z-index: 2; height: 2.25rem; margin: 0; padding: 0 .375rem; background: var(--card); }
.within a { padding-block: 0; }
.stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; align-content: start; }
.stack > .notice, .stack > .figures, .stack > .figures ~ section { margin: 0; }
.stack > section > :is(h2, .about) + :not(.about) { margin-top: .625rem; }
.title .badge { vertical-align: middle; letter-spacing: 0; }
.title { font-size: 1.375rem; letter-spacing: -.01em; overflow: clip; }
.narrow { max-width: 54rem; }
.empty { padding: 3rem 1.5rem; text-align: center; }
.empty code { white-space: nowrap; }
.empty .call { display: flex; flex-wrap: wrap; align-items: center; justify-content: center; gap: .75rem 1rem; margin-top: 1.25rem; }
.empty p { max-width: 40rem; margin: .375rem auto 0; color: var(--muted); }

select, textarea, input:is([type=text], [type=password]), button, .button { max-width: 100%; padding: .4rem .6rem; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit; font: inherit; font-size: .875rem; }
textarea, input:is([type=text], [type=password]) { width: 100%; }
textarea { display: block; resize: vertical; }
button, a.button { flex: none; padding-inline: .75rem; color: var(--ink); font-weight: 500; text-decoration: none; cursor: pointer; }
:is(button, a.button):hover { border-color: var(--accent); }
:is(button, a.button).primary { border-color: var(--accent); background: var(--accent); color: var(--card); }
input { accent-color: var(--accent); }
kbd { overflow-wrap: normal; white-space: nowrap; }
.primary kbd { border-color: currentColor; }
.toolbar { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem; }
.toolbar input[type=search] { flex: 1 1 9rem; width: auto; min-width: 0; font-size: .875rem; }
main .toolbar input[type=search] { background: var(--card); }
.toolbar select { min-width: 0; }
.toolbar :is(.wide, [name=against]) { flex: 1 1 14rem; }
.field, legend { display: block; padding: 0; color: var(--muted); font-size: .8125rem; }
legend, .field > span { display: block; margin-bottom: .25rem; }
.field :is(input, textarea, select) { width: 100%; color: var(--ink); }
.tick { display: flex; align-items: baseline; gap: .5rem; padding-block: .125rem; font-size: .875rem; cursor: pointer; }
.tick input { flex: none; margin: 0 0 0 2px; translate: 0 .125rem; }
#cases .tick { color: var(--muted); font-size: .8125rem; }
pre.card { padding: .75rem 1rem; }
.filters > span { margin-right: .25rem; }
.pager { display: flex; align-items: center; justify-content: space-between; gap: .75rem; font-size: .8125rem; }
.pager > span { color: var(--muted); }
.pager a { padding-block: .25rem; text-decoration: none; }
#cases .pager { padding: .25rem .75rem; border-top: 1px solid var(--line); }
.actions ~ :is(.checks, .notice) { clear: both; }
.actions { float: right; margin: -.375rem 0 .5rem .75rem; max-width: 45%; text-align: right; }
.actions .button { display: inline-block; }

.list td, .list tbody th { vertical-align: middle; }
.list tbody tr:hover { background: var(--soft); }
.list :is(td, th) { overflow-wrap: normal; }
.list tbody th { min-width: 0; width: 34%; overflow-wrap: anywhere; }
.list.stacked { table-layout: auto; }
.list td small { display: block; font-size: .75rem; }
.list td { font-variant-numeric: tabular-nums; white-space: nowrap; }
.list td:last-child { color: var(--muted); }
.list td:nth-child(2) { white-space: normal; }
.list .meter { width: 5rem; margin-top: .125rem; }
.list .badge { white-space: nowrap; }
.versus { table-layout: fixed; }
.versus tbody th { color: var(--muted); }
.versus tr > :first-child { width: 22%; }
.ended { --mark: var(--line); }

.queue { display: grid; grid-template-columns: minmax(0, 1fr) 23rem; gap: 2rem; align-items: start; }
.queue > aside { position: sticky; top: calc(var(--bar) + 1rem); max-height: calc(100vh - var(--bar) - 2rem); overflow-y: auto; }
.queue .talk { margin-top: 0; }
.answer { box-shadow: inset 3px 0 var(--accent); }
.reveal { display: grid; gap: .25rem; padding: .625rem .875rem; box-shadow: inset 3px 0 var(--mark); font-size: .875rem; }
.signed { align-items: end; }
.signed .field { flex: 1 1 8rem; }
.criteria { display: grid; gap: .375rem; font-size: .875rem; }
.criteria .facts { grid-template-columns: minmax(0, 1fr); gap: 0; }
.criteria dd { margin-bottom: .375rem; }
.criteria dt { color: var(--ink); font-weight: 600; }
.labelling { display: grid; grid-template-columns: minmax(0, 1fr); gap: .625rem; max-width: 30rem; }
.labelling fieldset { min-width: 0; }
.choices { display: flex; flex-wrap: wrap; gap: .375rem; }
.choices label { display: flex; align-items: center; gap: .375rem; padding: .25rem .5rem; border: 1px solid var(--line); border-radius: 6px; font-size: .8125rem; cursor: pointer; }
.choices input { margin: 0; }
.choices label:has(:checked) { border-color: var(--accent); background: var(--accent-soft); }
.choices :is(.passed, .failed) { flex: 1; padding: .5rem .75rem; font-size: .9375rem; font-weight: 600; }
.choices :is(.passed, .failed):has(:checked) { border-color: var(--tone); background: var(--tone-soft); color: var(--tone); }
.choices kbd { margin-left: auto; color: var(--muted); font-weight: 400; }
.given { margin-top: .375rem; }
.given > p + p { margin-top: .25rem; }
.disagreements > li { display: grid; gap: .25rem; padding: .75rem 1rem; font-size: .875rem; }
.disagreements > li + li { border-top: 1px solid var(--line); }
.judge + .judge { margin-top: 1.5rem; }

@media not (max-width: 60rem) {
  .within [href$="#cases"] { display: none; }
}
@media (max-width: 60rem) {
  .queue { grid-template-columns: minmax(0, 1fr); gap: 1rem; }
  .queue > aside { position: static; max-height: none; }
  .within { position: static; height: auto; }
  .within a { padding: .375rem; font-size: .8125rem; }
  .bar, .bar:has(+ .within) { position: static; flex-wrap: wrap; gap: 0 .625rem; height: auto; min-height: var(--bar); padding-block: .375rem; }
  .bar h1 { flex: 1 1 0; }
  .bar p { display: none; }
  .bar nav { flex: 1 0 100%; flex-wrap: wrap; margin-inline: -.3125rem; gap: 0; }
  .bar nav a { padding-inline: .3125rem; font-size: .8125rem; }
}
@media (max-width: 40rem) {
  .list.stacked tbody th { flex-basis: 100%; }
  .list.stacked td:last-child { flex-basis: auto; }
  .list td small { display: inline; }
  .list td small::before { content: "· "; }
  .list td:empty, .list .meter { display: none; }
  .list td:has(> .spark) { display: none; }
  .list [data-title]::before { content: attr(data-title) " "; color: var(--muted); }
  .actions { float: none; max-width: none; margin: 0 0 .75rem; text-align: left; }
  main .toolbar input[type=search] { flex-basis: 100%; }
  .toolbar > select { flex: 1 1 8rem; }
}
`;
