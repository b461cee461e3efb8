import { callApi } from "../api/client.js";
import { confirmMapChange } from "../features/classroom/race-guard.js";
import { DiagnosisPanel } from "../features/diagnosis.js";
import { showEngineNotice } from "../features/engine-notice.js";
import { ExportMenu } from "../features/export/export-menu.js";
import { ForkPanel } from "../features/fork-panel.js";
import { createEarlierCodeNotice } from "../features/form/earlier-code-notice.js";
import { FileImport } from "../features/form/file-import.js";
import { SettingsPanel } from "../features/form/settings.js";
import { Player } from "../features/player/player.js";
import { RatingPanel } from "../features/player/rating-panel.js";
import { fetchProblems } from "../state/drafts.js";
import { room } from "../state/room.js";
import { Session } from "../state/session.js";
import { buildCurlCommand, buildSetupUrl, fitsInUrl } from "../state/setup.js";
import { createCopyButton } from "../ui/copy-button.js";
import { createButton, requireElement } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";
import { toggleFullScreen } from "../ui/presentation-mode.js";

const page = requireElement("#run", HTMLElement);
const nameInput = requireElement("#name", HTMLInputElement);
const downloadLink = requireElement("#download", HTMLAnchorElement);
const experimentLink = requireElement("#many-seeds", HTMLAnchorElement);
const assignmentLink = requireElement("#set-assignment", HTMLAnchorElement);
const session = new Session();
const player = new Player(session);
const ratingPanel = new RatingPanel(session, player.stage, player.playhead);
const fileImport = new FileImport(session);
const copyLinkButton = createCopyButton("Copy link", "link", () => {
  const setup = session.setup ?? {};
  return fitsInUrl(setup) ? new URL(buildSetupUrl(setup), document.baseURI).href : location.href;
});

/** @param {string} message */
function showFatalError(message) {
  page.hidden = true;
  requireElement("#failure", HTMLElement).hidden = false;
  requireElement("#failure .error", HTMLElement).textContent = message;
}

/** Loads the run or draft that the URL specifies: `runs/ID` or `new#CONFIG`. */
async function loadFromUrl() {
  const id = location.pathname.match(/\/runs\/([^/]+)$/)?.[1];
  if (id) return session.open(decodeURIComponent(id));
  try {
    await session.loadDraft(
      location.hash ? JSON.parse(decodeURIComponent(location.hash.slice(1))) : history.state.setup,
    );
  } catch {
    return showFatalError("The setup in this link is missing or cut short.");
  }
  if (session.lastError) showFatalError(session.lastError.message);
}

/** Synchronises the URL with the session. Going from a run to a draft pushes a history entry, so Back returns to the run. */
function updateUrl() {
  const { run, setup } = session;
  if (!setup) return;
  const link = run ? `runs/${run.id}` : fitsInUrl(setup) ? buildSetupUrl(setup) : null;
  const url = new URL(link ?? "new", document.baseURI);
  copyLinkButton.disabled = !link;
  const builderPath = run ? `new?run=${run.id}` : (link ?? "new");
  experimentLink.href = `experiments/${builderPath}`;
  assignmentLink.href = `assignments/${builderPath}`;
  assignmentLink.inert = !link || Boolean(session.scene?.relative);
  experimentLink.inert = !link || Boolean(session.scene?.subjective);
  if (link && url.href === location.href) return;
  // A draft too large for a URL is stored in `history.state`, which survives a reload.
  const state = link ? null : { setup };
  if (!run && url.pathname !== location.pathname) history.pushState(state, "", url);
  else history.replaceState(state, "", url);
}

function showHeading() {
  const { run, scene, connection } = session;
  if (!scene)
    return connection === "gone"
      ? showFatalError("There is no such run. It may have been deleted.")
      : undefined;
  requireElement("#title", HTMLElement).textContent = scene.title;
  document.title = `${run?.name || scene.title} · Evoscope`;
  showEngineNotice(run);
  nameInput.hidden = downloadLink.hidden = !run;
  if (document.activeElement !== nameInput) nameInput.value = run?.name ?? "";
  if (run) downloadLink.href = `api/runs/${run.id}/history?format=csv`;
}

/** Navigates to the microscope. A draft is first started paused, so that generation 0 exists. */
async function openMicroscope() {
  const fragment = player.isRewound ? `#generation=${player.playhead.getGeneration(session)}` : "";
  if (session.playing || !session.run) await session.stepGeneration();
  if (session.run)
    location.href = new URL(`runs/${session.run.id}/microscope${fragment}`, document.baseURI).href;
}

page.prepend(player);
requireElement("#engine-notice", HTMLElement).after(createEarlierCodeNotice(session), fileImport);
requireElement(".top nav", HTMLElement).prepend(fileImport.button, new ExportMenu(session, player));
const forkButton = createButton(
  "Fork from here",
  () => player.playhead.moveToPosition(session.history.last),
  {
    symbol: "fork",
    bare: true,
    title: "Fork from here, or drag along the curve to fork earlier",
  },
);
session.addEventListener("state", () => {
  forkButton.disabled = !session.run;
});
player.transport.append(
  forkButton,
  createButton("Full screen", toggleFullScreen, {
    symbol: "expand",
    bare: true,
    className: "wide",
    title: "Full screen (F)",
    hidden: !document.fullscreenEnabled,
  }),
);
downloadLink.before(
  copyLinkButton,
  createCopyButton("Copy curl", "terminal", () => buildCurlCommand(session.setup ?? {})),
);
nameInput.onchange = () => {
  session.renameRun(nameInput.value.trim());
  nameInput.blur();
};
requireElement("#open-microscope", HTMLButtonElement).onclick = openMicroscope;
bindKeys(
  {
    m: openMicroscope,
    o: () => ratingPanel.focus(),
    " ": () => (ratingPanel.hasRatings ? ratingPanel.submitRatings() : player.togglePlayback()),
    ArrowRight: () => (ratingPanel.hasRatings ? ratingPanel.submitRatings() : player.stepBy(1)),
    ArrowLeft: () => player.stepBy(-1),
    Home: () => session.frame && player.playhead.moveToPosition(0),
    End: () => player.playhead.moveToPosition(null),
    r: () => session.restartRun(),
    n: () => session.restartRun({ newSeed: true }),
    "+": () => player.adjustSpeed(1),
    "=": () => player.adjustSpeed(1),
    "-": () => player.adjustSpeed(-1),
    l: () => player.curve.toggleLogScale(),
    s: () => document.fullscreenElement && page.classList.toggle("adjusting"),
  },
  {
    Space: "Play or pause",
    "→": "Step one generation",
    "←": "Rewind one generation",
    "Home End": "Rewind to the start, back to now",
    "+ −": "Faster, slower",
    "Ctrl Z": "Undo an edit to the picture",
    R: "Restart with the same seed",
    N: "Restart with a new seed",
    M: "Pause and open the microscope",
    O: "Biomorphs: pick offspring by arrows and Enter",
    L: "Log scale",
    S: "Settings, in full screen",
  },
);

session.addEventListener("state", updateUrl);
session.addEventListener("state", showHeading);
addEventListener("popstate", () => location.reload());
session.confirmProblemChange = confirmMapChange;
room.trackSession(session);
loadFromUrl();
Promise.all([callApi("GET", "schema"), fetchProblems()]).then(
  ([schema, problems]) => {
    fileImport.before(new ForkPanel(session, player.playhead, schema));
    fileImport.after(new SettingsPanel(session, schema, problems), new DiagnosisPanel(session));
  },
  (error) => showFatalError(error.message),
);
