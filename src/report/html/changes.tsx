/** What differs between two values. */
import type { Child } from "hono/jsx";
import { differences, type Json, parseJson, stringifyJson } from "../../base/json.js";
import { plural } from "../../base/text.js";
import { oneLine } from "../terminal/styles.js";
import type { Html } from "./components.js";
import { Table } from "./table.js";
import { name } from "./value.js";

const MAX_FIELDS = 12;
const MAX_DEPTH = 8;

/** The fields that differ. A tool's result is often JSON as text. */
export function FieldChanges({ values, titles }: { values: (Json | undefined)[]; titles: string[] }): Html {
  const [left, right] = values.map((value) => (typeof value === "string" ? parseJson(value) : value));
  const changes = differences(left, right, MAX_DEPTH).filter(([path]) => path !== "");
  if (changes.length === 0) return null;
  const shown = (value: Json | undefined): Child =>
    value === undefined ? <span class="cut">missing</span> : oneLine(stringifyJson(value), 300);
  return (
    <>
      <Table
        kind="fields"
        titles={titles}
        rows={changes.slice(0, MAX_FIELDS).map(([path, ...both]) => [name(path), ...both.map(shown)])}
      />
      {changes.length > MAX_FIELDS && <p class="cut">and {plural(changes.length - MAX_FIELDS, "more field")}</p>}
    </>
  );
}
