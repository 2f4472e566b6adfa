#!/usr/bin/env node
import module from "node:module";

// Node 20 has no compile cache.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
await import("./cli/main.js");
