/** Charts place their marks in percent of the width, so that their text keeps its size on a phone. */

import type { Summary } from "../../artifact/index.js";
import { formatCount, percent } from "../../base/text.js";
import type { Interval } from "../../stats/types.js";
import { signed } from "../text/figures.js";
import type { Html } from "./components.js";
import type { AttemptDigest } from "./digest.js";

export const across = (share: number): string => `${Number((share * 100).toFixed(2))}%`;

export function Legend({ entries }: { entries: [kind: string, label: string][] }): Html {
  return (
    <ul class="legend">
      {entries.map(([kind, label]) => (
        <li class={kind}>{label}</li>
      ))}
    </ul>
  );
}

/** A thin bar, filled to this share. */
export function Meter({ share, kind }: { share: number; kind?: string }): Html {
  return (
    <svg class={`meter ${kind ?? "all"}`} aria-hidden="true">
      <rect width={across(share)} height="4" rx="2" />
    </svg>
  );
}

/** The change in pass rate, against no change and the largest drop that is allowed. */
export interface IntervalChartProps {
  change: Interval;
  maxDropPoints: number;
  /** What changed, on a scale from 0 to 1. */
  of?: string;
}

export function IntervalChart({ change, maxDropPoints, of = "pass rate" }: IntervalChartProps): Html {
  const [low, estimate, high] = [change.low * 100, change.estimate * 100, change.high * 100];
  const widest = Math.max(-low, high, maxDropPoints * 2, 1);
  const reach = [2, 10, 20, 30, 40, 50, 60, 80].find((points) => points >= widest) ?? 100;
  const x = (points: number): string => across(0.5 + (Math.max(-reach, Math.min(reach, points)) / reach) * 0.45);
  const shown = (points: number): string => signed(points / 100);
  const label = `The ${of} changed by ${shown(estimate)} points, within ${shown(low)} to ${shown(high)}`;
  return (
    <figure class="interval">
      <svg height="112" role="img" aria-label={label}>
        <rect
          class="zone"
          x={x(-reach)}
          y="8"
          width={across(Math.max(0, 1 - maxDropPoints / reach) * 0.45)}
          height="80"
        />
        <line class="limit" x1={x(-maxDropPoints)} x2={x(-maxDropPoints)} y1="8" y2="88" />
        <line class="zero" x1="50%" x2="50%" y1="8" y2="88" />
        <line class="grid" x1={x(-reach)} x2={x(reach)} y1="88" y2="88" />
        {[-1, -0.5, 0, 0.5, 1].map((share) => (
          <text x={x(share * reach)} y="106" text-anchor="middle">
            {shown(share * reach)}
          </text>
        ))}
        <line class="range" x1={x(low)} x2={x(high)} y1="58" y2="58" />
        <circle class="estimate" cx={x(estimate)} cy="58" r="7" />
        <text class="figure" x={x(estimate)} y="40" text-anchor="middle">
          {shown(estimate)}
        </text>
      </svg>
      <figcaption>
        Change in {of}, in points. Shaded: a drop of over {maxDropPoints}.
      </figcaption>
    </figure>
  );
}

/** Parts of a whole. */
export function Shares({ parts }: { parts: [kind: string, count: number, label: string][] }): Html {
  const present = parts.filter(([, count]) => count > 0);
  const upTo = (end: number): number => present.slice(0, end).reduce((sum, [, count]) => sum + count, 0);
  const total = upTo(present.length);
  return (
    <figure class="shares">
      <svg height="18" aria-hidden="true">
        {present.map(([kind, count], at) => (
          <rect class={kind} x={across(upTo(at) / total)} width={across(count / total)} height="18" />
        ))}
      </svg>
      <Legend entries={present.map(([kind, count, label]) => [kind, `${formatCount(count)} ${label}`])} />
    </figure>
  );
}

const MAX_POINTS = 8;

/** pass@k and pass^k for each k up to `known`. */
export function PassCurves({ summary, known }: { summary: Summary; known: number }): Html {
  const count = Math.min(known, MAX_POINTS);
  const ks = Array.from({ length: count }, (_, at) => 1 + Math.round((at * (known - 1)) / (count - 1)));
  const x = (k: number): string => across(0.17 + ((k - 1) / (known - 1)) * 0.76);
  const y = (share: number): number => Math.round(172 - share * 150);
  const curves = [
    { kind: "any", name: "pass@", values: summary.passAtK, offset: -10 },
    { kind: "all", name: "pass^", values: summary.passHatK, offset: 19 },
  ].map((curve) => ({ ...curve, points: ks.map((k) => ({ k, share: curve.values[k - 1] as number })) }));
  const label = curves.flatMap(({ name, points }) => points.map(({ k, share }) => `${name}${k} ${percent(share)}`));
  return (
    <figure>
      <svg height="214" role="img" aria-label={label.join(", ")}>
        {[0, 0.5, 1].map((share) => (
          <>
            <line class="grid" x1="40" x2="100%" y1={y(share)} y2={y(share)} />
            <text x="34" y={y(share) + 4} text-anchor="end">
              {percent(share)}
            </text>
          </>
        ))}
        {ks.map((k) => (
          <text x={x(k)} y="210" text-anchor="middle">
            {k === 1 ? "k = 1" : k}
          </text>
        ))}
        {curves.map(({ kind, points, offset }) => (
          <g class={`curve ${kind}`}>
            {points.map(({ k, share }, at) => {
              const next = points[at + 1];
              const isLabelled = (count <= 5 || at === 0 || !next) && (at > 0 || kind === "all");
              return (
                <>
                  {next && <line x1={x(k)} y1={y(share)} x2={x(next.k)} y2={y(next.share)} />}
                  <circle cx={x(k)} cy={y(share)} r="4" />
                  {isLabelled && (
                    <text x={x(k)} y={y(share) + offset} text-anchor="middle">
                      {percent(share)}
                    </text>
                  )}
                </>
              );
            })}
          </g>
        ))}
      </svg>
      <Legend
        entries={[
          ["any", "pass@k: one of k attempts passes"],
          ["all", "pass^k: all k pass"],
        ]}
      />
    </figure>
  );
}

const BINS = 24;
const STACK = ["passed", "failed", "error"] as const;

interface HistogramProps {
  /** In ascending order. */
  samples: { value: number; status: AttemptDigest["status"] }[];
  format(value: number): string;
}

export function Histogram({ samples, format }: HistogramProps): Html {
  const most = samples.at(-1)?.value ?? 0;
  const bins = Array.from({ length: BINS }, () => ({ passed: 0, failed: 0, error: 0, all: 0 }));
  for (const { value, status } of samples) {
    const bin = bins[Math.min(BINS - 1, Math.floor((value / (most || 1)) * BINS))];
    for (const key of [status, "all"] as const) if (bin) bin[key]++;
  }
  const tallest = Math.max(...bins.map(({ all }) => all));
  return (
    <svg height="104" role="img" aria-label={`Attempts by outcome, from ${format(0)} to ${format(most)}`}>
      {bins.flatMap((bin, at) => {
        let top = 84;
        return STACK.filter((status) => bin[status] > 0).map((status) => {
          const height = Math.max(2, Math.round((bin[status] / tallest) * 78));
          top -= height;
          return <rect class={status} x={across(at / BINS)} y={top} width={across(0.85 / BINS)} height={height} />;
        });
      })}
      <line class="grid" x1="0" x2="100%" y1="84.5" y2="84.5" />
      {(["start", "middle", "end"] as const).map((anchor, at) => (
        <text x={across(at / 2)} y="101" text-anchor={anchor}>
          {at === 0 ? "0" : format((most * at) / 2)}
        </text>
      ))}
    </svg>
  );
}
