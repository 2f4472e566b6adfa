/** Images and documents, with their content or as a reference to it. */

/** A file with its content. */
export interface Media {
  mediaType: string;
  base64: string;
  name?: string;
}

export const isImage = ({ mediaType }: Pick<Media, "mediaType">): boolean =>
  /^image\/(png|jpeg|gif|webp)$/.test(mediaType);
