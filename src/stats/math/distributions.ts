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

/** P(Z > z) for a standard normal, to 1e-15, by the series of Marsaglia (2004), "Evaluating the normal distribution". */
export function normalTail(z: number): number {
  if (Math.abs(z) > 8) return z > 0 ? 0 : 1;
  let sum = 0;
  for (let term = z, odd = 3; sum + term !== sum; term *= (z * z) / odd, odd += 2) sum += term;
  return Math.max(0, 0.5 - (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI));
}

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

/** As `normalCritical`, with two steps of Newton's method, which reach the precision of `normalTail`. */
export function exactNormalCritical(tail: number): number {
  const step = (z: number): number => z + (normalTail(z) - tail) * Math.sqrt(2 * Math.PI) * Math.exp((z * z) / 2);
  return step(step(normalCritical(tail)));
}
