import { until } from "../host/support.js";
import { project } from "../support/project.js";

/** `run --watch` in a temporary project. */
export function watching(files: Record<string, string>, args: string[] = [], variables = {}) {
  const made = project(files, variables);
  const { child, printed, ended } = made.start(["run", "--watch", ...args]);
  const seen = { stdout: 0, stderr: 0 };

  /** All that is printed until the watch next waits, with the suites that ran as "name 2". */
  const settled = async () => {
    await until(() => printed.stdout.slice(seen.stdout).endsWith("Ctrl-C ends.\n"));
    const text = printed.stdout.slice(seen.stdout) + printed.stderr.slice(seen.stderr);
    Object.assign(seen, { stdout: printed.stdout.length, stderr: printed.stderr.length });
    const ran = [...text.matchAll(/^Running (\S+) \((\d+) case/gm)].map(([, name, cases]) => `${name} ${cases}`);
    return { text, ran };
  };
  const save = (more: Record<string, string>) => {
    made.write(more);
    return settled();
  };
  const enter = () => {
    child.stdin.write("\n");
    return settled();
  };
  return { ...made, child, printed, ended, settled, save, enter };
}
