import suite from "./stillpass.eval.js";

export default { ...suite, isolation: "shared" };
