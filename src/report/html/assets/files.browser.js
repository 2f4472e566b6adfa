/* The page holds each file once. One address for each also lets the browser decode an image once. */
const fileUrls = new Map();

function fileUrl(sha256) {
  if (!fileUrls.has(sha256)) {
    const { type, base64 } = document.getElementById(`file-${sha256}`).dataset;
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    fileUrls.set(sha256, URL.createObjectURL(new Blob([bytes], { type })));
  }
  return fileUrls.get(sha256);
}

for (const figure of all("[data-file]")) {
  const url = fileUrl(figure.dataset.file);
  figure.querySelector("a").href = url;
  figure.querySelector("img")?.setAttribute("src", url);
}
