import { callApi } from "../../api/client.js";
import { showDialog } from "../../ui/dialog.js";
import { createButton, createElement } from "../../ui/dom.js";
import { createLinkDetails } from "./link-details.js";

/** Shows the dialog that creates, displays and revokes the read-only link of `job`. @param {{id: string, name: string | null, title: string}} job @param {"run" | "experiment"} jobType */
export function showLinkDialog(job, jobType = "run") {
  const body = createElement("div", { className: "link-details" });
  const error = createElement("p", { className: "error", role: "alert" });
  const createLinkButton = createButton("Make a link", () => sendLinkRequest("PUT"), {
    className: "primary",
    hidden: true,
  });
  const revokeButton = createButton("Revoke", () => sendLinkRequest("DELETE"), {
    className: "danger",
    hidden: true,
  });
  const permission = jobType === "run" ? "watch and rewind this run" : "read this experiment's results";
  const description = `Anyone with the link can ${permission}, with no key. They cannot control it, or see anything else.`;
  showDialog(
    "Read-only link",
    [createElement("p", {}, description), body, error],
    [createLinkButton, revokeButton],
  ).className = "broad";

  /** @param {"GET" | "PUT" | "DELETE"} method */
  async function sendLinkRequest(method) {
    try {
      const path = (await callApi(method, `${jobType}s/${job.id}/link`))?.url;
      [createLinkButton.hidden, revokeButton.hidden, error.textContent] = [Boolean(path), !path, ""];
      body.replaceChildren(...(path ? await createLinkDetails(path, job.name || job.title) : []));
      (body.querySelector("button") ?? createLinkButton).focus();
    } catch (requestError) {
      error.textContent = /** @type {Error} */ (requestError).message;
    }
  }

  sendLinkRequest("GET");
}
