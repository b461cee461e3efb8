/** @import { MessageOf } from "./routes.js" */

const CLOSE_CODE_NORMAL = 1000;
const CLOSE_CODE_NOT_FOUND = 4404;
const INITIAL_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 4000;

/** @typedef {"open" | "lost" | "ended" | "gone"} ConnectionState */

/**
 * Subscribes to the websocket at `path`, reconnecting with exponential backoff. The server resends its state on each connection.
 * @template {string} Path
 * @param {Path} path Without `api/`.
 * @param {(message: MessageOf<Path>) => void} onMessage
 * @param {(connection: ConnectionState, isRevoked?: boolean) => void} onConnection `isRevoked` means that access ended, though the resource may exist.
 * @returns {() => void} Unsubscribes.
 */
export function subscribeToStream(path, onMessage, onConnection) {
  const url = new URL(`api/${path}`, document.baseURI);
  url.protocol = url.protocol.replace("http", "ws");
  const subscription = new AbortController();
  let backoffMs = INITIAL_BACKOFF_MS;
  let timer = 0;
  /** @type {WebSocket} */
  let socket;

  function openSocket() {
    let hasReceivedMessage = false;
    socket = new WebSocket(url);
    socket.onmessage = ({ data }) => {
      if (!hasReceivedMessage) {
        [hasReceivedMessage, backoffMs] = [true, INITIAL_BACKOFF_MS];
        onConnection("open");
      }
      onMessage(JSON.parse(data));
    };
    socket.onclose = ({ code, reason }) => {
      if (code === CLOSE_CODE_NORMAL || code === CLOSE_CODE_NOT_FOUND) {
        subscription.abort();
        onConnection(code === CLOSE_CODE_NORMAL ? "ended" : "gone", reason === "revoked");
        return;
      }
      onConnection("lost");
      // Jitter prevents all clients from reconnecting simultaneously.
      timer = setTimeout(openSocket, backoffMs * (1 + Math.random() / 2));
      backoffMs = Math.min(backoffMs * 2, MAX_BACKOFF_MS);
    };
  }

  function closeSocket() {
    const previousSocket = socket;
    clearTimeout(timer);
    previousSocket.onmessage = previousSocket.onclose = null;
    // Closing a socket that is still connecting is logged as an error.
    if (previousSocket.readyState === WebSocket.CONNECTING)
      previousSocket.onopen = () => previousSocket.close();
    else previousSocket.close();
  }

  // After a network change, a dead socket can report OPEN for minutes.
  for (const eventType of ["online", "offline"]) {
    const reopenSocket = () => {
      closeSocket();
      openSocket();
    };
    addEventListener(eventType, reopenSocket, { signal: subscription.signal });
  }
  openSocket();
  return () => {
    subscription.abort();
    closeSocket();
  };
}
