/** Adds search, keys and marks for the current place. Everything else works without it. */
export const SCRIPT = `
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const search = document.querySelector("input[type=search]");
const rows = all(".case-list > li").map((row) => {
  const link = row.querySelector("a.name");
  return { row, link, page: link && document.getElementById(link.hash.slice(1)) };
});
for (const control of all("#cases [hidden]")) control.hidden = false;

function here() {
  const target = document.getElementById(location.hash.slice(1));
  const page = target?.closest(".case");
  return { page, panel: target?.closest(".panel") ?? page?.querySelector(".first") };
}

function markPlace() {
  const { page, panel } = here();
  for (const link of all("[aria-current]")) link.removeAttribute("aria-current");
  const link = page && rows.find((one) => one.page === page)?.link;
  const tab = panel && all(".tabs a", page).find(({ hash }) => hash === "#" + panel.id);
  for (const current of [link, tab]) current?.setAttribute("aria-current", "true");
  if (link?.offsetParent) link.scrollIntoView({ block: "nearest" });
  markMatches();
}

function markMatches() {
  const sought = search.value.trim().toLowerCase();
  const { page } = here();
  const matches = new Highlight();
  const texts = page && sought && document.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  while (texts && texts.nextNode() && matches.size < 1000) {
    const node = texts.currentNode;
    const text = node.data.toLowerCase();
    for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + sought.length)) {
      matches.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + sought.length }));
    }
  }
  CSS.highlights.set("match", matches);
}

search.addEventListener("input", () => {
  const sought = search.value.trim().toLowerCase();
  for (const one of rows) {
    one.text ??= (one.page ?? one.row).textContent.toLowerCase();
    one.row.hidden = !one.text.includes(sought);
  }
  const found = rows.filter(({ row }) => !row.hidden).length;
  document.querySelector("[role=status]").textContent = sought ? "Found in " + found + " of " + rows.length + " cases" : "";
  markMatches();
});

function go(links, by) {
  markPlace();
  const at = links.findIndex((link) => link.hasAttribute("aria-current"));
  links[at < 0 ? 0 : at + by]?.click();
}

const shownCases = () => rows.flatMap(({ row, link }) => (link && getComputedStyle(row).display !== "none" ? link : []));
const tabs = () => (here().page ? all(".tabs a", here().page) : []);
const keys = {
  j: () => go(shownCases(), 1),
  k: () => go(shownCases(), -1),
  l: () => go(tabs(), 1),
  h: () => go(tabs(), -1),
  o: () => (location.hash = "overview"),
  "/": () => search.focus(),
  e() {
    const folds = all("details", here().panel ?? document.getElementById("overview"));
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
  },
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === search && event.key === "Enter") shownCases()[0]?.click();
  else if (event.target !== search && keys[event.key]) keys[event.key]();
  else return;
  event.preventDefault();
});
addEventListener("hashchange", markPlace);
markPlace();
`;
