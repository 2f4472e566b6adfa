import type { Edit } from "../artifact/index.js";
import { oneLine } from "../base/plain-text.js";

/** Such as "the description of the tool refund". */
export function editLabel({ kind, name = "", delegate, before, after, form }: Edit): string {
  const named = oneLine(name, 80);
  const passageOf = (text: string): string => {
    if (form) return form === "layout" ? `the spacing or numbering of ${text}` : `a passage moved within ${text}`;
    return `a passage ${before === null ? "added to" : after === null ? "removed from" : "reworded in"} ${text}`;
  };
  const label = {
    instructions: passageOf("the instructions"),
    message: passageOf("the first message"),
    "tool-description": `the description of the tool ${named}`,
    "tool-schema": `the schema of the tool ${named}`,
    "tool-added": `the new tool ${named}`,
    "tool-removed": `the removal of the tool ${named}`,
    model: "the model",
    parameter: `the parameter ${named}`,
    "tool-result": `what the tool ${named} returns for the same arguments`,
  }[kind];
  return delegate === undefined ? label : `${label}, in the delegate ${oneLine(delegate, 80)}`;
}
