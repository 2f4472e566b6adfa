/** How a value with files is put to a model: images and PDFs are attached, and a text stands in the value itself. */

import { asText } from "../base/json.js";
import { isImage, isInputFile, isText, type Media, PDF, replaceAll } from "../base/media.js";
import { partsOf } from "./media.js";
import type { PromptMessage } from "./types.js";

/** Its message starts with the file's name. */
export class UnreadableFile extends Error {}

export class Attachments {
  readonly media: Media[] = [];

  /** What stands for the file in the text. An attachment's number counts from 1. */
  add({ name, mediaType, base64 }: Media): { file?: string; attachment: number } | { file?: string; text: string } {
    if (isImage({ mediaType }) || mediaType === PDF) {
      const known = this.media.findIndex((one) => one.base64 === base64) + 1;
      return { file: name, attachment: known || this.media.push({ name, mediaType, base64 }) };
    }
    const text = isText({ mediaType }) ? utf8(base64) : undefined;
    if (text !== undefined) return { file: name, text };
    throw new UnreadableFile(`${name} (${mediaType}) is not PNG, JPEG, GIF, WebP, PDF or UTF-8 text`);
  }
}

/** An agent's input as one message. */
export function asUserMessage(input: unknown): PromptMessage {
  const attachments = new Attachments();
  const text = asText(replaceAll(input, isInputFile, (file) => attachments.add(file)));
  return { role: "user", text, media: attachments.media };
}

type SdkPart = { type: "text"; text: string } | { type: "file"; mediaType: string; data: string; filename?: string };

/** A message's content as the AI SDK takes it. */
export function sdkParts(message: PromptMessage): SdkPart[] {
  return partsOf<SdkPart>(
    message,
    (text) => ({ type: "text", text }),
    ({ mediaType, base64, name }) => ({ type: "file", mediaType, data: base64, filename: name }),
  );
}

function utf8(base64: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.from(base64, "base64"));
  } catch {
    return undefined;
  }
}
