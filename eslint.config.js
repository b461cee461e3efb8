/** ESLint checks only browser compatibility. Biome does the rest, and tsconfig.json's `lib` limits the built-ins. */

import cssPlugin from "@eslint/css";
import { css, javascript } from "./scripts/unsupported-features.js";

const MESSAGE = "A supported browser lacks this feature. If it is our own name, list it in eslint.config.js.";

/** ESLint knows no types, so a variable's name stands for its interface. */
const VARIABLES_BY_INTERFACE = {
  CanvasRenderingContext2D: "context",
  Document: "document",
  Navigator: "navigator",
  Window: "window",
};
/** Our own objects have properties with these names, which are also those of unsupported features. */
const OWN_NAMES = [
  "addElement",
  "address",
  "bytes",
  "connection",
  "getName",
  "image",
  "pose",
  "side",
  "variant",
  "when",
];
/** These apply only to a mouse or only to a virtual keyboard, so a device that ignores them loses nothing. */
const DEVICE_FEATURES = ["autocapitalize", "cursor", "resize"];

const toPattern = (names) => `/^(${names.join("|")})$/`;
const restrictSyntax = (selectors) => [
  "error",
  ...selectors.map((selector) => ({ selector, message: MESSAGE })),
];
const isRestricted = (name) => !OWN_NAMES.includes(name) && !DEVICE_FEATURES.includes(name);
const memberPattern = toPattern(javascript.members.filter(isRestricted));

export default [
  {
    files: ["static/js/**/*.js"],
    languageOptions: { ecmaVersion: 2023 },
    rules: {
      "no-restricted-globals": ["error", ...javascript.globals.map((name) => ({ name, message: MESSAGE }))],
      "no-restricted-syntax": restrictSyntax([
        `MemberExpression[computed=false] > Identifier.property[name=${memberPattern}]`,
        `CallExpression[callee.name=/^create(Element|Button)$/] > ObjectExpression > * > .key[name=${memberPattern}]`,
        ...[...javascript.membersByInterface].map(([name, members]) => {
          const variable = VARIABLES_BY_INTERFACE[name] ?? name;
          const receiver = `:matches([object.name="${variable}"], [object.property.name="${variable}"])`;
          return `MemberExpression[property.name=${toPattern(members)}]${receiver}`;
        }),
      ]),
    },
  },
  {
    files: ["static/css/**/*.css"],
    plugins: { css: cssPlugin },
    language: "css/css",
    rules: {
      "no-restricted-syntax": restrictSyntax([
        "Rule :matches(Rule, Atrule)", // Nesting came with Safari 16.5.
        // Safari has `user-select` only with its prefix, which must come directly before it.
        `Declaration[property=${toPattern(css.properties.filter(isRestricted))}]:not([property="-webkit-user-select"], [property="-webkit-user-select"] + [property="user-select"])`,
        ...[...css.keywordsByProperty]
          .filter(([name]) => isRestricted(name))
          .map(
            ([name, keywords]) => `Declaration[property="${name}"] Identifier[name=${toPattern(keywords)}]`,
          ),
        `Function[name=${toPattern(css.functionsAndUnits)}]`,
        `Dimension[unit=${toPattern(css.functionsAndUnits)}]`,
        // The parser leaves the value of a custom property as text.
        `Raw[value=/(^|[^\\w-])(${css.functionsAndUnits.join("|")})\\(/]`,
        'Function[name=/^(rgb|hsl|hwb|(ok)?l(ab|ch)|color)$/] > Identifier[name="from"]',
        `:matches(PseudoClassSelector, PseudoElementSelector)[name=${toPattern(css.selectors)}]:not([name=/^-/])`,
        `Atrule[name=${toPattern(css.atRules)}]`,
        `Feature[name=${toPattern(css.mediaFeatures)}]`,
      ]),
    },
  },
];
