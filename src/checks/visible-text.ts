/** Removes the differences between texts that a reader does not see. */
import { stripVTControlCharacters } from "node:util";

const PLAIN = /^[\n -~]*$/;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}|[^\P{Cc}\s]/gu;
/** Ligatures, and full-width and styled letters. NFKC is kept from the rest, where it would read 10² as 102. */
const LETTER_FORMS = /[\ufb00-\ufb06\uff01-\uff5e\u{1d400}-\u{1d7ff}]/gu;

/** Without colour codes, zero-width characters and soft hyphens, and with one form for each letter and digit. */
export function visibleText(text: string): string {
  if (PLAIN.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(INVISIBLE, "")
    .replace(LETTER_FORMS, (form) => form.normalize("NFKC"))
    .normalize();
}

/** Also with typeset signs as people type them: models write "can’t" for "can't". */
export function comparableText(text: string, ignoreCase = false): string {
  const plain = PLAIN.test(text)
    ? text
    : visibleText(text)
        .replace(/\r\n|[\u2028\u2029]/g, "\n")
        .replace(/\p{Zs}/gu, " ")
        .replace(/[\u2010-\u2013\u2212]/g, "-")
        .replace(/[‘’ʼ]/g, "'")
        .replace(/[“”]/g, '"')
        .replaceAll("…", "...");
  // Upper case joins more letters than lower case does, such as ß with ss and ς with σ.
  return ignoreCase ? plain.toLowerCase().toUpperCase() : plain;
}
