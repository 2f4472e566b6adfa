/** The part of jStat that is used here. The package has no types of its own. */
declare module "jstat" {
  type OfNormal = (value: number, mean: number, deviation: number) => number;
  const jStat: { normal: { cdf: OfNormal; inv: OfNormal } };
  export default jStat;
}
