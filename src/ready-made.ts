/** `stillpass/checks`. Each function returns what a YAML suite writes, so both are validated and hashed alike. */
import type { JudgeOptions, ReadyMadeCheck, RetrievalOptions, SimilarityOptions } from "./suite/ready-made/types.js";

export type { JudgeOptions, RetrievalOptions, SimilarityOptions };

/** A judge: the share of the answer's claims that follow from what the agent retrieved. */
export function faithfulness(options: JudgeOptions): ReadyMadeCheck {
  return { faithfulness: options };
}

/** A judge: how directly and fully the answer addresses the question, whether or not it is true. */
export function answerRelevance(options: JudgeOptions): ReadyMadeCheck {
  return { answerRelevance: options };
}

/** A judge: how far the answer's facts agree with the case's reference. */
export function referenceAgreement(options: JudgeOptions): ReadyMadeCheck {
  return { referenceAgreement: options };
}

/** The share of the case's `reference.sources` that were retrieved. */
export function retrievalRecall(options: RetrievalOptions = {}): ReadyMadeCheck {
  return { retrievalRecall: options };
}

/** The share of what was retrieved that is among the case's `reference.sources`. */
export function retrievalPrecision(options: RetrievalOptions = {}): ReadyMadeCheck {
  return { retrievalPrecision: options };
}

/** The cosine between the embeddings of the answer and of the case's reference. */
export function similarity(options: SimilarityOptions): ReadyMadeCheck {
  return { similarity: options };
}
