/** The ready-made checks as users write them, each turned into an ordinary judge or a measure. */
import * as z from "zod/mini";
import { READY_MADE_JUDGES } from "../ready-made/judges.js";
import type { MeasureSpec } from "../ready-made/types.js";
import { suggest } from "../spelling.js";
import { judge, modelByName } from "./helpers.js";
import { between, choice, convert, count, object, optional, required, text } from "./values.js";

const common = {
  name: optional(text, "The check's name in results. Default: that of its kind."),
  passAt: optional(between(0, 1, "a score from 0 to 1"), "The lowest score that passes. Default: none fails."),
};

const { name: _name, criteria: _criteria, trace: _trace, ...judgeShape } = judge.shape;
const judgeOptions = object({ ...judgeShape, ...common });

const retrievalOptions = object({
  from: optional(text, "The tool or traced step that retrieves. Default: every step of the kind retrieval."),
  list: optional(text, "Where its result holds the list, as a dotted path. Default: the result itself."),
  field: optional(text, "What of an item is compared, as a dotted path. Default: an object's id, or the item itself."),
  match: optional(choice("equals", "contains"), "contains: a source is a quotation from an item. Default: equals."),
  k: optional(count(10_000), "Only the first k items of each retrieval count. Default: all."),
  ...common,
});

const similarityOptions = object({
  model: required(modelByName, 'An embedding model, as "provider/model".'),
  ...common,
});

type JudgeForm = { judge: z.output<typeof judge> & { reference: "hidden" | "required" } };
type MeasureForm = { name: string; run: MeasureSpec };

function judgeForm(kind: keyof typeof READY_MADE_JUDGES, about: string): z.ZodMiniType<JudgeForm> {
  const { criterion, scale, ...sees } = READY_MADE_JUDGES[kind];
  return convert(object({ [kind]: required(judgeOptions, about) }), (written) => {
    const { name = kind, passAt, ...options } = written[kind] as z.output<typeof judgeOptions>;
    return { judge: { name, ...options, ...sees, criteria: { [criterion]: { ...scale, passAt } } } };
  });
}

function measureForm(
  measure: MeasureSpec["measure"],
  schema: z.ZodMiniType<{ name?: string }>,
  about: string,
): z.ZodMiniType<MeasureForm> {
  return convert(object({ [measure]: required(schema, about) }), (written) => {
    const { name = measure, ...options } = written[measure] ?? {};
    return { name, run: { measure, ...options } as MeasureSpec };
  });
}

const NEEDS_MODEL = `needs options\nWrite it with its model, as in \`faithfulness: { model: openai/gpt-6-luna }\`.`;
const BARE = ["retrievalRecall", "retrievalPrecision"] as const;
const WITH_MODEL = [...Object.keys(READY_MADE_JUDGES), "similarity"];

const READY_MADE_NAMES = [...WITH_MODEL, ...BARE];

export const readyMadeForms = [
  judgeForm("faithfulness", "A judge: the share of the answer's claims that follow from what was retrieved."),
  judgeForm("answerRelevance", "A judge: how directly and fully the answer addresses the question."),
  judgeForm("referenceAgreement", "A judge: how far the answer's facts agree with the reference."),
  measureForm("retrievalRecall", retrievalOptions, "The share of reference.sources that were retrieved."),
  measureForm(
    "retrievalPrecision",
    retrievalOptions,
    "The share of what was retrieved that is among reference.sources.",
  ),
  measureForm("similarity", similarityOptions, "The cosine between the embeddings of the answer and the reference."),
  convert(
    z.pipe(
      z.string(),
      z.enum(BARE, {
        error: ({ input }) =>
          WITH_MODEL.includes(String(input))
            ? NEEDS_MODEL.replace("faithfulness", String(input))
            : `must be a ready-made check\n${suggest(String(input), READY_MADE_NAMES)}`,
      }),
    ),
    (measure): MeasureForm => ({ name: measure, run: { measure } }),
  ),
] as const;
