/** @import { ResponseOf } from "./routes.js" */
/** @import { FieldError, Json } from "./types.js" */
/** @typedef {Omit<FieldError, "loc">} FieldErrorDetail */

const TRANSIENT_STATUSES = [0, 502, 503, 504];

/** An HTTP error response, or a network failure (`status` 0). An error that belongs to no field has an empty `field`. */
export class ApiError extends Error {
  /** @param {number} status @param {string | FieldErrorDetail[]} detail @param {Json | null} responseBody The parsed response body. */
  constructor(status, detail, responseBody = null) {
    const fieldErrors = typeof detail === "string" ? [{ field: "", msg: detail }] : detail;
    super(fieldErrors.map(({ field, msg }) => (field ? `${field}: ${msg}` : msg)).join(" "));
    this.status = status;
    this.fieldErrors = fieldErrors;
    this.responseBody = responseBody;
  }

  /** Whether the network or a gateway failed, so that the same request may succeed later. */
  get isTransient() {
    return TRANSIENT_STATUSES.includes(this.status);
  }
}

/**
 * Sends `method` to `path` and returns the parsed JSON. `path` is relative to the base URL, so a sub-path works.
 * @template {string} Method
 * @template {string} Path
 * @param {Method} method @param {Path} path Without `api/`. @param {Json | Blob} [body] A Blob is sent unencoded.
 * @param {Record<string, string>} [headers]
 * @returns {Promise<ResponseOf<Method, Path>>}
 */
export async function callApi(method, path, body, headers) {
  return (await sendRequest(method, path, body, headers)).json().catch(() => null);
}

/** Like `callApi`, but returns the `Response`, for a body that is not JSON. @param {string} method @param {string} path @param {Json | Blob} [body] @param {Record<string, string>} [headers] */
export async function sendRequest(method, path, body, headers) {
  const content =
    body instanceof Blob
      ? { body }
      : body && { headers: { "Content-Type": "application/json", ...headers }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { method, ...content }).catch(() => {
    throw new ApiError(0, "The server does not answer. Is Evoscope still running?");
  });
  if (response.ok) return response;
  const responseBody = await response.json().catch(() => null);
  throw new ApiError(
    response.status,
    responseBody?.detail ?? `The server answered ${response.status}.`,
    responseBody,
  );
}

/** Runs `action`, and shows the message of any `ApiError` in `errorElement`. @param {Element} errorElement @param {() => Promise<unknown>} action */
export async function runWithErrorDisplay(errorElement, action) {
  errorElement.textContent = "";
  await action().catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    errorElement.textContent = error.message;
  });
}
