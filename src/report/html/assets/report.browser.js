/* What a server does for the console: search, and marks for the current place. Everything else works without it. */
const search = document.querySelector("input[type=search]");
const rows = all(".case-list > li").map((row) => {
  const link = row.querySelector("a.name");
  return { row, link, page: link && document.getElementById(link.hash.slice(1)) };
});
search.hidden = false;

function here() {
  const target = document.getElementById(location.hash.slice(1));
  const page = target?.closest(".case");
  return { page, panel: target?.closest(".panel") ?? page?.querySelector(".first") };
}

function markPlace() {
  const { page, panel } = here();
  for (const link of all("[aria-current]")) link.removeAttribute("aria-current");
  const link = page && rows.find((one) => one.page === page)?.link;
  const tab = panel && all(".tabs a", page).find(({ hash }) => hash === `#${panel.id}`);
  for (const current of [link, tab]) current?.setAttribute("aria-current", "true");
  if (link?.offsetParent) link.scrollIntoView({ block: "nearest" });
  markMatches();
}

function markMatches() {
  const sought = search.value.trim().toLowerCase();
  const { page } = here();
  const matches = new Highlight();
  const texts = page && sought ? document.createTreeWalker(page, NodeFilter.SHOW_TEXT) : null;
  while (texts?.nextNode() && matches.size < 1000) {
    const node = texts.currentNode;
    const text = node.data.toLowerCase();
    for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + sought.length)) {
      matches.add(
        new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + sought.length }),
      );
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
  document.querySelector("[role=status]").textContent = sought ? `Found in ${found} of ${rows.length} cases` : "";
  markMatches();
});

search.addEventListener("keydown", ({ key }) => key === "Enter" && shownCases()[0]?.click());
// A key can come before the hashchange of the one before it.
addEventListener("keydown", ({ target }) => target !== search && markPlace(), { capture: true });
addEventListener("hashchange", markPlace);
markPlace();
