/** Hands over each object of a JSON array as soon as its last brace arrives. Gemini streams so without `alt=sse`. */
export function arrayParser(onElement: (json: string) => void): (text: string) => void {
  let pending = "";
  let depth = 0;
  let inString = false;
  let escaped = false;
  return (text) => {
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (escaped) escaped = false;
      else if (char === '"') inString = !inString;
      else if (inString) escaped = char === "\\";
      else if (char === "{" && depth++ === 0) start = at;
      else if (char === "}" && --depth === 0) {
        onElement(pending + text.slice(start, at + 1));
        pending = "";
      }
    }
    if (depth > 0) pending += text.slice(start);
  };
}
