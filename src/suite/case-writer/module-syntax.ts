/** Reads what a module's source says, without running it. */
import { parse } from "@babel/parser";
import type { ArrayExpression, Node, ObjectExpression, Program } from "@babel/types";
import { projectError } from "../../base/errors.js";
import { exactInteger, isNumber } from "../../base/json.js";
import { messageOf } from "../../base/text.js";

export class Module {
  readonly #program: Program;
  readonly #constants = new Map<string, Node>();
  readonly #definers = new Set(["defineSuite", "defineConfig"]);

  constructor(file: string, text: string) {
    try {
      this.#program = parse(text, {
        sourceType: "unambiguous",
        createParenthesizedExpressions: true,
        attachComment: false,
        plugins: [/\.[cm]?tsx?$/.test(file) ? "typescript" : "jsx", "decorators-legacy", "decoratorAutoAccessors"],
      }).program;
    } catch (thrown) {
      const line = (thrown as { loc?: { line: number } }).loc?.line;
      throw projectError({
        code: "file.syntax",
        file,
        line,
        message: `The code does not parse: ${messageOf(thrown)}.`,
      });
    }
    for (const statement of this.#program.body) this.#note(statement);
  }

  get statements(): Node[] {
    return this.#program.body;
  }

  /** The object that the module exports as its suite. */
  get suite(): ObjectExpression | undefined {
    let node = this.resolve(this.#program.body.map(defaultExportOf).findLast(Boolean));
    if (node?.type === "CallExpression") {
      const callee = node.callee.type === "MemberExpression" ? node.callee.property : node.callee;
      if (this.#definers.has(nameOf(callee) ?? "")) node = this.resolve(node.arguments[0]);
    }
    return node?.type === "ObjectExpression" ? node : undefined;
  }

  /** Looks through types, parentheses and the module's constants. */
  resolve(node: Node | null | undefined, seen: Node[] = []): Node | undefined {
    if (!node || seen.includes(node)) return undefined;
    switch (node.type) {
      case "TSAsExpression":
      case "TSSatisfiesExpression":
      case "TSTypeAssertion":
      case "TSNonNullExpression":
      case "ParenthesizedExpression":
        return this.resolve(node.expression, seen);
      case "Identifier":
        return this.resolve(this.#constants.get(node.name), [...seen, node]) ?? node;
      default:
        return node;
    }
  }

  fieldsOf(object: ObjectExpression): Map<string, Node | undefined> {
    const entries = object.properties.flatMap((property): [string, Node | undefined][] => {
      if (property.type === "SpreadElement") {
        const spread = this.resolve(property.argument);
        return spread?.type === "ObjectExpression" ? [...this.fieldsOf(spread)] : [];
      }
      const key = property.computed ? this.valueOf(property.key) : nameOf(property.key);
      return [[String(key), property.type === "ObjectProperty" ? this.resolve(property.value) : property]];
    });
    return new Map(entries);
  }

  /** `undefined` for each part that is computed. */
  valueOf(source: Node | null | undefined): unknown {
    const node = this.resolve(source);
    switch (node?.type) {
      case "StringLiteral":
      case "NumericLiteral":
      case "BooleanLiteral":
        return node.value;
      case "BigIntLiteral":
        return exactInteger(node.value);
      case "NullLiteral":
        return null;
      case "TemplateLiteral":
        return node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
      case "UnaryExpression": {
        const operand = this.valueOf(node.argument);
        return node.operator === "-" && isNumber(operand) ? -operand : undefined;
      }
      case "ArrayExpression":
        return this.itemsOf(node);
      case "ObjectExpression":
        return Object.fromEntries([...this.fieldsOf(node)].map(([key, value]) => [key, this.valueOf(value)]));
      default:
        return undefined;
    }
  }

  itemsOf({ elements }: ArrayExpression): unknown[] {
    return elements.flatMap((item) =>
      item?.type === "SpreadElement" ? this.valueOf(item.argument) : [this.valueOf(item)],
    );
  }

  #note(statement: Node): void {
    if (statement.type === "ExportNamedDeclaration" && statement.declaration) this.#note(statement.declaration);
    for (const one of statement.type === "ImportDeclaration" ? statement.specifiers : []) {
      if (one.type === "ImportSpecifier" && nameOf(one.imported) === "defineSuite") this.#definers.add(one.local.name);
    }
    if (statement.type !== "VariableDeclaration" || statement.kind !== "const") return;
    for (const { id, init } of statement.declarations) {
      if (id.type === "Identifier" && init) this.#constants.set(id.name, init);
    }
  }
}

function nameOf(node: Node): string | undefined {
  if (node.type === "MemberExpression") return `${nameOf(node.object)}.${nameOf(node.property)}`;
  return node.type === "Identifier" ? node.name : "value" in node ? String(node.value) : undefined;
}

function defaultExportOf(statement: Node): Node | undefined {
  switch (statement.type) {
    case "ExportDefaultDeclaration":
      return statement.declaration;
    case "TSExportAssignment":
      return statement.expression;
    case "ExportNamedDeclaration": {
      const named = statement.specifiers.find(({ exported }) => nameOf(exported) === "default");
      return named?.type === "ExportSpecifier" && !statement.source ? named.local : undefined;
    }
    case "ExpressionStatement": {
      const { expression } = statement;
      const isExport = expression.type === "AssignmentExpression" && nameOf(expression.left) === "module.exports";
      return isExport ? expression.right : undefined;
    }
    default:
      return undefined;
  }
}
