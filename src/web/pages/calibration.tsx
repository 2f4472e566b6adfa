/** A suite's judges against the labels that are on disk now, in this run and in any other that has some. */
import { relative } from "node:path";
import { StillpassError } from "../../base/errors.js";
import { plural } from "../../base/text.js";
import type { Disagreement, JudgeCalibration } from "../../labels/types.js";
import { dotted, type Html, Notice, Some } from "../../report/html/components.js";
import { Table } from "../../report/html/table.js";
import { name } from "../../report/html/value.js";
import { calibrationTables, correctionWords, labelCounts, trustWords } from "../../report/text/calibration.js";
import type { FinishedRun } from "../runs/listing.js";
import type { RunView } from "../runs/run-view.js";
import { HttpError, orFault } from "../server/http-error.js";
import { namedCaseUrl } from "../site.js";
import { Opinion } from "./label-form.js";
import { runFrame, Title } from "./layout.js";
import { Empty } from "./list-parts.js";

export async function calibrationPage(at: RunView): Promise<string> {
  const book = await at.site.labelling.book(at.run.head.suite);
  const listed = await at.site.catalog.finishedRuns();
  const files = new Map(listed.map(({ id, path }) => [id, path]));
  const calibration = StillpassError.is(book)
    ? book
    : await orFault(() => book.calibration(at.site.root, at.run.verdicts, files));
  if (StillpassError.is(calibration)) throw new HttpError(409, calibration.message);
  return runFrame(
    at,
    "Calibration",
    <main class="stack narrow">
      {calibration.judges.length === 0 && (
        <Empty title="No verdict of this suite's runs has a label yet">
          <a href={at.url(["label"])}>Label some</a>, to learn how far its judges can be trusted.
        </Empty>
      )}
      {calibration.judges.map((judge) => (
        <Judge at={at} listed={listed} judge={judge} />
      ))}
      <p class="about">{dotted([name(relative(at.site.root, calibration.file)), labelCounts(calibration)])}</p>
    </main>,
  );
}

function Judge({ at, listed, judge }: { at: RunView; listed: FinishedRun[]; judge: JudgeCalibration }): Html {
  const [agreement, confusion, ...rest] = calibrationTables(judge).map(
    ({ titles, rows }) => rows.length > 0 && <Table kind="numbers worded" titles={titles} rows={rows} />,
  );
  const link = ({ run, case: caseName, repeat }: Disagreement): Html => {
    const isOwn = run === at.run.head.id;
    const key = isOwn ? at.run.entry.key : listed.find(({ id }) => id === run)?.key;
    const words = `${name(caseName)} #${repeat}${isOwn ? "" : `, in the run ${name(run)}`}`;
    return key ? <a href={namedCaseUrl(at.site, key, caseName, repeat)}>{words}</a> : <span>{words}</span>;
  };
  const list = (some: Disagreement[]): Html => (
    <ol class="card disagreements">
      {some.map((one) => (
        <li>
          {link(one)}
          <Opinion
            who="The judge"
            passed={one.judgePassed}
            note={one.reason}
            tags={one.missed.map((key) => `not met: ${key}`)}
          />
          <Opinion who={one.labeler} passed={!one.judgePassed} {...one} />
        </li>
      ))}
    </ol>
  );
  const { lines, caveat } = correctionWords(judge);
  return (
    <section class="stack judge">
      <Title text={name(judge.judge)}>
        {dotted([`judged by ${name(judge.model)}`, plural(judge.n, "labelled verdict")])}
      </Title>
      <Notice text={trustWords(judge)} />
      {agreement}
      {confusion}
      <div class="card padded">
        {lines.map((line) => (
          <p>{line}</p>
        ))}
        <p class="about">{caveat}</p>
      </div>
      {rest}
      {!judge.scoreOnly && <h3>{plural(judge.disagreements.length, "disagreement")}</h3>}
      {judge.disagreements.length > 0 && (
        <Some items={judge.disagreements} first={10} noun="disagreements" list={list} />
      )}
    </section>
  );
}
