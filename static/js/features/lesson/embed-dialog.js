import { callApi, runWithErrorDisplay } from "../../api/client.js";
import { formatDuration } from "../../lib/format.js";
import { showDialog } from "../../ui/dialog.js";
import { createButton, createElement } from "../../ui/dom.js";
import { createLinkDetails } from "../export/link-details.js";

/** @import { EmbedResponse } from "../../api/types.js" */

const ADDED_SECONDS = 3600;
const DESCRIPTION =
  "Anyone with the link can play this step and use its controls, with no key or cookie. They can do nothing else.";

/** Shows the dialog that creates, extends and revokes the embed of step `step`, from 1, of `lesson`. @param {string} lesson @param {number} step */
export function showEmbedDialog(lesson, step) {
  const body = createElement("div", { className: "link-details" });
  const error = createElement("p", { className: "error", role: "alert" });
  const actions = createElement("span");
  showDialog("Embed this step", [createElement("p", {}, DESCRIPTION), body, error], [actions]).className =
    "broad";

  /** Sends `request`, and shows the embed that it resolves to. @param {() => Promise<EmbedResponse | undefined>} request */
  async function updateEmbed(request) {
    actions.inert = body.inert = true;
    await runWithErrorDisplay(error, async () => renderEmbed(await request()));
    actions.inert = body.inert = false;
    (body.querySelector("button") ?? actions.querySelector("button"))?.focus();
  }

  /** @param {EmbedResponse | undefined} embed */
  async function renderEmbed(embed) {
    if (!embed) {
      const createEmbed = () => updateEmbed(() => callApi("POST", "embeds", { lesson, step }));
      body.replaceChildren();
      actions.replaceChildren(createButton("Make a link", createEmbed, { className: "primary" }));
      return;
    }
    const { id, url, title, seconds, spent } = embed;
    const raiseQuota = () =>
      updateEmbed(() => callApi("PATCH", `embeds/${id}`, { seconds: seconds + ADDED_SECONDS }));
    const revokeEmbed = () => updateEmbed(() => callApi("DELETE", `embeds/${id}`).then(() => undefined));
    const usage = `Readers have used ${formatDuration(spent)} of its ${formatDuration(seconds)} of computing.`;
    body.replaceChildren(
      ...(await createLinkDetails(url, title)),
      createElement("span", { className: "usage" }, usage),
      createButton("Add an hour", raiseQuota),
    );
    actions.replaceChildren(createButton("Revoke", revokeEmbed, { className: "danger" }));
  }

  const owner = document.documentElement.dataset.user;
  updateEmbed(async () =>
    (await callApi("GET", "embeds")).items.find(
      (embed) => embed.owner === owner && embed.lesson === lesson && embed.step === step,
    ),
  );
}
