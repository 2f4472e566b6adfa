import { EXIT } from "../../base/errors.js";
import { oneLine, type TextStyle, table } from "../../report/terminal/styles.js";
import { newNoticeId } from "../../routines/notify/outbox.js";
import { send } from "../../routines/notify/send.js";
import { type DoctorRow, diagnose, type Level } from "../../routines/operation/doctor.js";
import { type Project, withProject } from "../../store/project.js";
import type { CommandOutcome, Output } from "../output.js";

const SIGNS: Record<Level, [TextStyle, string]> = {
  ok: ["green", "✓"],
  attention: ["yellow", "!"],
  worse: ["red", "✗"],
};

export function doctor(flags: { sendTest?: boolean; fail?: boolean }, output: Output): Promise<CommandOutcome> {
  return withProject(process.cwd(), async (project) => {
    const rows = [...(await diagnose(project)), ...(flags.sendTest ? await sendTests(project) : [])];
    output.print(
      table(
        rows.map(({ level, area, name, words }) => [
          output.styler(...SIGNS[level]),
          area,
          oneLine(name, 40),
          oneLine(words, 400),
        ]),
      ),
    );
    const has = (wanted: Level): boolean => flags.fail === true && rows.some(({ level }) => level === wanted);
    if (has("worse"))
      return { result: rows, exit: EXIT.worse, faults: [{ code: "doctor.worse", message: "A finding is open." }] };
    if (has("attention"))
      return {
        result: rows,
        exit: EXIT.noAnswer,
        faults: [{ code: "doctor.attention", message: "Something needs attention." }],
      };
    return { result: rows };
  });
}

async function sendTests({ config, root, clock, actor }: Project): Promise<DoctorRow[]> {
  const destinations = Object.entries(config.notifications ?? {});
  if (destinations.length === 0)
    return [
      { area: "notification", name: "", level: "attention", words: "The config has no `notifications` to test." },
    ];
  const notice = { type: "test", at: clock.now(), summary: `${actor} is testing this destination.` } as const;
  return Promise.all(
    destinations.map(async ([name, spec]): Promise<DoctorRow> => {
      const failure = await send(spec, newNoticeId(), notice, root);
      const words = failure ? `The test was not sent: ${failure.error}` : "The test was sent.";
      return { area: "notification", name, level: failure ? "attention" : "ok", words };
    }),
  );
}
