import { sendRequest } from "../../api/client.js";
import { showDialog } from "../../ui/dialog.js";
import { createButton, createElement } from "../../ui/dom.js";
import { downloadBlob } from "../../ui/download.js";
import { attachMenu } from "../../ui/menu.js";
import { showLinkDialog } from "./link-dialog.js";
import { recordVideo, videoExtension, videoMimeType } from "./video.js";

/** @import { Session } from "../../state/session.js" */
/** @import { Player } from "../player/player.js" */

/** A run's export menu: best solution, image, video, replay, run file and read-only link. */
export class ExportMenu extends HTMLElement {
  #session;
  #player;
  #list = createElement("div", { className: "card menu" });
  #button = createButton("Export", () => {}, {
    symbol: "download",
    ariaLabel: "Export",
    title: "Export or share",
  });

  /** @param {Session} session @param {Player} player */
  constructor(session, player) {
    super();
    this.#session = session;
    this.#player = player;
    attachMenu(this.#button, this.#list, () => this.#populateMenu());
  }

  connectedCallback() {
    this.append(this.#button, this.#list);
  }

  #populateMenu() {
    const { run, scene, frame } = this.#session;
    const disabled = !run || !frame;
    const solutionItems = Object.entries(scene?.exports ?? {}).map(([format, title]) => {
      const label = `${title} (.${format})`;
      if (disabled) return createButton(label, () => {}, { disabled });
      return createElement(
        "a",
        { className: "button", href: `api/runs/${run.id}/export/${format}`, download: "" },
        label,
      );
    });
    if (run && frame?.add_ons.archive && this.#session.isInspectable) {
      const href = `api/runs/${run.id}/archive?format=csv&generation=${frame.generation}`;
      solutionItems.push(
        createElement("a", { className: "button", href, download: "" }, "Archive of elites (.csv)"),
      );
    }
    if (scene?.objectives && !disabled) {
      const href = `api/runs/${run.id}/front?format=csv&generation=${frame.generation}`;
      solutionItems.push(
        createElement("a", { className: "button", href, download: "" }, "Pareto front (.csv)"),
      );
    }
    const mediaItems = [
      createButton("Picture (.png)", () => this.#downloadImage()),
      createButton(`Video (.${videoExtension})`, () => recordVideo(this.#session, this.#player), {
        disabled: disabled || !videoMimeType,
      }),
    ];
    const archiveItems = [
      createButton("Replay that works offline (.html)", () => this.#downloadArchive("replay", "html"), {
        disabled,
      }),
      createButton("Run for another Evoscope (.evoscope)", () => this.#downloadArchive("run", "evoscope"), {
        disabled,
      }),
    ];
    const link = createButton("Read-only link…", () => run && showLinkDialog(run), { disabled: !run });
    this.#list.replaceChildren(
      ...[
        solutionItems,
        mediaItems,
        ...(document.documentElement.dataset.role === "guest" ? [] : [archiveItems, [link]]),
      ].map((group) => createElement("div", {}, ...group)),
    );
  }

  /** Downloads `route`.`extension` behind a dialog, since a plain link would show neither progress nor errors. @param {string} route @param {string} extension */
  async #downloadArchive(route, extension) {
    const { id, kind } = this.#session.run ?? {};
    const statusElement = createElement(
      "p",
      { role: "status" },
      "Making the file. A long run can take half a minute.",
    );
    const dialog = showDialog("Export", [statusElement]);
    try {
      const file = await (await sendRequest("GET", `runs/${id}/${route}.${extension}`)).blob();
      downloadBlob(file, `${kind}-${id}.${extension}`);
      dialog.close();
    } catch (error) {
      Object.assign(statusElement, { className: "error", textContent: /** @type {Error} */ (error).message });
    }
  }

  #downloadImage() {
    const { view } = this.#player.stage;
    if (!view) return;
    // The view's canvas is transparent, which most image viewers show as black or chequered.
    const { width, height } = view.canvas;
    const opaqueCanvas = createElement("canvas", { width, height });
    const context = /** @type {CanvasRenderingContext2D} */ (opaqueCanvas.getContext("2d"));
    context.fillStyle = view.colors.surface;
    context.fillRect(0, 0, width, height);
    context.drawImage(view.canvas, 0, 0);
    const name = view.frame ? `${view.scene.kind}-generation-${view.frame.generation}` : view.scene.kind;
    opaqueCanvas.toBlob((blob) => blob && downloadBlob(blob, `${name}.png`));
  }
}

customElements.define("evo-export-menu", ExportMenu);
