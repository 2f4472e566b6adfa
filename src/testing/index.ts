export { defineScript, type Script, type ScriptReply, type ScriptRequest } from "./script.js";
export { type ScriptedModel, type ScriptedModelOptions, startScriptedModel } from "./server.js";
