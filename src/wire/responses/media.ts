import type { JsonObject } from "../../base/json.js";
import { isImage, type Media } from "../../base/media.js";
import { type Field, objects } from "../fields.js";
import { dataUrlOf, mediaInDataUrl, partsOf } from "../media.js";
import type { PromptMessage } from "../types.js";

export function readMedia(content: Field): Media[] {
  return objects(content).flatMap(({ image_url, file_data, filename }) =>
    mediaInDataUrl(image_url ?? file_data, filename),
  );
}

const mediaPart = (media: Media): JsonObject =>
  isImage(media)
    ? { type: "input_image", image_url: dataUrlOf(media), detail: "auto" }
    : { type: "input_file", filename: media.name ?? "document.pdf", file_data: dataUrlOf(media) };

export function writeMessage(message: PromptMessage): JsonObject {
  const { role, text, media } = message;
  const textPart = (text: string): JsonObject => ({ type: "input_text", text });
  return { role, content: media?.length ? partsOf(message, textPart, mediaPart) : text };
}
