/* What the console adds to the script of every page. Its pages work without it. */
// A filter and a page that follows a run both load the page anew, which would drop the keyboard's focus.
const focusKey = (element) => element.tagName + (element.name || element.getAttribute("href") || element.textContent);
const focusable = () => all("a[href], button, input, select, summary, textarea");
const namesakes = (key) => focusable().filter((element) => focusKey(element) === key);
addEventListener("pagehide", () => {
  const { activeElement: focused } = document;
  const key = focused?.matches("body") === false ? focusKey(focused) : "";
  const isFilter = Boolean(focused?.closest("form.instant"));
  const { pathname, search } = location;
  sessionStorage.setItem(
    "focus",
    JSON.stringify({ key, nth: namesakes(key).indexOf(focused), isFilter, pathname, search }),
  );
});
addEventListener("pageshow", ({ persisted }) => {
  // After Back, the controls must show the filter of this page, and not the one that led away from it.
  if (persisted) for (const form of all("form.instant")) form.reset();
  const { key, nth, isFilter, pathname, search } = JSON.parse(sessionStorage.getItem("focus") ?? "{}");
  if (pathname !== location.pathname || !(isFilter || search === location.search)) return;
  const element = namesakes(key)[nth];
  // The browser first moves the focus to the address's fragment.
  requestAnimationFrame(() =>
    setTimeout(() => {
      element?.focus({ preventScroll: true });
      if (element?.type === "search") element.selectionStart = element.value.length;
    }),
  );
});
addEventListener("input", ({ target }) => {
  if (target.dataset.cookie)
    // biome-ignore lint/suspicious/noDocumentCookie: The Cookie Store API needs HTTPS, which a console may not have.
    document.cookie = target.dataset.cookie.replace("=", () => `=${encodeURIComponent(target.value)}`);
});
