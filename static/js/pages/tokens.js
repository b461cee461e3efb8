/** The host's page for issuing, limiting and revoking personal tokens. */

import { callApi, runWithErrorDisplay } from "../api/client.js";
import { ClassListInput } from "../features/class-list-input.js";
import { formatBytes, formatCompact, formatCount, formatDuration, formatNumber } from "../lib/format.js";
import { createCopyButton } from "../ui/copy-button.js";
import { createElement, requireElement } from "../ui/dom.js";
import { createCsvBlob, downloadBlob } from "../ui/download.js";
import { fetchPublicAddress } from "../ui/public-address.js";

/** @import { TokenHolder, UserResponse } from "../api/types.js" */

/** Returns the factor that converts the value of `field` to the quota's unit. @param {HTMLInputElement} field */
const getScale = (field) => Number(field.dataset.scale ?? 1);

const issueForm = requireElement("#issue", HTMLFormElement);
const quotaForm = requireElement("#amending form", HTMLFormElement);
const classList = new ClassListInput(updateIssueButton);
const issueButton = requireElement("#issue .primary", HTMLButtonElement);
const rows = requireElement("#holders tbody", HTMLElement);
const selectAllCheckbox = requireElement("#all", HTMLInputElement);
const errorElement = requireElement("#error", HTMLElement);

/** @type {TokenHolder[]} */
let holders = [];
/** Every token issued since the page loaded, so that the download includes all batches. @type {string[][]} */
const issuedTokens = [];
let isSaved = true;

const getCheckboxes = () => /** @type {HTMLInputElement[]} */ ([...rows.querySelectorAll("[type=checkbox]")]);
const getInputs = (/** @type {HTMLFormElement} */ form) => [...form.querySelectorAll("input")];

function getSelectedHolders() {
  const ids = new Set(getCheckboxes().flatMap(({ checked, value }) => (checked ? [value] : [])));
  return holders.filter(({ id }) => ids.has(id));
}

/** Returns the quota fields of `form`, omitting empty inputs. @param {HTMLFormElement} form */
function readQuota(form) {
  const filledInputs = getInputs(form).filter(({ value }) => value);
  const quota = Object.fromEntries(
    filledInputs.map((input) => [input.name, input.valueAsNumber * getScale(input)]),
  );
  return quota.bytes === undefined ? quota : { ...quota, bytes: Math.round(quota.bytes) };
}

/** @param {TokenHolder} holder */
function createHolderRow({ id, name, quota, spent, stored, stored_bytes, revoked }) {
  const renameHolder = () =>
    runWithErrorDisplay(errorElement, () =>
      callApi("PATCH", `tokens/${id}`, { name: input.value }).then(loadHolders),
    );
  const input = createElement("input", {
    className: "inline",
    value: name,
    maxLength: 100,
    ariaLabel: "Name",
    onchange: renameHolder,
  });
  const meter = createElement("progress", { max: quota.seconds || 1, value: spent, ariaHidden: "true" });
  const usageText = revoked
    ? `${formatDuration(spent)} · revoked`
    : `${formatDuration(spent)} of ${formatDuration(quota.seconds)}`;
  return createElement(
    "tr",
    { className: revoked ? "revoked" : "" },
    createElement(
      "td",
      { className: "pick" },
      !revoked && createElement("input", { type: "checkbox", value: id, ariaLabel: `Select ${name}` }),
    ),
    createElement("td", { className: "name" }, input),
    createElement("td", {}, !revoked && meter, usageText),
    createElement(
      "td",
      {},
      createElement(
        "a",
        { href: `runs?owner=${id}` },
        `${formatNumber(stored)} of ${formatNumber(quota.runs)}`,
      ),
      createElement(
        "div",
        { className: "storage" },
        `${formatBytes(stored_bytes)} of ${formatBytes(quota.bytes)}`,
      ),
    ),
    createElement("td", { className: "limits" }, formatNumber(quota.active_runs)),
    createElement("td", { className: "limits" }, formatCompact(quota.genes)),
  );
}

async function loadHolders() {
  holders = (await callApi("GET", "tokens")).items;
  rows.replaceChildren(
    ...holders.toSorted((a, b) => Number(a.revoked) - Number(b.revoked)).map(createHolderRow),
  );
  requireElement("#holders", HTMLElement).hidden = !holders.length;
  requireElement("#nobody", HTMLElement).hidden = holders.length > 0;
  showSelection();
}

function showSelection() {
  const itemCount = getSelectedHolders().length;
  selectAllCheckbox.checked = itemCount > 0 && itemCount === getCheckboxes().length;
  selectAllCheckbox.indeterminate = itemCount > 0 && !selectAllCheckbox.checked;
  for (const id of ["#amend", "#revoke"]) requireElement(id, HTMLButtonElement).disabled = !itemCount;
}

function updateIssueButton() {
  const itemCount = classList.names.length;
  issueButton.disabled = !itemCount;
  issueButton.textContent = itemCount ? `Issue ${formatCount(itemCount, "token")}` : "Issue tokens";
}

async function issueTokens() {
  const { names } = classList;
  const { site, warning } = await fetchPublicAddress();
  const { items } = await callApi("POST", "tokens", {
    names,
    quota: readQuota(issueForm),
  });
  if (!issuedTokens.length) requireElement("#download", HTMLElement).after(warning);
  for (const { name, token } of items) {
    const link = new URL(`sign-in#key=${token}`, site).href;
    const copyLinkButton = createCopyButton("Copy sign-in link", "link", () => link);
    copyLinkButton.addEventListener("click", () => (isSaved ||= issuedTokens.length === 1));
    issuedTokens.push([name, token, link]);
    requireElement("#issued ul", HTMLElement).append(
      createElement("li", {}, createElement("b", {}, name), createElement("code", {}, token), copyLinkButton),
    );
  }
  isSaved = false;
  classList.clear();
  requireElement("#issued", HTMLElement).hidden = false;
  Object.assign(requireElement("#issued h2", HTMLElement), {
    textContent: formatCount(issuedTokens.length, "new token"),
  }).focus();
  await loadHolders();
}

/** Opens the dialog `dialogSelector`, titled with `verb` and the selected holders. @param {string} dialogSelector @param {string} verb */
function showConfirmDialog(dialogSelector, verb) {
  const selectedHolders = getSelectedHolders();
  const targetLabel =
    selectedHolders.length === 1 ? selectedHolders[0].name : formatCount(selectedHolders.length, "token");
  requireElement(`${dialogSelector} h2`, HTMLElement).textContent = `${verb} ${targetLabel}`;
  requireElement(dialogSelector, HTMLDialogElement).showModal();
}

/** @param {string} method @param {import("../api/types.js").Json} [body] */
async function sendForSelectedHolders(method, body) {
  for (const { id } of getSelectedHolders()) await callApi(method, `tokens/${id}`, body);
  await loadHolders();
}

issueForm.onsubmit = (event) => {
  event.preventDefault();
  issueButton.disabled = true;
  runWithErrorDisplay(requireElement("#issue > .error", HTMLElement), issueTokens).finally(updateIssueButton);
};
requireElement("#download", HTMLElement).onclick = () => {
  downloadBlob(createCsvBlob([["name", "token", "link"], ...issuedTokens]), "tokens.csv");
  isSaved = true;
};
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());

rows.onchange = showSelection;
selectAllCheckbox.onchange = () => {
  for (const input of getCheckboxes()) input.checked = selectAllCheckbox.checked;
  showSelection();
};
requireElement("#amend", HTMLElement).onclick = () => {
  // If the selected holders' values differ, the input stays empty and that field is not changed.
  for (const input of getInputs(quotaForm)) {
    const values = new Set(
      getSelectedHolders().map(
        ({ quota }) => quota[/** @type {keyof typeof quota} */ (input.name)] / getScale(input),
      ),
    );
    Object.assign(input, {
      value: values.size === 1 ? [...values][0] : "",
      placeholder: "Varies",
      required: false,
    });
  }
  showConfirmDialog("#amending", "Quota for");
};
quotaForm.onsubmit = (event) => {
  if (event.submitter?.hasAttribute("formmethod")) return;
  event.preventDefault();
  runWithErrorDisplay(requireElement("#amending .error", HTMLElement), async () => {
    await sendForSelectedHolders("PATCH", { quota: readQuota(quotaForm) });
    requireElement("#amending", HTMLDialogElement).close();
  });
};
requireElement("#revoke", HTMLElement).onclick = () => showConfirmDialog("#revoking", "Revoke");
requireElement("#revoking .danger", HTMLElement).onclick = () =>
  runWithErrorDisplay(errorElement, () => sendForSelectedHolders("DELETE"));
runWithErrorDisplay(errorElement, loadHolders);
