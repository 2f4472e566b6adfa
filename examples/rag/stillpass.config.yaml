providers:
  openai: { script: ./scripted-model.ts }
profiles:
  # With OPENAI_API_KEY set, `--profile live` calls the real provider.
  live:
    providers:
      openai: {}
