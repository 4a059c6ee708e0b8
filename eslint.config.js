import js from "@eslint/js";

// The type checker knows the globals, and finds a name that is undefined.
export default [{ ignores: ["target"] }, js.configs.recommended, { rules: { "no-undef": "off" } }];
