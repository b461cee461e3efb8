import { FormState } from "../../state/form-state.js";
import { mergeChanges } from "../../state/setup.js";
import { SchemaForm } from "../form/form.js";

/** @import { AlgorithmPreview, Json, Scene } from "../../api/types.js" */

/** A form for an algorithm, whose every change the server resolves under an assignment's rules. Fires `change`. */
export class AlgorithmEditor extends EventTarget {
  /** The settings in force. @type {Json} */
  algorithm = {};

  /** @param {Json} schema @param {(algorithm: Json) => Promise<AlgorithmPreview>} resolveAlgorithm */
  constructor(schema, resolveAlgorithm) {
    super();
    /** @type {FormState} */
    this.fields = new FormState(async (changes) => {
      this.showPreview(
        await resolveAlgorithm(mergeChanges({ algorithm: this.algorithm }, changes).algorithm),
      );
    });
    this.form = new SchemaForm("Settings", ["algorithm"], schema, this.fields);
  }

  /** @param {AlgorithmPreview} preview */
  showPreview({ algorithm, ...description }) {
    this.algorithm = algorithm;
    this.form.showSetup({ algorithm }, /** @type {Scene} */ (description));
    this.dispatchEvent(new Event("change"));
  }
}
