import { expect, test } from "vitest";
import { listedValues } from "../../src/suite/tables/values.js";

test.each([
  ["v.txt", '\ufeffann@x.se\r\n\r\n Berg, "Ann" \r\n'],
  ["-", '“ann@x.se”,\n"Berg, ""Ann""";'],
  ["v.tsv", 'ann@x.se\tBerg, "Ann"\t\t'],
  ["v.csv", 'ann@x.se,"Berg, ""Ann""",,'],
  ["v.csv", 'ann@x.se;"Berg, ""Ann"""'],
  ["v.csv", 'sep=|\nann@x.se|Berg, "Ann"'],
  ["v.json", '[\n  "ann\\u0040x.se",\n  "Berg, \\"Ann\\""\n]'],
  ["v.txt", '["ann@x.se"]\n["Berg, \\"Ann\\""]'],
])("%s lists its values: %j", (file, text) => {
  expect(listedValues(file, text).map(({ value }) => value)).toEqual(["ann@x.se", 'Berg, "Ann"']);
});

test("a value keeps its line, its line breaks and its digits", () => {
  expect(listedValues("v.csv", '"1 High St\nLeeds"\n[12345678901234567890]')).toEqual([
    { value: "1 High St\nLeeds", line: 1 },
    { value: "12345678901234567890", line: 3 },
  ]);
});

test.each([
  ["Customers to hide,\n\nFull name,E-mail address\nAnn,ann@x.se", ["Ann", "ann@x.se"]],
  ["Names\nAnn\nBo", ["Ann", "Bo"]],
  ["Bo\nName,Ann\nCity,Leeds", ["Bo", "Ann", "City", "Leeds"]],
  ["Ann\nEmail\nann@x.se", ["Ann", "ann@x.se"]],
])("a sheet's labels and title are no values, and what may be a value stays: %j", (text, values) => {
  expect(listedValues("v.csv", text).map(({ value }) => value)).toEqual(values);
});
