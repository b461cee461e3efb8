/** The header's Class button, on every page of a user who may open a room. */

import { PresenterOverlay } from "../features/classroom/board.js";
import { showClassroomDialog } from "../features/classroom/panel.js";
import { room } from "../state/room.js";
import { requireElement, setText } from "../ui/dom.js";

const classButton = requireElement("#class", HTMLButtonElement);

classButton.onclick = showClassroomDialog;
document.body.append(new PresenterOverlay());
room.addEventListener("change", () => {
  classButton.classList.toggle("open", room.state !== null);
  setText(requireElement("#class span", HTMLElement), room.state ? `Class · ${room.state.present}` : "Class");
});
