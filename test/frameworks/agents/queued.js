import answer from "./plain-fetch.js";

const waiting = [];
let working = false;

async function work() {
  working = true;
  for (let job = waiting.shift(); job; job = waiting.shift()) await answer(job.input).then(job.resolve, job.reject);
  working = false;
}

/** One worker serves all callers, in the async context of whichever came first. */
export default function queued(input) {
  return new Promise((resolve, reject) => {
    waiting.push({ input, resolve, reject });
    if (!working) work();
  });
}
