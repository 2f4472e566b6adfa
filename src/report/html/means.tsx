/** The tables of scores, metrics and tags. */
import type { Child } from "hono/jsx";
import type { MeansTable } from "../text/means.js";
import { Badge, type Html, Section, Some } from "./components.js";
import { Table } from "./table.js";
import { name } from "./value.js";

export function Means({ table: { heading, titles, rows } }: { table: MeansTable }): Html {
  const cellsOf = ({ cells: [first = "", ...rest], tone }: MeansTable["rows"][number]): Child[] => [
    name(first),
    ...rest.map((cell, at) => (tone && at === rest.length - 1 ? <Badge tone={tone}>{cell}</Badge> : cell)),
  ];
  const capitalised = titles.map((title) => title.replace(/^./, (first) => first.toUpperCase()));
  const list = (some: typeof rows): Html => (
    <Table kind="stacked means" titles={capitalised} rows={some.map(cellsOf)} />
  );
  return (
    <Section id={heading === "Tags" ? "tags" : "scores"} title={heading}>
      <Some items={rows} first={10} noun={heading.toLowerCase()} list={list} />
    </Section>
  );
}
