import type { HelperModel } from "../helper-model.js";

interface CommonOptions {
  /** The check's name in results. Default: that of its kind. */
  name?: string;
  /** The lowest score that passes. Default: none, so that it fails no attempt and is gated on its mean. */
  passAt?: number;
}

export interface JudgeOptions extends CommonOptions, HelperModel {
  /** Background that helps to grade, such as what the product is. */
  instructions?: string;
  /** `false` shows the judge only the names of images and documents. Default: `true`. */
  files?: boolean;
}

export interface RetrievalOptions extends CommonOptions {
  /** The name of the tool or the traced step that retrieves. Default: every step of the kind `retrieval`. */
  from?: string;
  /** Where its result holds the list, as a dotted path. Default: the result itself. */
  list?: string;
  /** What of an item is compared, as a dotted path. Default: an object's `id`, or else the item itself. */
  field?: string;
  /** `contains`: a source is a quotation, to be found in an item's text. Default: `equals`. */
  match?: "equals" | "contains";
  /** Only the first `k` items of each retrieval count. Default: all. */
  k?: number;
}

export interface SimilarityOptions extends CommonOptions {
  /** An embedding model, as `"provider/model"`. */
  model: string;
}

export interface ReadyMadeOptions {
  faithfulness: JudgeOptions;
  answerRelevance: JudgeOptions;
  referenceAgreement: JudgeOptions;
  retrievalRecall: RetrievalOptions;
  retrievalPrecision: RetrievalOptions;
  similarity: SimilarityOptions;
}

/** One kind, with its options. */
export type ReadyMadeCheck = { [Kind in keyof ReadyMadeOptions]: Pick<ReadyMadeOptions, Kind> }[keyof ReadyMadeOptions];

export type RetrievalSpec = Omit<RetrievalOptions, "name"> & { measure: "retrievalRecall" | "retrievalPrecision" };
export type SimilaritySpec = Omit<SimilarityOptions, "name"> & { measure: "similarity" };

/** A ready-made check that is no judge. */
export type MeasureSpec = RetrievalSpec | SimilaritySpec;
