import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { buildProgram } from "../../src/cli/program.js";
import { repository } from "../support/project.js";
import { commandsOf, pages } from "./markdown.js";

vi.mock("../../src/base/package.js", () => ({ ownVersion: () => "0" }));

const anchorsOf = (prose: string) =>
  [...prose.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.for(pages)("the links of $path lead somewhere", ({ path, prose }) => {
  const links = [...prose.replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const target = file === "" ? path : join(dirname(path), file);
    if (anchor === undefined) return !existsSync(join(repository, target));
    return !anchorsOf(pages.find((page) => page.path === target)?.prose ?? "").includes(anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

const program = buildProgram(async () => {});
const everyCommand = (command = program) => [command, ...command.commands.flatMap(everyCommand)];
const flagsOf = (commands: (typeof program)[]) => [
  "--help",
  ...commands.flatMap(({ options }) => options.map(({ long }) => long)),
];

// A benchmark has options of its own.
const manual = pages.filter(({ path }) => !path.startsWith("bench/"));

test.for(manual)("the commands and options that $path names exist", ({ prose, blocks }) => {
  const spans = [...prose.matchAll(/`([^`\n]+)`/g)].map(([, span]) => span);
  const lines = blocks.filter(({ language }) => ["sh", "console"].includes(language)).flatMap(commandsOf);
  const unknown = [...spans, ...lines].flatMap((text) => {
    const words = (/(?:^|\s)stillpass ([^#|&;]*)/.exec(text)?.[1] ?? (text.startsWith("--") ? text : "")).split(" ");
    let command = program;
    for (const word of words) {
      if (command.commands.length === 0 || !/^[a-z]+$/.test(word) || word === "help") break;
      command = command.commands.find((one) => one.name() === word);
      if (!command) return text;
    }
    const known = flagsOf([program, ...everyCommand(command)]);
    return words.some((word) => word.startsWith("--") && !known.includes(word.split("=")[0])) ? text : [];
  });
  expect(unknown).toEqual([]);
});
