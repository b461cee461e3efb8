import { ApiError, callApi } from "../../api/client.js";
import { isJsonEqual } from "../../state/setup.js";
import { createButton, createElement } from "../../ui/dom.js";
import { createTablePreview } from "./table-preview.js";

/** @import { ImportChoice, TablePreview } from "../../api/types.js" */
/** @import { Session } from "../../state/session.js" */
/** @typedef {{file: File, options: Record<string, string>}} Source */
/** @typedef {{notes?: string[], choices?: ImportChoice[], preview?: TablePreview | null}} Report */

// These choices give another table, to which the options for rows and columns no longer apply.
const TABLE_CHOICES = ["sheet", "list", "separator"];

/**
 * Imports a selected, dropped or pasted file as a draft. The element shows the import report;
 * the page must insert `button` separately.
 */
export class FileImport extends HTMLElement {
  #session;
  #fileInput = createElement("input", {
    type: "file",
    hidden: true,
    onchange: () => this.#handleFileSelection(),
  });
  #dropOverlay = createElement("div", { className: "veil", hidden: true });
  /** The current file and its import options. @type {Source | null} */
  #source = null;
  /** The problem that the report describes. @type {unknown} */
  #problem = null;
  button = createButton("Open file", () => this.#fileInput.click(), {
    symbol: "open",
    hidden: true,
    ariaLabel: "Open file",
  });

  /** @param {Session} session */
  constructor(session) {
    super();
    this.#session = session;
    this.hidden = true;
    document.body.append(this.#fileInput, this.#dropOverlay);
    session.addEventListener("scene", () => this.#handleSceneChange());
    addEventListener("paste", (event) => this.#handlePaste(event));
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      addEventListener(type, (event) => this.#handleDrag(event));
    }
  }

  #handleSceneChange() {
    const { imports, problem } = this.#session.scene ?? {};
    this.button.hidden = !imports;
    this.button.title = `${imports}. You can also drop a file on the page, or paste.`;
    this.#dropOverlay.replaceChildren(createElement("strong", {}, "Drop to open"), imports ?? "");
    if (this.#problem && !isJsonEqual(this.#problem, problem)) this.hidden = true;
  }

  #handleFileSelection() {
    const file = this.#fileInput.files?.[0];
    if (file) this.#importFile({ file, options: {} });
    this.#fileInput.value = "";
  }

  /** @param {DragEvent} event */
  #handleDrag(event) {
    if (this.button.hidden || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    this.#dropOverlay.hidden = event.type === "drop" || (event.type === "dragleave" && !event.relatedTarget);
    const [file] = event.dataTransfer.files;
    if (event.type === "drop" && file) this.#importFile({ file, options: {} });
  }

  /** @param {ClipboardEvent} event */
  #handlePaste({ target, clipboardData }) {
    if (this.button.hidden || (target instanceof Element && target.closest("input, textarea"))) return;
    // Copied spreadsheet cells also include an image, so text takes precedence.
    const text = clipboardData?.getData("text/plain") ?? "";
    const file = text.trim().includes("\n") ? undefined : clipboardData?.files[0];
    if (file || text.trim()) this.#importFile({ file: file ?? new File([text], "Pasted text"), options: {} });
  }

  /** @param {Source} source */
  async #importFile(source) {
    const session = this.#session;
    const isNewFile = source.file !== this.#source?.file;
    this.#source = source;
    this.#problem = null;
    if (isNewFile) this.#showReport(source, { notes: ["Reading…"] });
    this.ariaBusy = "true";
    const query = new URLSearchParams({ ...source.options, filename: source.file.name });
    try {
      const response = await callApi("POST", `problems/${session.scene?.kind}/import?${query}`, source.file);
      if (source !== this.#source) return;
      await session.editProblem(response.problem);
      if (!session.lastError) this.#problem = session.scene?.problem;
      this.#showReport(source, response, session.lastError?.message);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (source === this.#source) this.#showReport(source, error.responseBody ?? {}, error.message);
    }
  }

  /** Imports the current file again with `changes` to its options. @param {Record<string, string>} changes */
  #applyOptions(changes) {
    if (!this.#source) return;
    const isNewTable = TABLE_CHOICES.some((name) => name in changes);
    const retained = Object.entries(this.#source.options).filter(
      ([name]) => !isNewTable || name === "encoding",
    );
    this.#importFile({ file: this.#source.file, options: { ...Object.fromEntries(retained), ...changes } });
  }

  /** @param {Source} source @param {Report} report @param {string} [error] */
  #showReport(source, { notes = [], choices = [], preview }, error = "") {
    const focusedName = this.contains(document.activeElement) && document.activeElement?.getAttribute("name");
    const { scrollLeft = 0, scrollTop = 0 } = this.querySelector(".table-preview") ?? {};
    const applyOptions = this.#applyOptions.bind(this);
    const columnChoices = choices.filter((choice) => preview?.column_choices.includes(choice.name));
    const rows = choices
      .filter((choice) => !columnChoices.includes(choice))
      .map((choice) => createChoiceRow(choice, (value) => applyOptions({ [choice.name]: value })));
    // Choices that await an answer come first, next to the error.
    const openRows = rows.filter((row) => row.classList.contains("open"));
    const table =
      preview && createTablePreview(preview, columnChoices, () => this.#source?.options ?? {}, applyOptions);
    const closeButton = createButton("Close", () => (this.hidden = true), { className: "link" });
    this.replaceChildren(
      createElement(
        "header",
        {},
        createElement("h2", { title: source.file.name }, source.file.name),
        closeButton,
      ),
      createElement("p", { className: "error", role: "alert" }, error),
      createElement("p", { role: "status" }, notes.join(" ")),
      createElement("div", { className: "choices" }, ...openRows),
      ...(table ? [table, createTableSummary(preview, columnChoices, applyOptions)] : []),
      createElement("div", { className: "choices" }, ...rows.filter((row) => !openRows.includes(row))),
    );
    table?.scrollTo(scrollLeft, scrollTop);
    this.ariaBusy = null;
    this.hidden = false;
    this.scrollIntoView({ block: "nearest" });
    if (focusedName)
      /** @type {HTMLElement | null} */ (this.querySelector(`[name="${CSS.escape(focusedName)}"]`))?.focus();
  }
}

/**
 * Creates the table's size, and a button that swaps the first two of `columnChoices`.
 * @param {TablePreview} preview @param {ImportChoice[]} columnChoices
 * @param {(changes: Record<string, string>) => void} applyOptions
 */
function createTableSummary({ row_count, column_count }, [first, second], applyOptions) {
  const swapColumns = () => applyOptions({ [first.name]: second.value, [second.name]: first.value });
  const isSwappable = Boolean(Number(first?.value) && Number(second?.value));
  return createElement(
    "div",
    { className: "table-size" },
    `Rows: ${row_count.toLocaleString("en")} · Columns: ${column_count.toLocaleString("en")}`,
    isSwappable &&
      createButton("Swap", swapColumns, {
        className: "link",
        name: "swap",
        title: `Swap ${first.title} and ${second.title}`,
      }),
  );
}

/** @param {ImportChoice} choice @param {(value: string) => void} onChoose */
function createChoiceRow({ name, title, value, options }, onChoose) {
  const optionElements = Object.entries(options).map(([option, label]) => new Option(label, option));
  if (!(value in options))
    optionElements.unshift(createElement("option", { value, disabled: true }, "Choose…"));
  const select = createElement("select", { name, ariaLabel: title }, ...optionElements);
  select.value = value;
  select.onchange = () => onChoose(select.value);
  return createElement("label", { className: value ? "" : "open" }, createElement("span", {}, title), select);
}

customElements.define("evo-file-import", FileImport);
