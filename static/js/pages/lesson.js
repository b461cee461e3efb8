import { showEmbedDialog } from "../features/lesson/embed-dialog.js";
import { createRunKeyActions } from "../features/lesson/run-keys.js";
import { Step } from "../features/lesson/step.js";
import { clamp } from "../lib/geometry.js";
import { room } from "../state/room.js";
import { requireElement, setText } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";

const page = requireElement("#lesson", HTMLElement);
const nextButton = requireElement("#next", HTMLButtonElement);
const backButton = requireElement("#back", HTMLButtonElement);
const templates = [...page.querySelectorAll("template")];
const stepLinks = [...document.querySelectorAll("#steps a")];
const { name = "", following: nextLessonUrl } = page.dataset;

let index = -1;
/** @type {Step | null} */
let step = null;

/** Opens step `stepIndex` in its initial state. @param {number} stepIndex From 0. */
function openStep(stepIndex) {
  index = clamp(stepIndex, 0, templates.length - 1);
  history.replaceState(null, "", `${location.pathname}#${index + 1}`);
  for (const [linkIndex, stepLink] of stepLinks.entries())
    stepLink.ariaCurrent = linkIndex === index ? "step" : null;
  step?.remove();
  step = new Step(templates[index], `lessons/${encodeURIComponent(name)}/steps/${index + 1}`);
  page.prepend(step);
}

function loadFromUrl() {
  openStep((Number.parseInt(location.hash.slice(1), 10) || 1) - 1);
}

function goForward() {
  if (step?.nextActionLabel) step.stepForward();
  else if (index + 1 < templates.length) openStep(index + 1);
  else location.href = new URL(nextLessonUrl ?? "lessons", document.baseURI).href;
}

function goBack() {
  if (step?.dataset.phase !== "reveal" && step?.sceneElement?.stepBack()) return;
  if (step?.hasStarted) openStep(index);
  else if (index > 0) openStep(index - 1);
}

page.addEventListener("change", () => {
  const nextLabel = index + 1 < templates.length ? "Next" : nextLessonUrl ? "Next lesson" : "All lessons";
  setText(nextButton, step?.nextActionLabel ?? nextLabel);
  backButton.disabled = index === 0 && !step?.hasStarted;
});
requireElement("#embed", HTMLButtonElement).onclick = () => showEmbedDialog(name, index + 1);
nextButton.onclick = goForward;
backButton.onclick = goBack;
bindKeys(
  {
    ...Object.fromEntries(["PageDown", "ArrowRight", " "].map((key) => [key, goForward])),
    ...Object.fromEntries(["PageUp", "ArrowLeft"].map((key) => [key, goBack])),
    ...Object.fromEntries(
      [..."123456"].map((key, option) => [key, () => step?.question?.selectOption(option)]),
    ),
    ArrowDown: () => openStep(index + 1),
    ArrowUp: () => openStep(index - 1),
    ...createRunKeyActions(() => step),
  },
  {
    "Space →": "Play, reveal, and on to the next step",
    "←": "Back to this step's start, then to the step before",
    "↓ ↑": "Skip a whole step",
    "1 2 3": "Mark a guess",
    O: "Biomorphs: pick offspring by arrows and Enter",
    P: "Pause or go on",
    R: "Run it again",
    N: "Run it with a new seed",
  },
);
addEventListener("hashchange", loadFromUrl);
addEventListener("pagehide", () => {
  room.withdrawPoll();
  step?.remove();
});
addEventListener("pageshow", ({ persisted }) => persisted && loadFromUrl());
loadFromUrl();
