import { Microscope } from "../features/microscope/microscope.js";
import { createKeyBindings, KEY_DESCRIPTIONS } from "../features/walkthrough/keys.js";
import { SelectedGeneration } from "../state/selected-generation.js";
import { Session } from "../state/session.js";
import { requireElement } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";

const page = requireElement("#microscope", HTMLElement);
const backLink = requireElement("#back", HTMLAnchorElement);
const session = new Session();

function initMicroscope() {
  const { run, scene } = session;
  if (!run || !scene || page.querySelector("evo-microscope")) return;
  const selectedGeneration = new SelectedGeneration(session, new URLSearchParams(location.hash.slice(1)));
  // A bare fragment would resolve against the base URL and lose the path.
  const updateUrl = () =>
    history.replaceState(null, "", `${location.pathname}#${selectedGeneration.urlState}`);
  selectedGeneration.addEventListener("urlstate", updateUrl);
  selectedGeneration.setUrlParameter("generation", selectedGeneration.generation);
  const microscope = new Microscope(selectedGeneration);
  page.append(microscope);
  requireElement("#title", HTMLElement).textContent = run.name || scene.title;
  document.title = `Microscope · ${run.name || scene.title} · Evoscope`;
  addEventListener("hashchange", () => {
    selectedGeneration.urlState = new URLSearchParams(location.hash.slice(1));
    selectedGeneration.goToGeneration(
      Number.parseInt(selectedGeneration.urlState.get("generation") ?? "", 10),
    );
    microscope.openTab(selectedGeneration.urlState.get("tab") ?? "");
  });
  bindKeys(
    {
      ...createKeyBindings((key) => microscope.tab?.handleKey?.(key)),
      "[": () => selectedGeneration.goToGeneration(selectedGeneration.generation - 1),
      "]": () => selectedGeneration.goToGeneration(selectedGeneration.generation + 1),
      m: () => backLink.click(),
    },
    {
      ...KEY_DESCRIPTIONS,
      "[ ]": "The generation before, and after",
      M: "Back to the run",
    },
  );
}

for (const eventType of ["scene", "state"]) session.addEventListener(eventType, initMicroscope);
session.open(page.dataset.run ?? "");
