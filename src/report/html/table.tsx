/** The one table of the reports and the console. */
import type { Child } from "hono/jsx";
import { oneLine } from "../terminal/styles.js";
import type { Html } from "./components.js";

interface TableProps {
  titles: string[];
  /** The first cell of each names it. */
  rows: Child[][];
  /**
   * `stacked`: on a phone, each row becomes a block. `list` is that too, and its columns are a name, an outcome,
   * figures and a time. `means` titles each figure there. `numbers` aligns all but the first to the right. Further words set its columns' widths.
   */
  kind: string;
}

export function Table({ titles, rows, kind }: TableProps): Html {
  const isList = /\blist\b/.test(kind);
  const figureTitle = (at: number): string | undefined =>
    /\bmeans\b/.test(kind) || (isList && at > 1 && at < titles.length - 1) ? titles[at] : undefined;
  return (
    <table class={`card ${kind}${isList ? " stacked" : ""}`}>
      <thead>
        <tr>
          {titles.map((title) => (
            <th scope="col">{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map((cell, at) =>
              at === 0 ? <th scope="row">{cell}</th> : <td data-title={figureTitle(at)}>{cell}</td>,
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A cell's main text, with facts below it. A line breaks between facts before it breaks within one. */
export function Named({ children, facts }: { children: Child; facts: (string | false | null | undefined)[] }): Html {
  const known = facts.filter((fact) => typeof fact === "string" && fact !== "") as string[];
  return (
    <>
      {children}
      {known.length > 0 && (
        <p class="below">{known.map((fact, at) => [at > 0 && " · ", <span>{oneLine(fact, 400)}</span>])}</p>
      )}
    </>
  );
}
