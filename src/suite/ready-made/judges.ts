/** The ready-made judges. An edit to a text here changes the hash of every suite that uses it, and outdates its labels. */
import type { JudgeSpec } from "../manifest.js";
import type { Scale } from "../types.js";

type Definition = Pick<JudgeSpec, "trace" | "reference"> & { criterion: string; scale: Scale };

export const READY_MADE_JUDGES = {
  // Ragas (Es et al. 2023) counts supported statements in two calls. This grades the same share in one, to a quarter.
  faithfulness: {
    trace: true,
    reference: "hidden",
    criterion: "supported",
    scale: {
      description:
        'Split the answer into its single claims of fact. How many follow from the results in "trace", or from what the user said? A claim that is true but not found there is unsupported, and so is every claim when nothing was retrieved. Greetings, questions and saying that it does not know are no claims. In the reason, name each unsupported claim.',
      scale: [
        "It makes claims, and none is supported",
        "Some are supported, but clearly fewer than half",
        "About half are supported",
        "Clearly more than half are supported, but not all",
        "Every claim is supported, or it makes none",
      ],
    },
  },
  // As in Ragas, truth does not count, and what is missing or needless does. Ragas estimates it with embeddings.
  answerRelevance: {
    reference: "hidden",
    criterion: "relevant",
    scale: {
      description:
        "How directly and fully does the answer address what the task asks? Whether it is true does not count here. Parts of the question that it leaves open count against it, and so does content that nobody asked for.",
      scale: [
        "It is about something else, evades, or says that it cannot answer",
        "It is on the subject, but answers nothing that was asked",
        "It answers a part of what was asked, or buries the answer in other matter",
        "It answers what was asked, with a small gap or some needless content",
        "It answers all that was asked, and keeps to it",
      ],
    },
  },
  referenceAgreement: {
    reference: "required",
    criterion: "agrees",
    scale: {
      description:
        'How far do the facts of the answer agree with those of "reference"? If that has an "answer", compare with this alone. Wording, order and style do not count, nor do further facts that contradict nothing in it.',
      scale: [
        "It contradicts the main point of the reference, or has none of its facts",
        "It has some minor fact of the reference, but not its main point",
        "It has the main point, but contradicts a detail or lacks about half of the facts",
        "It has the main point and contradicts nothing, but lacks a detail",
        "It has every fact of the reference, and contradicts none",
      ],
    },
  },
} satisfies Record<string, Definition>;
