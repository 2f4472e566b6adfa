/** What a suite and its agent are made of, read from the project's files. Other folders import only from here. */
export { agentChange, saveAgentVersion } from "./agent-version.js";
export { isByproduct, isOwnReport } from "./byproducts.js";
export { checkCodeHashOf, isGradedByCode } from "./check-code.js";
export { defines, dependenciesOf, languageOf, mayUse, type SuiteDependencies } from "./dependencies.js";
export { type FileHashes, hasHash, projectFiles } from "./file-hashes.js";
export {
  FOR_PEOPLE,
  isOnlyAboutProject,
  isPythonEnvironment,
  isSource,
  PACKAGING,
  PYTHON_LOCK,
  sourcesIn,
} from "./file-kinds.js";
export { withPythonImports } from "./python-imports.js";
