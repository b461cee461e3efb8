/**
 * Connects `input` to a field: typing enters text, Enter or leaving the input commits it, and Esc reverts it.
 * @param {HTMLInputElement | HTMLTextAreaElement} input
 * @param {{enterText: () => void, commitText: () => void, revertInput: () => void}} handlers
 */
export function bindTextInput(input, { enterText, commitText, revertInput }) {
  input.oninput = enterText;
  // `change` alone misses text that equals what the input held when it received focus.
  input.onchange = input.onblur = commitText;
  input.onkeydown = ({ key }) => {
    if (key === "Escape") revertInput();
    if (key === "Enter" && input instanceof HTMLInputElement) commitText();
  };
}
