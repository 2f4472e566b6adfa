/** The variables by which a profile chooses among an imported suite's prompts and providers. */
export const CHOICE_VARIABLES = { prompt: "STILLPASS_PROMPT", provider: "STILLPASS_PROVIDER" } as const;
