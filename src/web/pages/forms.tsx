/** The controls of the console's forms. */
import type { Child } from "hono/jsx";
import type { Html } from "../../report/html/parts.js";
import { name } from "../../report/html/value.js";
import { carried, type Query, type Site } from "../site.js";

/** A value alone is its own words. */
export type Option = string | [value: string, words: string];

export function Hidden({ site, fields = {} }: { site: Site; fields?: Query }): Html {
  return (
    <>
      {carried(site, fields).map(([key, value]) => (
        <input type="hidden" name={key} value={value} />
      ))}
    </>
  );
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
