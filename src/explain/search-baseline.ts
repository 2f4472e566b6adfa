import { dirname } from "node:path";
import { readHeader, readRun, type StoredRun } from "../artifact/index.js";
import { findBaselines } from "../gate/index.js";

/** The gate's baseline, if it is among the project's runs, or still lies where the gate found it. */
export async function baselineOf({ head, path }: StoredRun, root: string): Promise<StoredRun | undefined> {
  const id = head.baseline?.run.id as string;
  const whereItWas = async (): Promise<StoredRun | undefined> => {
    const { baseline = id } = (await readHeader(dirname(path))).options;
    return (await findBaselines(baseline, [head.suite], root, { warn() {} }))[0]?.stored;
  };
  const found = await readRun(id, { cwd: root })
    .catch(whereItWas)
    .catch(() => undefined);
  return found?.head.id === id ? found : undefined;
}
