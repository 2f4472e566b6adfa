/** A style sheet or a browser script, as text. */
declare module "*?raw" {
  const text: string;
  export default text;
}
