import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-shadow": "error" } },
  { files: ["profiler/viewer/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["config/*.js"], languageOptions: { globals: globals.node } },
  // The tests run in Node, and send functions to the browser.
  {
    files: ["testsuite/viewer/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
