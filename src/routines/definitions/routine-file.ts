/** A routine in a file of its own, as `routine save` takes it. */
import { projectError } from "../../base/errors.js";
import { isObject } from "../../base/json.js";
import { readYamlSource } from "../../suite/files/source.js";
import type { RoutineSpec } from "../../suite/options/routines.js";
import { Faults, rootOf } from "../../suite/resolve/faults.js";
import { validFields } from "../../suite/resolve/validate.js";
import { routineSchema } from "../../suite/schema/routines.js";

export async function readRoutineFile(file: string): Promise<RoutineSpec> {
  const source = await readYamlSource(file);
  if (isObject(source.value) && "routines" in source.value) {
    const hint = "Put `routines` in the config, or write one routine's keys at the top of the file.";
    throw projectError({ code: "config.invalid", file, message: "This is a config, and not one routine.", hint });
  }
  const faults = new Faults();
  const routine = validFields(routineSchema, source.value, rootOf(source, "config"), faults);
  if (faults.count > 0) throw faults.toError();
  return routine as RoutineSpec;
}
