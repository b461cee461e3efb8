/** The web platform's features that a supported browser lacks, according to MDN's browser compatibility data. */

import data from "@mdn/browser-compat-data" with { type: "json" };

/** docs/guide/browser.md names these, and static/js/pages/browser-check.js detects older ones. */
const OLDEST_VERSIONS = { safari: 16.4, safari_ios: 16.4, chrome: 117, firefox: 121 };

/** Returns whether every supported browser has `feature`, with no prefix or flag. */
function isSupported(feature) {
  return Object.entries(OLDEST_VERSIONS).every(([browser, oldestVersion]) =>
    [feature.__compat?.support[browser] ?? { version_added: "1" }]
      .flat()
      .some(
        ({ version_added: added, version_removed: removed, prefix, alternative_name: alias, flags }) =>
          !(prefix || alias || flags) &&
          Number.parseFloat(String(added).replace("≤", "")) <= oldestVersion &&
          !(Number.parseFloat(removed) <= oldestVersion),
      ),
  );
}

/** Returns the `[name, feature]` entries under `parent`, with the names that source code uses. */
function listChildren(parent) {
  return Object.entries(parent)
    .filter(([name]) => name !== "__compat")
    .map(([name, feature]) => [name.replace(/_static$/, "").replace(/^(.*)_event$/, "on$1"), feature]);
}

/** Returns the names among `entries` that are never supported. One name can belong to several features. */
function listUnsupported(entries) {
  const supportedNames = new Set(entries.filter(([, feature]) => isSupported(feature)).map(([name]) => name));
  return [...new Set(entries.map(([name]) => name))].filter(
    (name) => !supportedNames.has(name) && /^[\w-]+$/.test(name),
  );
}

/** Returns the entries at every depth under `parent`. */
function listDescendants(parent) {
  return listChildren(parent).flatMap((entry) => [entry, ...listDescendants(entry[1])]);
}

/** Returns the unsupported children of each supported one of `entries`, by its name. */
function mapUnsupportedChildren(entries) {
  return new Map(
    entries
      .filter(([, feature]) => isSupported(feature))
      .map(([name, feature]) => [name, listUnsupported(listChildren(feature))])
      .filter(([, names]) => names.length),
  );
}

const interfaces = [...listChildren(data.api), ...listChildren(data.javascript.builtins)];

/** The members of a singleton are recognised by their receiver, so their names alone are not restricted. */
const instanceMemberNames = new Set(
  interfaces
    .filter(
      ([name, feature]) => isSupported(feature) && !["CSS", "Navigator", "Symbol", "Window"].includes(name),
    )
    .flatMap(([, feature]) => listChildren(feature).map(([name]) => name)),
);

export const javascript = {
  globals: listUnsupported([...interfaces, ...listChildren(data.api.Window)]),
  members: listUnsupported(
    interfaces.flatMap(([, feature]) => (isSupported(feature) ? listChildren(feature) : [])),
  ).filter((name) => instanceMemberNames.has(name)),
  membersByInterface: mapUnsupportedChildren(interfaces),
};

export const css = {
  properties: listUnsupported(listChildren(data.css.properties)),
  keywordsByProperty: mapUnsupportedChildren(listChildren(data.css.properties)),
  functionsAndUnits: listUnsupported(listDescendants(data.css.types)),
  selectors: listUnsupported(listChildren(data.css.selectors)),
  atRules: listUnsupported(listChildren(data.css["at-rules"])),
  mediaFeatures: listUnsupported(listChildren(data.css["at-rules"].media)),
};
