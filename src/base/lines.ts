/** Calls `onLine` for each complete line of a text that arrives in pieces. Returns the function to feed. */
export function lineSplitter(onLine: (line: string) => void): (piece: string) => void {
  let partial = "";
  return (piece) => {
    let start = 0;
    for (let end = piece.indexOf("\n"); end >= 0; end = piece.indexOf("\n", start)) {
      const line = partial + piece.slice(start, end);
      partial = "";
      start = end + 1;
      onLine(line);
    }
    partial += piece.slice(start);
  };
}
