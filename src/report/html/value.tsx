/** Text and JSON from users, tools and models: visible whatever it holds, folded when long, and cut at the limit. */
import { asText, type Json } from "../../base/json.js";
import { clip, plural } from "../../base/text.js";
import { oneLine, visible } from "../terminal/styles.js";
import type { Html } from "./components.js";
import { useOnce, useView } from "./view.js";

const LONGEST_PROSE = 1500;
const LONGEST_INLINE = 160;
const DEEPEST_INDENT = 12;
const JSON_START = /^\s*(?:\{\s*["}]|\[\s*(?:["{[\]]|-?[\d.]+\s*[,\]]))/;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\{\s*\}|\[[^[\]{}"]{0,60}\]|[{[,:]\s*|\s*[\]}]|\s+/gs;

export const name = (text: string): string => oneLine(text, 200);

/** Works on the text, which may be cut short, and whose long numbers parsing would round. */
function indentJson(text: string): string {
  let depth = 0;
  const newLine = (): string => `\n${"  ".repeat(Math.max(0, Math.min(depth, DEEPEST_INDENT)))}`;
  return text.replace(JSON_TOKEN, (found) => {
    const token = found.trim();
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") {
      depth--;
      return newLine() + token;
    } else if (token !== ",") return token === ":" ? ": " : found;
    return token + newLine();
  });
}

/** All that the limit allows, with JSON indented. */
export function Whole({ text, prose }: { text: string; prose?: boolean }): Html {
  const shown = clip(text, useView().limits.characters);
  const isJson = JSON_START.test(shown) && /[\]}]\s*$/.test(text.slice(-100));
  return (
    <>
      {prose && !isJson ? (
        <p class="prose">{visible(shown)}</p>
      ) : (
        <pre>{visible(isJson ? indentJson(shown) : shown)}</pre>
      )}
      {shown !== text && <p class="cut">{plural(text.length - shown.length + 1, "more character")} in the artifact</p>}
    </>
  );
}

export function Folded({ text, label, prose }: { text: string; label?: string; prose?: boolean }): Html {
  // Long texts are cut anyway, and would make long keys.
  const key = `${label} ${prose} ${text.length} ${text.slice(0, useView().limits.characters)}${text.slice(-100)}`;
  const fold = useOnce(key, () => (
    <details class={prose ? "fold" : "fold code"}>
      <summary>
        {label && <b>{label}</b>}
        <span>{oneLine(text, LONGEST_INLINE)}</span>
        <small>{plural(text.length, "character")}</small>
      </summary>
      <Whole text={text} prose={prose} />
    </details>
  ));
  return <>{fold}</>;
}

/** What someone said. */
export function Prose({ value }: { value: Json }): Html {
  const text = asText(value);
  if (text.trim() === "") return <p class="cut">empty</p>;
  if (text.length <= LONGEST_PROSE) return <Whole text={text} prose />;
  return (
    <details class="long">
      <summary>
        <span class="prose">{visible(clip(text, LONGEST_PROSE / 3))}</span>
        <small>{plural(text.length, "character")}</small>
      </summary>
      <Whole text={text} prose />
    </details>
  );
}

/** Arguments, results and settings. */
export function Data({ value }: { value: Json }): Html {
  const text = asText(value);
  if (text === "") return <span class="cut">empty</span>;
  return text.length <= LONGEST_INLINE ? <code class="data">{visible(text)}</code> : <Folded text={text} />;
}
