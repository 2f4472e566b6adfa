/** All that a browser gets before it has shown a token. */
import { type Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { Notice } from "../../report/html/components.js";
import type { Project } from "../../store/project.js";
import { may } from "../../store/roles.js";
import { holderOfToken, SIGN_IN_MS, signIn, signOut } from "../../store/tokens.js";
import { Field, Unsent } from "../pages/forms.js";
import { barePage, POLICY } from "../pages/layout.js";
import { type Env, guardPage } from "../server/guard.js";

export const COOKIE = "stillpass";

export function signInApp(project: Project): Hono<Env> {
  const app = new Hono<Env>().use(guardPage("team", POLICY, () => true));
  app.post("/sign-in", async (c) => {
    const form = c.get("form");
    const [next, unsent] = [ownPath(form.get("next")), form.has("resend") ? form : undefined];
    const holder = await holderOfToken(project, form.get("token")?.trim() ?? "");
    if (!holder) return c.html(signInPage(next, unsent, "That token is not known, or has been revoked."), 401);
    if (!may(holder, "outcomes")) return c.html(signInPage(next, unsent, "That token may only send traces."), 403);
    const options = { httpOnly: true, sameSite: "Lax", secure: isSecure(c), maxAge: SIGN_IN_MS / 1000 } as const;
    setCookie(c, COOKIE, await signIn(project, holder), options);
    // With 307 the browser posts the same fields again.
    return c.redirect(next, unsent ? 307 : 303);
  });
  app.post("/sign-out", async (c) => {
    await signOut(project, getCookie(c, COOKIE) ?? "");
    deleteCookie(c, COOKIE);
    return c.redirect("/", 303);
  });
  app.all("*", (c) => {
    const { pathname, search } = new URL(c.req.url);
    return c.html(pathname.startsWith("/sign-") ? signInPage("/") : signInPage(pathname + search, c.get("form")), 401);
  });
  return app;
}

/** Never another site's, however it is spelled. */
function ownPath(wanted: string | null): string {
  const { pathname, search } = URL.parse(wanted ?? "/", "http://own.invalid") ?? { pathname: "/", search: "" };
  return `/${pathname.replace(/^\/+/, "")}${search}`;
}

function isSecure({ req }: Context): boolean {
  return req.header("Origin")?.startsWith("https:") || req.header("X-Forwarded-Proto") === "https";
}

/** `unsent` is a form that came after the sign-in had ended. */
function signInPage(next: string, unsent?: URLSearchParams, problem?: string): string {
  return barePage(
    "Sign in",
    <main class="stack sign-in">
      {problem && <Notice tone="warn" text={problem} />}
      {unsent && <Notice text="Your sign-in has ended. What you entered is sent once you sign in again." />}
      <form class="card stack" method="post" action="/sign-in">
        <Field label="Your token">
          <input type="password" name="token" autocomplete="current-password" required />
        </Field>
        <input type="hidden" name="next" value={next} />
        {unsent && [
          <input type="hidden" name="resend" value="1" />,
          <Unsent form={unsent} except={["token", "next", "resend"]} />,
        ]}
        <button type="submit" class="primary">
          Sign in
        </button>
        <p class="about">
          An administrator makes one with <code>stillpass token create</code>.
        </p>
      </form>
    </main>,
  );
}
