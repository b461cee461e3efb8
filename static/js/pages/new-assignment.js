import { ApiError, callApi, runWithErrorDisplay } from "../api/client.js";
import { createAndOpen } from "../api/jobs.js";
import { AlgorithmEditor } from "../features/assignments/algorithm-editor.js";
import { fillTerms, getInput, readTerms } from "../features/assignments/terms.js";
import { FieldReader } from "../features/form/fields.js";
import { fetchProblems } from "../state/drafts.js";
import { parseSetupFromUrl } from "../state/setup.js";
import { createElement, requireElement, setText } from "../ui/dom.js";

/** @import { AlgorithmPreview, Json } from "../api/types.js" */

const DEFAULT_BUDGET = 10_000;

const form = requireElement("#terms", HTMLFormElement);
const editableList = requireElement("#editable", HTMLElement);
const unrestrictedInput = getInput(form, "is_unrestricted");

/** Returns the values of the ticked checkboxes called `name`. @param {string} name */
const getTickedValues = (name) => new FormData(form).getAll(name).map(String);

/** Returns the request that the URL specifies: `?example=NAME`, `?run=RUN` or `#CONFIG`. @returns {Promise<Json>} */
async function loadInitialRequest() {
  const query = new URLSearchParams(location.search);
  const [exampleName, runId] = [query.get("example"), query.get("run")];
  const example = exampleName && (await callApi("GET", "assignment-examples")).examples[exampleName];
  if (example) return example;
  const run = runId ? await callApi("GET", `runs/${encodeURIComponent(runId)}`) : null;
  const setup = run ? { ...run.config, ...run.current } : parseSetupFromUrl();
  if (!setup) throw new ApiError(0, "Set up a problem from the gallery, and press “Set as an assignment”.");
  const { problem, algorithm, stop } = run ? setup : (await callApi("POST", "preview", setup)).config;
  return { problem, algorithm, max_evaluations: stop.evaluations || DEFAULT_BUDGET };
}

/** @param {Json} request @param {string} problemTitle */
function fillForm(request, problemTitle) {
  setText(requireElement("#problem", HTMLElement), problemTitle);
  fillTerms(form, { title: problemTitle, ...request });
  getInput(form, "max_evaluations").value = request.max_evaluations;
  if (request.seeds) getInput(form, "seed_count").value = request.seeds.length;
  for (const input of form.querySelectorAll("input"))
    if (input.name === "allow") input.checked = request.allow?.includes(input.value) ?? false;
  unrestrictedInput.checked = !request.editable;
  unrestrictedInput.onchange = () => (editableList.hidden = unrestrictedInput.checked);
  editableList.hidden = unrestrictedInput.checked;
}

/** Lists the algorithm's top-level settings, and ticks `tickedNames`. @param {Json} schema @param {AlgorithmPreview} preview @param {string[]} tickedNames */
function showEditableSettings(schema, { algorithm, choices, goal }, tickedNames) {
  const fields = new FieldReader(schema, choices, goal).readSection("algorithm", { algorithm });
  const labels = fields
    .filter(({ path }) => path.length === 1)
    .map(({ name, schema: { title } }) => {
      const properties = {
        type: "checkbox",
        name: "editable",
        value: name,
        checked: tickedNames.includes(name),
      };
      return createElement("label", { className: "check" }, createElement("input", properties), title);
    });
  editableList.replaceChildren(...labels);
}

/** @param {Json} problem @param {Json} algorithm */
function readRequest(problem, algorithm) {
  const getNumber = (/** @type {string} */ name) => getInput(form, name).valueAsNumber;
  return {
    ...readTerms(form),
    problem,
    algorithm,
    max_evaluations: getNumber("max_evaluations"),
    seeds: Array.from({ length: getNumber("seed_count") }, (_, index) => getNumber("first_seed") + index),
    editable: unrestrictedInput.checked ? null : getTickedValues("editable"),
    allow: getTickedValues("allow"),
  };
}

runWithErrorDisplay(requireElement("#load-error", HTMLElement), async () => {
  const [schema, problems, request] = await Promise.all([
    callApi("GET", "schema"),
    fetchProblems(),
    loadInitialRequest(),
  ]);
  const { problem } = request;
  fillForm(request, problems.find(({ kind }) => kind === problem.kind)?.title ?? problem.kind);
  let tickedNames = request.editable ?? [];
  const resolveAlgorithm = async (/** @type {Json} */ algorithm) => {
    const max_evaluations = getInput(form, "max_evaluations").valueAsNumber || DEFAULT_BUDGET;
    const draft = {
      title: "Draft",
      problem,
      algorithm,
      max_evaluations,
      seeds: [1],
      allow: getTickedValues("allow"),
    };
    const preview = await callApi("POST", "assignments/preview", draft);
    showEditableSettings(schema, preview, tickedNames);
    return preview;
  };
  editableList.onchange = () => (tickedNames = getTickedValues("editable"));
  const editor = new AlgorithmEditor(schema, resolveAlgorithm);
  requireElement("#algorithm", HTMLElement).append(editor.form);
  const preview = await resolveAlgorithm(request.algorithm).catch((error) => {
    if (!(error instanceof ApiError && error.fieldErrors[0].field.startsWith("algorithm"))) throw error;
    const textContent = `The default algorithm replaces this setup's. ${error.fieldErrors[0].msg}.`;
    Object.assign(requireElement("#algorithm-notice", HTMLElement), { textContent, hidden: false });
    return resolveAlgorithm({});
  });
  editor.showPreview(preview);
  const errorElement = requireElement("#error", HTMLElement);
  form.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement && target.name === "allow")
      runWithErrorDisplay(errorElement, async () =>
        editor.showPreview(await resolveAlgorithm(editor.algorithm)),
      );
  });
  form.onsubmit = (event) => {
    event.preventDefault();
    runWithErrorDisplay(errorElement, () =>
      createAndOpen(async () => {
        if (!(await editor.fields.settle())) throw new ApiError(0, "Correct or revert the marked setting.");
        return (await callApi("POST", "assignments", readRequest(problem, editor.algorithm))).url;
      }),
    );
  };
  requireElement("main", HTMLElement).hidden = false;
});
