import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { hasChromium, seriousFindings, visit } from "../support/browser.js";
import { project, repository } from "../support/project.js";
import { serve } from "../web/support.js";
import { PDF, SPRING, sha } from "./support.js";

const SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>';
const HTML = "<script>alert(1)</script>";
const widths = (page) => () =>
  page
    .locator("img")
    .filter({ visible: true })
    .evaluateAll((images) => images.map(({ naturalWidth }) => naturalWidth));

test.skipIf(!hasChromium)(
  "the example is judged on its images, which pages show, and no file runs (needs chromium)",
  async () => {
    const where = project({
      "a.svg": SVG,
      "<b>.html": HTML,
      "c.png": HTML,
      "d.pdf": PDF,
      "others.eval.yaml": `agent: { command: ["true"] }\nrepeats: 1\ncases: [{ input: [$file: a.svg, $file: <b>.html, $file: c.png, $file: d.pdf] }]`,
    });
    cpSync(join(repository, "examples/charts"), where.dir, { recursive: true });
    symlinkSync(join(repository, "node_modules"), join(where.dir, "../node_modules"));
    const { artifact, result } = await where.run(["--repeats", "2", "--html", "pages/"]);
    expect(artifact.cases.map(({ passed, attempts }) => [passed, attempts[0].checks[0].reason])).toEqual([
      [2, "right: In the image, the tallest bar is green."],
      [2, "right: In the image, the tallest bar is red."],
      [2, "right: In the image, the shortest bar is green."],
    ]);
    expect(where.read("pages/charts.html").split(SPRING.toString("base64"))).toHaveLength(2);

    const pageOf = (suite: string) => `${pathToFileURL(join(where.dir, `pages/${suite}.html`))}#case-1`;
    const { page, errors } = await visit(pageOf("charts"));
    await expect.poll(widths(page)).toEqual([360, 360]);
    expect(await seriousFindings(page)).toEqual([]);
    const site = await serve(where);
    await page.goto(site.url(`/runs/${artifact.id}/cases/1/attempts/1`));
    await expect.poll(widths(page)).toEqual([360, 360]);

    for (const url of [pageOf("others"), site.url(`/runs/${result.runs[1].id}/cases/1/attempts/1`)]) {
      await page.goto(url);
      expect(await page.locator(".files").locator("img, svg, iframe, embed, b").count()).toBe(0);
      const downloading = page.waitForEvent("download");
      await page.locator(".talk").getByRole("link", { name: "a.svg" }).first().click();
      expect((await downloading).suggestedFilename()).toBe("a.svg");
    }
    expect(errors).toEqual([]);
    const served = { "content-type": "application/octet-stream", "content-disposition": "attachment" };
    for (const text of [SVG, HTML])
      expect(await site.get(`/files/${sha(text)}`)).toMatchObject({ text, headers: served });
    expect((await site.send(`${site.origin}/files/${sha(SVG)}`)).status).toBe(403);
  },
);
