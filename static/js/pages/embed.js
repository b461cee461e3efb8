/** One lesson step, for the readers of an embed. */

import { createRunKeyActions } from "../features/lesson/run-keys.js";
import { Step } from "../features/lesson/step.js";
import { requireElement, setText } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";

const page = requireElement("#lesson", HTMLElement);
const template = requireElement("#lesson template", HTMLTemplateElement);
const nextButton = requireElement("#next", HTMLButtonElement);
const backButton = requireElement("#back", HTMLButtonElement);
const { name = "", number } = page.dataset;

/** @type {Step | null} */
let step = null;

function openStep() {
  step?.remove();
  step = new Step(template, `lessons/${encodeURIComponent(name)}/steps/${Number(number)}`);
  page.prepend(step);
}

// A link in the text leads to a page that cannot be framed, and is relative to the site, not to the embed.
for (const link of template.content.querySelectorAll("a")) {
  link.href = new URL(link.getAttribute("href") ?? "", new URL("../..", document.baseURI)).href;
  link.target = "_blank";
}
page.addEventListener("change", () => {
  setText(nextButton, step?.nextActionLabel ?? "Start again");
  nextButton.hidden = backButton.hidden = !step?.sceneElement;
  backButton.disabled = !step?.hasStarted;
});
nextButton.onclick = () => (step?.nextActionLabel ? step.stepForward() : openStep());
backButton.onclick = () => {
  if (step?.dataset.phase === "reveal" || !step?.sceneElement?.stepBack()) openStep();
};
bindKeys(createRunKeyActions(() => step));
addEventListener("pagehide", () => step?.remove());
addEventListener("pageshow", ({ persisted }) => persisted && openStep());
openStep();
