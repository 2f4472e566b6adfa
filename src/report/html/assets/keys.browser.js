/* The script of every page: keys, and filters that apply at once. Everything else works without it. A control with `data-key` is pressed by that key. Later script may use its names. */
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
for (const hint of all(".keys[hidden], kbd[hidden]")) hint.hidden = false;
for (const button of all("[data-unscripted]")) button.hidden = true;
document.querySelector(".case-list [aria-current]")?.scrollIntoView({ block: "center", container: "nearest" });

function go(links, by) {
  const at = links.findIndex((link) => link.hasAttribute("aria-current"));
  const link = links[at < 0 ? 0 : at + by];
  link?.click();
  return link;
}

const isInSight = (element) => element.closest("main, #overview, .case, .panel")?.checkVisibility() ?? true;
const shownCases = () =>
  all(".case-list a.name").filter((link) => getComputedStyle(link.parentElement).display !== "none");
const turn = (by) => go(shownCases(), by) ?? document.querySelector(`[data-beyond='${by}']`)?.click();
const keys = {
  j: () => turn(1),
  k: () => turn(-1),
  l: () => go(all("main .tabs a").filter(isInSight), 1),
  h: () => go(all("main .tabs a").filter(isInSight), -1),
  e() {
    const folds = all("main details").filter(isInSight);
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
  },
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  const control = all("[data-key]").find((one) => one.dataset.key === key && isInSight(one));
  const label = target.closest("form.labelling") ?? document.querySelector(".queue form.labelling");
  if (key === "Escape") target.blur();
  else if (key === "Enter" && label && !event.shiftKey && !event.isComposing && !target.matches("a, button, summary")) {
    if (!event.repeat) label.requestSubmit();
  } else if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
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
