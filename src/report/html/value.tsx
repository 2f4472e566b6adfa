/** Text and JSON from users, tools and models: visible whatever it holds, folded when long, and cut at the limit. */

import { asText, type Json } from "../../base/json.js";
import { fileRefsIn, isFileRef, withFileNames } from "../../base/media.js";
import { clip, plural } from "../../base/text.js";
import { oneLine, visible } from "../terminal/styles.js";
import type { Html } from "./components.js";
import { Files } from "./files.js";
import { useOnce, useView } from "./view.js";

const MAX_PROSE_LENGTH = 1500;
const MAX_INLINE_LENGTH = 160;
const MAX_INDENT_DEPTH = 12;
const JSON_START = /^\s*(?:\{\s*["}]|\[\s*(?:["{[\]]|-?[\d.]+\s*[,\]]))/;
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|\{\s*\}|\[[^[\]{}"]{0,60}\]|[{[,:]\s*|\s*[\]}]|\s+/gs;

export const name = (text: string): string => oneLine(text, 200);

/** Works on the text, which may be cut short, and whose long numbers parsing would round. */
function indentJson(text: string): string {
  let depth = 0;
  const newLine = (): string => `\n${"  ".repeat(Math.max(0, Math.min(depth, MAX_INDENT_DEPTH)))}`;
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
        <span>{oneLine(text, MAX_INLINE_LENGTH)}</span>
        <small>{plural(text.length, "character")}</small>
      </summary>
      <Whole text={text} prose={prose} />
    </details>
  ));
  return <>{fold}</>;
}

/** The files that a value holds stand under its text. */
function WithFiles({ value, Text }: { value: Json; Text: (props: { text: string }) => Html }): Html {
  return (
    <>
      {!isFileRef(value) && <Text text={asText(withFileNames(value))} />}
      <Files refs={fileRefsIn(value)} />
    </>
  );
}

/** What someone said. */
export function Prose({ value }: { value: Json }): Html {
  return <WithFiles value={value} Text={ProseText} />;
}

function ProseText({ text }: { text: string }): Html {
  if (text.trim() === "") return <p class="cut">empty</p>;
  if (text.length <= MAX_PROSE_LENGTH) return <Whole text={text} prose />;
  return (
    <details class="long">
      <summary>
        <span class="prose">{visible(clip(text, MAX_PROSE_LENGTH / 3))}</span>
        <small>{plural(text.length, "character")}</small>
      </summary>
      <Whole text={text} prose />
    </details>
  );
}

/** Arguments, results and settings. */
export function Data({ value }: { value: Json }): Html {
  return <WithFiles value={value} Text={DataText} />;
}

function DataText({ text }: { text: string }): Html {
  if (text === "") return <span class="cut">empty</span>;
  return text.length <= MAX_INLINE_LENGTH ? <code class="data">{visible(text)}</code> : <Folded text={text} />;
}
