import jStat from "jstat";

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++) {
    logFactorials.push((logFactorials[next - 1] as number) + Math.log(next));
  }
  return logFactorials[n] as number;
}

export function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

/** P(X ≤ k) for the successes X in n trials with chance p, where p is strictly between 0 and 1. */
export function binomialAtMost(k: number, n: number, p: number): number {
  let sum = 0;
  for (let j = 0; j <= k; j++) sum += Math.exp(logChoose(n, j) + j * Math.log(p) + (n - j) * Math.log1p(-p));
  return sum;
}

/** P(Z > z) for a standard normal. */
export function normalTail(z: number): number {
  return jStat.normal.cdf(-z, 0, 1);
}

// The next two approximations are part of the gate's rules: exact values would change verdicts that are stored.

/** The z with P(Z > z) = tail, for a tail up to a half, to 4.5e-4 (Abramowitz and Stegun 1964, 26.2.23). */
export function normalCritical(tail: number): number {
  const t = Math.sqrt(-2 * Math.log(tail));
  return t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/**
 * The same for Student's t, by inverting the approximation of Wallace (1959), "Bounds on normal approximations to
 * Student's and the chi-square distributions". It errs on the wide side with few degrees of freedom.
 */
export function studentCritical(tail: number, degrees: number): number {
  const z = (normalCritical(tail) * (8 * degrees + 3)) / (8 * degrees + 1);
  return Math.sqrt(degrees * Math.expm1((z * z) / degrees));
}

/** The z with P(Z > z) = tail. */
export function exactNormalCritical(tail: number): number {
  return -jStat.normal.inv(tail, 0, 1);
}
