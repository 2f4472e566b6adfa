/** Reads a config's providers as Stillpass's models, with each parameter as the provider's API names it. */
import { type Json, type JsonObject, stringifyJson } from "../../base/json.js";
import type { Provider } from "../../suite/options/config.js";
import type { DialectName } from "../../wire/index.js";
import {
  FILE_PREFIX,
  Field,
  isData,
  isJavaScript,
  NotCarried,
  type PromptfooConfig,
  refuseKey,
  refuseSecret,
} from "./config.js";
import type { PromptProvider } from "./runtime/models.js";
import { freeName, type SuiteCode } from "./suite-code.js";

/** promptfoo's name for a provider, and ours. */
const FAMILIES: Record<string, string> = {
  ...{ openai: "openai", anthropic: "anthropic", google: "google", ollama: "ollama", openrouter: "openrouter" },
  ...{ groq: "groq", mistral: "mistral", deepseek: "deepseek", xai: "xai", togetherai: "together" },
};
const ID = /^([\w-]+):(?:(chat|messages|responses|embeddings?|completion):)?(.+)$/s;
const OTHER_API =
  /^(assistant|agents?|image|video|realtime|live|moderation|transcription|chatkit|codex[\w-]*|claude-(agent-sdk|code))(:|$)/;
const REASONING_MODEL = /(^|\/)(o\d|gpt-([5-9]|oss))/;
/** Anthropic's later models refuse a temperature. */
const TAKES_TEMPERATURE = /^claude-(\d|\w+-4(-[0-6])?(-\d{8})?$)/;

const SAMPLING = ["temperature", "top_p", "seed", "stop", "max_tokens", "presence_penalty", "frequency_penalty"];
const PARAMETERS: Partial<Record<DialectName, string[]>> = {
  "openai-chat": [
    ...SAMPLING,
    "max_completion_tokens",
    "reasoning_effort",
    "response_format",
    "tools",
    "tool_choice",
    "parallel_tool_calls",
  ],
  "openai-responses": ["temperature", "top_p", "max_output_tokens", "instructions", "reasoning"],
  anthropic: ["temperature", "top_p", "top_k", "max_tokens", "stop_sequences", "thinking"],
  gemini: ["temperature", "topP", "topK", "maxOutputTokens", "stopSequences", "generationConfig", "safetySettings"],
};
const ADDRESS_KEYS = ["apiBaseUrl", "apiHost", "apiKeyEnvar"];

export class Providers {
  /** The servers at addresses of their own, for Stillpass's config. */
  readonly servers: Record<string, Provider> = {};
  readonly #graders = new Map<string, Promise<string>>();

  constructor(
    private readonly config: PromptfooConfig,
    private readonly code: SuiteCode,
  ) {}

  /** By name, those that answer the prompts. */
  async answering(): Promise<Record<string, PromptProvider>> {
    const { config } = this;
    const found: Record<string, PromptProvider> = {};
    for (const listed of [...config.root.at("providers").items, ...config.root.at("targets").items]) {
      for (const entry of await config.orNote(async () => (await config.loaded(listed)).items)) {
        for (const provider of await config.orNote(async () => [await this.#read(entry)])) {
          const words = entry.at("label").text ?? provider.model.replace(/^[^/]*\//, "");
          found[freeName(words, found, "provider")] = provider;
        }
      }
    }
    return found;
  }

  /** The model of a grader. Many assertions name the same one. */
  grader(field: Field): Promise<string> {
    const read = async (): Promise<string> => {
      const entry = await this.config.loaded(field);
      const { model, settings } = this.#modelOf(entry);
      if (model === "echo") throw new NotCarried(field, "The grader `echo` is not carried over.", "Name a model.");
      this.config.noteOtherKeys(settings, ADDRESS_KEYS, "A grader's");
      return model;
    };
    const key = stringifyJson(field.value);
    if (!this.#graders.has(key)) this.#graders.set(key, read());
    return this.#graders.get(key) as Promise<string>;
  }

  /** A `transform`, which may name a file. */
  transformOf(field: Field): unknown {
    if (!field.text?.startsWith(FILE_PREFIX)) return field.value;
    const { file, functionName } = this.config.fileOf(field);
    if (!isJavaScript(file)) throw new NotCarried(field, "A transform that is not JavaScript is not carried over.");
    return this.code.imported(this.config.pathTo(file), functionName);
  }

  async #read(listed: Field): Promise<PromptProvider> {
    const { model, family, kind, name, entry, settings } = this.#modelOf(listed);
    this.config.noteOtherKeys(entry, ["id", "label", "config", "transform"], "A provider's");
    const transform = this.transformOf(entry.at("transform"));
    if (model === "echo") {
      this.config.noteOtherKeys(settings, [], "The provider's setting");
      return { model, transform };
    }
    const dialect = dialectOf(family, kind);
    const known = PARAMETERS[dialect] ?? [];
    const parameters = defaultsOf(family, dialect, name);
    for (const key of settings.keys) {
      const field = settings.at(key);
      if (ADDRESS_KEYS.includes(key) || field.value === undefined) continue;
      if (key === "apiKey") this.config.note(field, "A key is never copied.", "Set it in the shell or in .env.");
      else if (key === "passthrough") Object.assign(parameters, await this.#withoutSecrets(field));
      else if (key === "num_predict" && family === "ollama") parameters.max_tokens = field.value;
      else if (known.includes(key)) parameters[key] = await this.#withFiles(field);
      else this.config.note(field, `The provider's setting \`${key}\` is left out.`);
    }
    if (family === "openai" && REASONING_MODEL.test(name)) {
      for (const key of ["temperature", "max_tokens"].filter((one) => one in parameters)) {
        this.config.note(settings.at(key), `\`${key}\` is left out, since a reasoning model refuses it.`);
        delete parameters[key];
      }
    }
    refuseKey(settings, [parameters, transform]);
    const sent = dialect === "gemini" ? forGemini(parameters) : parameters;
    return {
      model,
      dialect: dialect === "openai-responses" ? dialect : undefined,
      parameters: Object.keys(sent).length > 0 ? sent : undefined,
      transform,
    };
  }

  async #withoutSecrets(settings: Field): Promise<JsonObject> {
    const kept: [string, Json][] = [];
    for (const key of settings.keys) {
      const { value = null, place } = settings.at(key);
      await this.config.orNote(() => {
        refuseSecret(new Field({ [key]: value }, place));
        kept.push([key, value]);
        return [];
      });
    }
    return Object.fromEntries(kept);
  }

  async #withFiles(field: Field): Promise<Json> {
    if (Array.isArray(field.value)) return Promise.all(field.items.map((item) => this.#withFiles(item)));
    if (field.keys.length > 0) {
      const entries = field.keys.map(async (key) => [key, await this.#withFiles(field.at(key))]);
      return Object.fromEntries(await Promise.all(entries));
    }
    if (!field.text?.startsWith(FILE_PREFIX)) return field.value ?? null;
    if (!isData(field.text))
      throw new NotCarried(
        field,
        "A provider whose setting is in a file of this kind is left out.",
        "Write the setting in place.",
      );
    return (await this.config.loaded(field)).value ?? null;
  }

  #modelOf(
    listed: Field,
  ): Record<"model" | "family" | "name", string> & { kind?: string; entry: Field; settings: Field } {
    // An object may also have the id as its only key.
    const [only = ""] = listed.keys;
    const isKeyed = listed.keys.length === 1 && only !== "id";
    const id = listed.text ?? (isKeyed ? only : listed.at("id").text) ?? "";
    const entry = isKeyed ? listed.at(only) : listed;
    const settings = entry.at("config");
    if (id === "echo") return { model: id, family: id, name: id, entry, settings };
    const [, theirs = "", kind, name = ""] = ID.exec(id) ?? [];
    const family = Object.hasOwn(FAMILIES, theirs) ? FAMILIES[theirs] : undefined;
    if (!family || OTHER_API.test(name) || (kind === "completion" && family !== "ollama")) {
      // An address or a command may hold a key.
      const shown = id.startsWith(FILE_PREFIX) ? id : id.replace(/(:\/\/|\s).*/s, "");
      const hint = "Give the suite an `agent` that calls it: a function, a command or a URL.";
      throw new NotCarried(listed, `The provider "${shown}" is left out.`, hint);
    }
    if (family === "ollama" && kind !== "chat" && !kind?.startsWith("embedding"))
      this.config.note(listed, "Ollama is asked by its chat API, and not by its completion API.");
    return { model: `${this.#serverOf(family, settings)}/${name}`, family, kind, name, entry, settings };
  }

  /** The family itself, unless the settings give an address or a key of their own. */
  #serverOf(family: string, settings: Field): string {
    const [url, host, keyEnv] = ADDRESS_KEYS.map((key) => settings.at(key).text);
    const address = host ? `https://${host}${family === "google" ? "" : "/v1"}` : url;
    if (!address) {
      if (keyEnv)
        this.config.note(
          settings.at("apiKeyEnvar"),
          "`apiKeyEnvar` is left out.",
          `Set providers.${family}.keyEnv in Stillpass's config.`,
        );
      return family;
    }
    const [, baseUrlEnv] = /^\{\{\s*env\.(\w+)\s*\}\}$/.exec(address) ?? [];
    if (!baseUrlEnv && (!URL.canParse(address) || /[@?{]/.test(address))) {
      const field = settings.at(host ? "apiHost" : "apiBaseUrl");
      throw new NotCarried(
        field,
        "A provider whose address has a template, a login or a query is left out.",
        "Give it a plain address.",
      );
    }
    refuseKey(settings, address);
    const dialect = dialectOf(family);
    const server: Provider = {
      ...(baseUrlEnv ? { baseUrlEnv } : { baseUrl: address }),
      keyEnv: keyEnv ?? `${family === "google" ? "GEMINI" : family.toUpperCase()}_API_KEY`,
      ...(dialect !== "openai-chat" && { dialect }),
    };
    const same = Object.keys(this.servers).find((name) => stringifyJson(this.servers[name]) === stringifyJson(server));
    const name = same ?? freeName(`${family} at ${baseUrlEnv ?? new URL(address).host}`, this.servers, family);
    this.servers[name] = server;
    return name;
  }
}

function dialectOf(family: string, kind?: string): DialectName {
  if (family === "anthropic") return "anthropic";
  return family === "google" ? "gemini" : kind === "responses" ? "openai-responses" : "openai-chat";
}

/** What promptfoo sends where a config says nothing. */
function defaultsOf(family: string, dialect: DialectName, name: string): JsonObject {
  if (family === "google" || family === "ollama" || REASONING_MODEL.test(name)) return {};
  if (family === "mistral") return { max_tokens: 1024 };
  if (dialect === "anthropic" && !TAKES_TEMPERATURE.test(name)) return { max_tokens: 2048 };
  return { temperature: 0, [dialect === "openai-responses" ? "max_output_tokens" : "max_tokens"]: 1024 };
}

function forGemini({ generationConfig, safetySettings, ...sampling }: JsonObject): JsonObject {
  return { generationConfig: { ...sampling, ...Object(generationConfig) }, ...(safetySettings && { safetySettings }) };
}
