# No check has a pass mark, so every attempt passes, and the gate has only the scores to go by.
agent: { module: ./agent.ts, export: answer }
cases: questions.csv
checks:
  - retrievalRecall
  - retrievalPrecision
  - faithfulness: { model: openai/gpt-6-luna }
  - referenceAgreement: { model: openai/gpt-6-luna }
