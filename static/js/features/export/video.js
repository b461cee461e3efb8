import { formatNumber } from "../../lib/format.js";
import { fitBox } from "../../lib/geometry.js";
import { createButton, createElement } from "../../ui/dom.js";
import { downloadBlob } from "../../ui/download.js";

/** @import { View } from "../../lib/view.js" */

/** In order of preference: presentation software supports H.264 best, but not every browser encodes it. */
const MIME_TYPES = ["video/mp4;codecs=avc1.640028", "video/webm;codecs=vp8", "video/mp4"];
const MAX_DURATION_SECONDS = 30;
const FINAL_FRAME_MS = 1000;
const MAX_WIDTH = 1920;
const CAPTION_EMS = 2.6;

export const videoMimeType =
  globalThis.MediaRecorder && MIME_TYPES.find((type) => MediaRecorder.isTypeSupported(type));
export const videoExtension = videoMimeType?.includes("webm") ? "webm" : "mp4";

/**
 * Replays `session` from the playhead, or else from generation 0, and downloads a recording of the view.
 * @param {import("../../state/session.js").Session} session @param {import("../player/player.js").Player} player
 */
export function recordVideo(session, { stage, playhead }) {
  const { view } = stage;
  if (!view || document.querySelector(".recording")) return;
  const [name, lastGeneration, pace] = [
    `${session.run?.kind}-${session.run?.id}`,
    session.history.last,
    playhead.pace,
  ];
  const scale = Math.min(Math.max(view.pixelRatio, 1), MAX_WIDTH / view.width);
  const scaleToEven = (/** @type {number} */ length) => 2 * Math.round((length * scale) / 2); // H.264 requires even dimensions.
  const outputCanvas = createElement("canvas", {
    width: scaleToEven(view.width),
    height: scaleToEven(view.height + CAPTION_EMS * view.em),
  });
  const recorder = new MediaRecorder(outputCanvas.captureStream(30), {
    mimeType: videoMimeType,
    videoBitsPerSecond: 8e6,
  });
  const stopController = new AbortController();
  const stopRecording = () => stopController.abort();
  const notice = createElement(
    "div",
    { className: "card recording", role: "status" },
    "Recording the picture",
    createButton("Stop and save", stopRecording),
  );
  let [hasStarted, isEnding] = [false, false];

  function captureFrame() {
    if (stopController.signal.aborted || !view) return;
    requestAnimationFrame(captureFrame);
    // Until the first seek completes, the view still shows the last generation.
    if (
      !hasStarted &&
      view.frame?.generation !== playhead.getGeneration(session) &&
      view.frame?.exact !== false
    )
      return;
    drawVideoFrame(outputCanvas, view, scale);
    if (!hasStarted) {
      hasStarted = true;
      recorder.start();
      if (lastGeneration) playhead.play();
    }
    if (
      !isEnding &&
      (playhead.position ?? lastGeneration) >= lastGeneration &&
      (view.frame?.generation ?? 0) >= lastGeneration
    ) {
      isEnding = true;
      setTimeout(stopRecording, FINAL_FRAME_MS);
    }
  }

  recorder.ondataavailable = ({ data }) => downloadBlob(data, `${name}.${videoExtension}`);
  session.addEventListener("scene", stopRecording, { signal: stopController.signal });
  stopController.signal.onabort = () => {
    if (hasStarted) recorder.stop();
    notice.remove();
    playhead.pace = pace;
    playhead.moveToPosition(null);
  };
  document.body.append(notice);
  const startPosition = playhead.position ?? 0;
  playhead.pace = Math.max(pace ?? 0, Math.ceil((lastGeneration - startPosition) / MAX_DURATION_SECONDS));
  playhead.moveToPosition(startPosition);
  captureFrame();
}

/** Draws `view` on `outputCanvas` at `scale`, with an opaque background and a caption. @param {HTMLCanvasElement} outputCanvas @param {View} view @param {number} scale */
function drawVideoFrame(outputCanvas, view, scale) {
  const context = /** @type {CanvasRenderingContext2D} */ (outputCanvas.getContext("2d"));
  const [width, height, { em, colors, frame }] = [
    outputCanvas.width / scale,
    outputCanvas.height / scale,
    view,
  ];
  context.setTransform(scale, 0, 0, scale, 0, 0);
  context.fillStyle = colors.surface;
  context.fillRect(0, 0, width, height);
  const bounds = fitBox({ x: 0, y: 0, width, height: height - CAPTION_EMS * em }, view.width, view.height);
  context.drawImage(view.canvas, bounds.x, bounds.y, bounds.width, bounds.height);
  if (!frame) return;
  context.font = view.getFont({ size: 1.2, weight: 700 });
  Object.assign(context, { fillStyle: colors.ink, textAlign: "left" });
  context.fillText(`Generation ${formatNumber(frame.generation)}`, em, height - em);
  Object.assign(context, { fillStyle: colors.best, textAlign: "right" });
  context.fillText(
    `${view.scene.subjective ? "Favourite" : view.scene.relative ? "Champion" : view.scene.objectives ? "Hypervolume" : "Best ever"}: ${frame.best.text}`,
    width - em,
    height - em,
  );
}
