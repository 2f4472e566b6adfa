/** A judge's reply, in the form that it is asked for. */
export const verdict = (met: Record<string, boolean>) =>
  JSON.stringify(
    Object.fromEntries(
      Object.entries(met).map(([name, value]) => [name, { reason: `${name} is ${value}`, met: value }]),
    ),
  );

export const POLITE = `{ judge: { name: "tone", model: "openai/gpt-4o-mini", criteria: { polite: "It is polite" } } }`;
