/** The pages of the manual, and their fenced blocks. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { repository } from "../support/project.js";

export interface Block {
  language: string;
  /** The words after the language, which readers do not see. */
  marks: string[];
  text: string;
  /** Where the reader would save it: named by a comment on its first line, or by the mark `file=<path>`. */
  file?: string;
  /** `page:line`, for messages. */
  place: string;
}

const FENCE = /^( *)```(.*)\n([\s\S]*?)^\1```$/gm;

export const pages = globSync(["*.md", "docs/**/*.md", "bench/*/README.md"], { cwd: repository })
  .sort()
  .map((path) => {
    const text = readFileSync(join(repository, path), "utf8");
    const blocks = [...text.matchAll(FENCE)].map(({ 1: indent, 2: info, 3: body, index }): Block => {
      const [language, ...marks] = info.split(" ");
      const code = body.replace(new RegExp(`^${indent}`, "gm"), "");
      const named = language === "sh" ? undefined : /^(?:\/\/|#) ([\w.][\w./-]*\.\w+)\n/.exec(code)?.[1];
      const file = marks.find((mark) => mark.startsWith("file="))?.slice(5) ?? named;
      return { language, marks, text: code, file, place: `${path}:${text.slice(0, index).split("\n").length}` };
    });
    return { path, name: path.replace(/^.*\/|\.md$/g, ""), prose: text.replace(FENCE, ""), blocks };
  });

export type Page = (typeof pages)[number];

export const commandsOf = ({ text }: Block) =>
  text
    .replaceAll("\\\n", " ")
    .split("\n")
    .filter((line) => /^\s*[^#\s]/.test(line));
