providers:
  openai: { script: ./scripted-model.ts }
# Made-up models, in dollars a million tokens.
prices:
  tiny: { input: 0.1, output: 0.4 }
  small: { input: 0.5, output: 2 }
  medium: { input: 2, output: 8 }
  large: { input: 6, output: 24 }
  released: { input: 10, output: 40 }
profiles:
  short: { env: { PROMPT: short } }
  long: { env: { PROMPT: long } }
