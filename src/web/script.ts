/** Adds keys, and filters that apply at once. Everything else works without it. */
export const SCRIPT = `
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
for (const hint of all(".keys[hidden], kbd[hidden]")) hint.hidden = false;
document.querySelector(".case-list [aria-current]")?.scrollIntoView({ block: "center", container: "nearest" });

function go(links, by) {
  const at = links.findIndex((link) => link.hasAttribute("aria-current"));
  const link = links[at < 0 ? 0 : at + by];
  link?.click();
  return link;
}

const turn = (by) => go(all(".case-list a.name"), by) ?? document.querySelector("[data-beyond='" + by + "']")?.click();
const keys = {
  j: () => turn(1),
  k: () => turn(-1),
  l: () => go(all("main .tabs a"), 1),
  h: () => go(all("main .tabs a"), -1),
  e() {
    const folds = all("main details");
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
  },
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const form = target.closest("form.labelling") ?? document.querySelector(".queue form.labelling");
  const control = all("[data-key]").find(({ dataset }) => dataset.key === key);
  if (key === "Escape") target.blur();
  else if (key === "Enter" && form && !event.shiftKey && !event.isComposing && !target.matches("a, button, summary")) {
    if (!event.repeat) form.requestSubmit();
  } else if (isTyping || hasModifier) return;
  else if (control) {
    control.focus();
    control.click();
  } else if (Object.hasOwn(keys, key)) keys[key]();
  else return;
  event.preventDefault();
});
addEventListener("change", ({ target }) => {
  if (target.matches("form.instant select, form.instant [type=checkbox]")) target.form.requestSubmit();
});
`;
