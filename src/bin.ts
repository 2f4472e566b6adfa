#!/usr/bin/env node
import { loadRunner } from "./load-runner.js";

await loadRunner(process.argv[2] === "run" ? "run" : "other").commandLine();
