import { callApi } from "../../api/client.js";
import { formatCount } from "../../lib/format.js";
import { room } from "../../state/room.js";
import { showDialog } from "../../ui/dialog.js";
import { createButton, createElement, setText } from "../../ui/dom.js";
import { Invitation } from "./invitation.js";

const createErrorElement = () => createElement("p", { className: "error", role: "alert" });
const createResultsLink = (/** @type {string} */ href, /** @type {string} */ label) =>
  createElement("a", { className: "button", href, target: "_blank" }, label);

/** Creates a button that is disabled until `action` settles, so that a double click runs it once. @param {string} label @param {() => Promise<unknown>} action @param {string} className */
function createAsyncButton(label, action, className = "") {
  const runAction = async () => {
    button.disabled = true;
    await action().finally(() => (button.disabled = false));
  };
  const button = createButton(label, runAction, { className });
  return button;
}

/** Shows the dialog of the open room, or a dialog that creates one. */
export async function showClassroomDialog() {
  if (room.state) return showRoomDialog();
  const error = createErrorElement();
  // It stays disabled after success, since the dialog is open until the room's first message.
  const openRoom = () => {
    openButton.disabled = true;
    room.open().catch(({ message }) => {
      openButton.disabled = false;
      setText(error, message);
    });
  };
  const openButton = createButton("Open a room", openRoom, { className: "primary" });
  const existingRooms = createElement("div", { className: "row" });
  const dialog = showDialog(
    "Let the class join",
    [
      createElement(
        "p",
        {},
        "Phones follow what you show, answer your polls and race the GA. They need no account, and control nothing.",
      ),
      existingRooms,
      error,
    ],
    [openButton, createResultsLink("rooms", "Past polls and races")],
  );
  dialog.classList.add("classroom");
  subscribeWhileOpen(dialog, () => {
    if (!room.state) return;
    dialog.close();
    showRoomDialog();
  });
  const [currentUser, rooms] = await Promise.all([callApi("GET", "me"), callApi("GET", "rooms")]);
  for (const { code, owner } of rooms.items) {
    if (owner === currentUser.id)
      existingRooms.append(createButton(`Return to ${code}`, () => room.presentRoom(code)));
  }
}

function showRoomDialog() {
  const error = createErrorElement();
  const guestCount = createElement("strong", { role: "status" });
  const guestRunsCheckbox = createElement("input", {
    type: "checkbox",
    checked: room.state?.guest_runs,
    onchange: () => room.sendCommand("PATCH", "", { guest_runs: guestRunsCheckbox.checked }),
  });
  const startRace = async () => {
    // A draft has no run, so start one paused at generation 0.
    if (room.session?.scene?.genome.kind === "tour" && !room.session.run) await room.session.stepGeneration();
    await room.sendCommand("PUT", "/race");
    if (!room.lastError) dialog.close();
  };
  const createCloseHandler = (/** @type {() => void} */ nextAction) => () => {
    dialog.close();
    nextAction();
  };
  const dialog = showDialog(
    "Join the class",
    [
      new Invitation(),
      createElement(
        "div",
        { className: "row" },
        guestCount,
        createElement("label", {}, guestRunsCheckbox, " Guests may start small runs of their own"),
      ),
      error,
    ],
    [
      createButton("End the room", createCloseHandler(showEndRoomDialog), { className: "end" }),
      createButton("Ask a poll", createCloseHandler(showPollDialog)),
      createAsyncButton("Race the GA", startRace),
      createResultsLink(`rooms/${room.state?.code}`, "Results"),
    ],
  );
  dialog.classList.add("classroom", "invitation");
  room.lastError = null;
  subscribeWhileOpen(dialog, () => {
    if (!room.state) dialog.close();
    setText(guestCount, `${formatCount(room.state?.present ?? 0, "phone")} here`);
    setText(error, room.lastError?.status === 422 ? "" : (room.lastError?.message ?? ""));
  });
}

function showPollDialog() {
  const question = createElement("input", { maxLength: 1000, placeholder: "What will happen?" });
  const options = createElement("textarea", { rows: 4, value: "Yes\nNo" });
  const error = createErrorElement();
  const key = String(Date.now()); // A retry asks the same poll.
  const submitPoll = async () => {
    await room.sendCommand("PUT", "/poll", {
      question: question.value.trim() || question.placeholder,
      options: options.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
      key,
    });
    if (room.lastError) setText(error, room.lastError.message);
    else dialog.close();
  };
  const dialog = showDialog(
    "Ask a poll",
    [
      createElement("label", { className: "field" }, "Question", question),
      createElement("label", { className: "field" }, "Options, one to a line", options),
      error,
    ],
    [createAsyncButton("Ask", submitPoll, "primary")],
  );
  dialog.classList.add("classroom");
}

function showEndRoomDialog() {
  const error = createErrorElement();
  const endRoom = async () => {
    await room.sendCommand("DELETE", "");
    if (room.lastError) setText(error, room.lastError.message);
    else dialog.close();
  };
  const dialog = showDialog(
    "End the room?",
    [
      createElement(
        "p",
        {},
        "Every phone is disconnected, and the guests' runs are deleted. The results stay under Polls and races, in the menu.",
      ),
      error,
    ],
    [createAsyncButton("End the room", endRoom, "danger")],
  );
  dialog.classList.add("classroom");
}

/** Calls `onChange` immediately, and on each room change until `dialog` closes. @param {HTMLDialogElement} dialog @param {() => void} onChange */
function subscribeWhileOpen(dialog, onChange) {
  const updateIfOpen = () => dialog.open && onChange();
  room.addEventListener("change", updateIfOpen);
  dialog.addEventListener("close", () => room.removeEventListener("change", updateIfOpen));
  onChange();
}
