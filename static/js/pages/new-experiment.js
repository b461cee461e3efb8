import { callApi, runWithErrorDisplay } from "../api/client.js";
import { createAndOpen } from "../api/jobs.js";
import { ExperimentBuilder } from "../features/experiment-builder/builder.js";
import { createInitialDesign, restoreDesign } from "../features/experiment-builder/design.js";
import { fetchProblems } from "../state/drafts.js";
import { buildCurlCommand, parseSetupFromUrl } from "../state/setup.js";
import { createCopyButton } from "../ui/copy-button.js";
import { requireElement, setText } from "../ui/dom.js";

/** @import { ProblemDescription } from "../api/types.js" */

const page = requireElement("#designing", HTMLElement);
const nameInput = requireElement("#name", HTMLInputElement);
const startButton = requireElement("#start", HTMLButtonElement);

/** Loads the design that the URL specifies: `?from=EXPERIMENT`, `?run=RUN` or `#CONFIG`. @param {ProblemDescription[]} problems */
async function loadRequestedDesign(problems) {
  const query = new URLSearchParams(location.search);
  const [experimentId, runId] = ["from", "run"].map((name) => encodeURIComponent(query.get(name) ?? ""));
  if (experimentId) return restoreDesign(await callApi("GET", `experiments/${experimentId}`));
  const run = runId && (await callApi("GET", `runs/${runId}`));
  const initialConfig = run ? { ...run.config, ...run.current } : parseSetupFromUrl();
  const problem =
    problems.find(({ kind }) => kind === (initialConfig?.problem?.kind ?? "onemax")) ?? problems[0];
  return createInitialDesign(problem, initialConfig, run ? run.evaluations : 0);
}

/** Formats `value` as JSON with one line per setting or operator, and long arrays elided. @param {any} value @returns {string} */
function formatJsonPreview(value, indent = "") {
  const compactJson = JSON.stringify(value);
  if (compactJson.length <= 100 || typeof value !== "object") return compactJson;
  if (Array.isArray(value) && compactJson.length > 2000) return `[… ${value.length} items, all in the copy]`;
  const [openBracket, closeBracket] = Array.isArray(value) ? "[]" : "{}";
  const lines = Object.entries(value).map(
    ([key, child]) =>
      `${indent}  ${openBracket === "[" ? "" : `${JSON.stringify(key)}: `}${formatJsonPreview(child, `${indent}  `)}`,
  );
  return `${openBracket}\n${lines.join(",\n")}\n${indent}${closeBracket}`;
}

runWithErrorDisplay(requireElement("#error", HTMLElement), async () => {
  const [schema, problems] = await Promise.all([callApi("GET", "schema"), fetchProblems()]);
  const builder = new ExperimentBuilder(
    history.state?.design ?? (await loadRequestedDesign(problems)),
    schema,
    problems,
  );
  builder.addEventListener("design", () => {
    history.replaceState({ design: builder.design }, ""); // Restored on reload or back navigation.
    setText(
      requireElement("#request pre", HTMLElement),
      formatJsonPreview(JSON.parse(JSON.stringify(builder.request))),
    );
  });
  nameInput.value = builder.design.trials.name ?? "";
  nameInput.oninput = () => builder.renameExperiment(nameInput.value.trim() || null);
  startButton.onclick = async () => {
    startButton.disabled = true;
    await createAndOpen(() => builder.startExperiment());
    startButton.disabled = false;
  };
  requireElement("#request header", HTMLElement).append(
    createCopyButton("Copy curl", "terminal", () => buildCurlCommand(builder.request, "experiments")),
  );
  requireElement("#plan", HTMLElement).append(builder.size, builder.error);
  page.prepend(builder);
  page.hidden = false;
});
