import SchemaLab from "../features/microscope/schema.js";
import SelectionLab from "../features/microscope/selection.js";
import { createButton, createElement, requireElement } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";

const page = requireElement("#labs", HTMLElement);
const urlStore = {
  urlState: new URLSearchParams(location.hash.slice(1)),
  /** @param {string} name @param {string | number | null} value */
  setUrlParameter(name, value) {
    if (value === null) this.urlState.delete(name);
    else this.urlState.set(name, String(value));
    // A bare fragment would resolve against the base URL and lose the path.
    history.replaceState(null, "", `${location.pathname}#${this.urlState}`);
  },
};
const labs = [
  { name: "selection", title: "Selection lab", lab: new SelectionLab(null, urlStore) },
  { name: "schema", title: "Schema lab", lab: new SchemaLab(null, urlStore) },
];
const tabs = labs.map(({ name, title }) => createButton(title, () => openLab(name), { role: "tab", name }));
const panel = createElement("section", { role: "tabpanel" });
let activeTab = labs[0];

/** @param {string | null} labName An unknown name opens the first lab. */
async function openLab(labName) {
  activeTab = labs.find(({ name }) => name === labName) ?? labs[0];
  urlStore.setUrlParameter("tab", activeTab.name);
  for (const tab of tabs) tab.ariaSelected = String(tab.name === activeTab.name);
  panel.replaceChildren(activeTab.lab);
  try {
    await activeTab.lab.render();
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    panel.replaceChildren(createElement("p", { className: "error", role: "alert" }, message));
  }
}

page.append(createElement("div", { role: "tablist", ariaLabel: "Labs" }, ...tabs), panel);
const forwardedKeys = ["ArrowLeft", "ArrowRight", "PageUp", "PageDown"];
bindKeys(Object.fromEntries(forwardedKeys.map((key) => [key, () => activeTab.lab.handleKey(key)])), {
  "PgDn PgUp": "The next figure, and the one before",
  "← →": "Pull an arm of the bandit",
});
addEventListener("hashchange", () => location.reload());
openLab(urlStore.urlState.get("tab"));
