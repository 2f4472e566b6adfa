/** The controls of the console's forms. */
import type { Child } from "hono/jsx";
import type { Fault } from "../../base/errors.js";
import type { Html } from "../../report/html/components.js";
import { name } from "../../report/html/value.js";
import { carriedQuery, type Query, type SiteInfo } from "../site.js";

/** A value alone is its own words. */
export type Option = string | [value: string, words: string];

export function Hidden({ site, fields = {} }: { site: SiteInfo; fields?: Query }): Html {
  return (
    <>
      {carriedQuery(site, fields).map(([key, value]) => (
        <input type="hidden" name={key} value={value} />
      ))}
    </>
  );
}

/** The fields of a form that was not admitted, to be sent once more. */
export function Unsent({ form, except }: { form: URLSearchParams; except: string[] }): Html {
  const fields = [...form].filter(([key]) => !except.includes(key));
  return (
    <>
      {fields.map(([key, value]) => (
        <input type="hidden" name={key} value={value} />
      ))}
    </>
  );
}

/** A fault's words for a form. `fields` gives the form's words for the options that it has a field for. */
export function inFormWords(fault: Fault, fields: Record<string, string>): Fault {
  const reword = (text: string): string =>
    text.replace(/--[a-z][a-z-]*/g, (option) => (Object.hasOwn(fields, option) ? `"${fields[option]}"` : option));
  const hint = fault.hint && reword(fault.hint);
  // Advice that needs any other option cannot be followed here, and a command must stay as it is typed.
  const needsTerminal = hint && /--[a-z]|\bstillpass /.test(hint);
  return { ...fault, message: reword(fault.message), hint: needsTerminal ? `In a terminal: ${fault.hint}` : hint };
}

export function Field({ label, children }: { label: Child; children: Child }): Html {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** Outside a `Field`, it needs a `label`. */
export function Select(props: { name: string; options: Option[]; chosen?: string; label?: string }): Html {
  return (
    <select name={props.name} aria-label={props.label}>
      {props.options.map((option) => {
        const [value, words] = typeof option === "string" ? [option, option] : option;
        return (
          <option value={value} selected={value === props.chosen}>
            {name(words)}
          </option>
        );
      })}
    </select>
  );
}

interface TickProps {
  name: string;
  value?: string;
  checked?: boolean;
  required?: boolean;
  children: Child;
}

export function Tick({ children, ...input }: TickProps): Html {
  return (
    <label class="tick">
      <input type="checkbox" {...input} />
      <span>{children}</span>
    </label>
  );
}

/** For a form whose controls apply at once, which takes script. */
export function Apply(): Html {
  return (
    <button type="submit" data-unscripted>
      Filter
    </button>
  );
}
