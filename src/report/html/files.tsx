/** Images and documents. Only a PNG, JPEG, GIF or WebP is shown, and any other file is a download. */
import { type FileRef, isImage, nameOf } from "../../base/media.js";
import { plural } from "../../base/text.js";
import { oneLine } from "../terminal/styles.js";
import { dotted, type Html } from "./components.js";
import { useView } from "./view.js";

const MAX_SHOWN = 24;

const sizeWords = (size: number): string =>
  size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;

export function Files({ refs = [] }: { refs?: FileRef[] }): Html {
  return refs.length === 0 ? null : (
    <div class="files">
      {refs.slice(0, MAX_SHOWN).map((file) => (
        <File file={file} />
      ))}
      {refs.length > MAX_SHOWN && <p class="cut">{plural(refs.length - MAX_SHOWN, "more file")} in the run's folder</p>}
    </div>
  );
}

function File({ file }: { file: FileRef }): Html {
  const { url, embedded, lacking } = useView().sourceOf?.(file) ?? { lacking: "not stored" };
  const label = oneLine(file.$file, 100);
  return (
    <figure data-file={embedded && file.sha256}>
      {!lacking && isImage(file) && <img src={url} alt={label} loading="lazy" />}
      <figcaption>
        {lacking ? (
          label
        ) : (
          <a href={url ?? "#"} download={nameOf(file)}>
            {label}
          </a>
        )}{" "}
        <small>{dotted([file.mediaType, sizeWords(file.size), lacking])}</small>
      </figcaption>
    </figure>
  );
}
