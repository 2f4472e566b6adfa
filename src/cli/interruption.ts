import { EXIT } from "../base/errors.js";

/** The first signal ends the run in good order. A second ends the process, and the hosts follow by themselves. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      // npm passes on the Ctrl-C that the terminal has sent already.
      if (firstAt > 0 && Date.now() - firstAt > 500) process.exit(EXIT.interrupted);
      firstAt ||= Date.now();
      controller.abort();
    });
  }
  return controller.signal;
}
