/** The list of cases beside what is being read. */
export const FRAME_STYLE = `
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
`;
