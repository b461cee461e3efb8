/** Requests that start a run or an experiment, and so must not take effect twice. */

import { callApi } from "./client.js";

/** @import { Json } from "./types.js" */

/** The latest request without a response. It may have started a job, so repeating it reuses its key. */
let unansweredRequest = { signature: "", key: "" };
let isNavigating = false;

/**
 * Posts `body` to `path` with an `Idempotency-Key`.
 * @template {string} Path
 * @param {Path} path @param {Json} body
 */
export async function startJob(path, body) {
  const signature = JSON.stringify([path, body]);
  // `crypto.randomUUID` is missing on plain HTTP, which classrooms use.
  if (signature !== unansweredRequest.signature)
    unansweredRequest = { signature, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const job = await callApi("POST", path, body, { "Idempotency-Key": unansweredRequest.key });
  unansweredRequest = { signature: "", key: "" };
  return job;
}

/**
 * Navigates to the URL that `createJob` resolves to, if any. Until the page unloads, further calls do nothing.
 * @param {() => Promise<string | undefined>} createJob
 */
export async function createAndOpen(createJob) {
  if (isNavigating) return;
  isNavigating = true;
  let url;
  try {
    url = await createJob();
  } finally {
    isNavigating = Boolean(url);
  }
  if (!url) return;
  // Back restores the page with its variables.
  addEventListener("pageshow", () => (isNavigating = false), { once: true });
  location.assign(new URL(url, document.baseURI));
}
