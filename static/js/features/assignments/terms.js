/** Reads and fills the fields of templates/assignment-terms.html. */

/** @import { Json } from "../../api/types.js" */

/** @param {HTMLFormElement} form @param {string} name */
export const getInput = (form, name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** Returns `timestamp` as the value of a `datetime-local` input. @param {string} timestamp */
function toLocalInputValue(timestamp) {
  const date = new Date(timestamp);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {HTMLFormElement} form @param {Json} assignment */
export function fillTerms(form, { title, description, deadline, max_submissions, accept_late }) {
  getInput(form, "title").value = title;
  getInput(form, "description").value = description ?? "";
  getInput(form, "deadline").value = deadline ? toLocalInputValue(deadline) : "";
  getInput(form, "max_submissions").value = max_submissions ?? "";
  getInput(form, "accept_late").checked = Boolean(accept_late);
}

/** @param {HTMLFormElement} form @param {string | null} oldDeadline Kept, with its seconds, unless the field changed. */
export function readTerms(form, oldDeadline = null) {
  const deadline = getInput(form, "deadline").value;
  const isDeadlineKept = oldDeadline && toLocalInputValue(oldDeadline) === deadline;
  return {
    title: getInput(form, "title").value,
    description: getInput(form, "description").value,
    deadline: isDeadlineKept ? oldDeadline : deadline ? new Date(deadline).toISOString() : null,
    max_submissions: getInput(form, "max_submissions").valueAsNumber || null,
    accept_late: getInput(form, "accept_late").checked,
  };
}
