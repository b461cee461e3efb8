import { callApi } from "../../api/client.js";
import { FormState } from "../../state/form-state.js";
import { reconcileChildren } from "../../ui/dom.js";
import { FieldReader } from "../form/fields.js";
import { FieldRow } from "../form/row.js";

/** @import { Session } from "../../state/session.js" */
/** @import { Change } from "../../state/setup.js" */
/** @import { Json } from "../../api/types.js" */

/** @type {Json | null} */
let schema = null;

/** The form rows for a subset of a session's settings. */
export class Controls extends HTMLElement {
  /** @type {Map<string, FieldRow>} */
  #rows = new Map();

  #state;

  /** @param {Session} session @param {string[]} ids @param {(changes: Change[]) => Promise<void>} applyChanges */
  constructor(session, ids, applyChanges) {
    super();
    this.#state = new FormState(applyChanges);
    this.#state.addEventListener("change", () => {
      for (const row of this.#rows.values()) row.showField();
    });
    if (ids.length) session.addEventListener("state", () => this.#renderRows(session, ids));
  }

  /** Applies all typed text, and returns whether every control then shows the value in force. */
  settle() {
    return this.#state.settle();
  }

  /** @param {Session} session @param {string[]} ids */
  async #renderRows(session, ids) {
    schema ??= await callApi("GET", "schema").catch(() => null);
    const { setup, scene } = session;
    if (!schema || !setup || !scene) return;
    const reader = new FieldReader(schema, scene.choices, scene.goal);
    const fields = ["problem", "algorithm", "stop"].flatMap((sectionName) =>
      reader.readSection(sectionName, setup),
    );
    const rows = fields
      .filter(({ id }) => ids.includes(id))
      .map((field) => {
        const key = JSON.stringify([field.id, field.schema, field.type === "rate" && scene.genome.length]);
        const row = this.#rows.get(key) ?? new FieldRow(field, scene.genome.length, this.#state);
        this.#rows.set(key, row);
        row.showField(field);
        return row.root;
      });
    reconcileChildren(this, rows);
  }
}

customElements.define("evo-lesson-controls", Controls);
