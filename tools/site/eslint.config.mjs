// Paths here are relative to the project's root, where `npm run lint` starts eslint.
import js from "@eslint/js";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  // A page's scripts share one scope. tsc knows it, and so it checks their names.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
