import { strToU8, zipSync } from "fflate";

/** `xml` goes on from the cell's address, for a cell that is neither text nor a plain number. */
type Cell = string | number | { xml: string } | undefined;

function cellXml(cell: Cell, address: string) {
  if (cell === undefined) return "";
  if (typeof cell === "object") return `<c r="${address}" ${cell.xml}</c>`;
  if (typeof cell === "number") return `<c r="${address}"><v>${cell}</v></c>`;
  return `<c r="${address}" t="inlineStr"><is><t>${cell}</t></is></c>`;
}

/** The bytes of a small .xlsx file. The style 1 is a date, and `merged` a range such as `B2:B3`. */
export function workbook(sheets: Record<string, Cell[][]>, merged?: string) {
  const names = Object.keys(sheets);
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const files = {
    "xl/workbook.xml": `<workbook><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="s${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((_, at) => `<Relationship Id="s${at}" Type="${type}/worksheet" Target="worksheets/sheet${at}.xml"/>`).join("")}<Relationship Id="y" Type="${type}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
  };
  for (const [at, rows] of Object.values(sheets).entries()) {
    const xml = rows.map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((cell, column) => cellXml(cell, `${"ABCDEFGH"[column]}${row + 1}`)).join("")}</row>`,
    );
    files[`xl/worksheets/sheet${at}.xml`] =
      `<worksheet><sheetData>${xml.join("")}</sheetData>${merged ? `<mergeCells><mergeCell ref="${merged}"/></mergeCells>` : ""}</worksheet>`;
  }
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
}
