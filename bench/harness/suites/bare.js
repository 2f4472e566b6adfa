import { agent, concurrency, FORM, inputs } from "./work.js";

const queue = inputs().values();
let passed = 0;

async function drain() {
  for (const input of queue) {
    const output = await agent(input);
    if (output.includes(input) && FORM.test(output)) passed++;
  }
}

await Promise.all(Array.from({ length: concurrency }, drain));
console.log(`${passed} passed`);
