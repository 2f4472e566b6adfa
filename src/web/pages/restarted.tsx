/** A form from before the console restarted. Its token is old, and what was typed into it must not be lost. */
import { Notice } from "../../report/html/components.js";
import { Field, Unsent } from "./forms.js";
import { barePage } from "./layout.js";

/** The form has no action, so it goes where the first one went. */
export function restartedPage(form: URLSearchParams): string {
  return barePage(
    "Not saved yet",
    <main class="stack sign-in">
      <Notice tone="warn" text="The console has restarted, and its address is new. What you entered is kept here." />
      <form class="card stack" method="post">
        <Field label="The address that Stillpass printed">
          <input type="text" name="token" autocomplete="off" required autofocus />
        </Field>
        <Unsent form={form} except={["token"]} />
        <button type="submit" class="primary">
          Send it again
        </button>
      </form>
    </main>,
  );
}
