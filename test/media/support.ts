import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../support/project.js";

const chart = (name: string) => readFileSync(join(repository, `examples/charts/images/${name}.png`));
export const [SPRING, SUMMER, AUTUMN] = ["spring", "summer", "autumn"].map(chart);
export const PDF = Buffer.from("%PDF-1.4\n%%EOF\n");

export const sha = (bytes: Buffer | string) => hash("sha256", bytes);

export const storedIn = ({ dir }, id: string) => readdirSync(join(dir, ".stillpass/runs", id, "media")).sort();

/** Source for a test's suite, after `ASK`: `show(base64)` sends one image to a model. */
export const SHOW = `const show = (base64) => ask([{ type: "image_url", image_url: { url: "data:image/png;base64," + base64 } }]);`;
