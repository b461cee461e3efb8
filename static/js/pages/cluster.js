/** Polls the health endpoint, and shows a notice while the cluster is unavailable. */

import { requireElement, setText } from "../ui/dom.js";

const POLL_INTERVAL_MS = 2000;
const notice = requireElement("#outage", HTMLElement);

async function pollHealth() {
  if (!document.hidden) {
    const health = await fetch("healthz")
      .then((response) => response.json())
      .catch(() => null);
    setText(notice, health?.cluster?.message ?? "");
  }
  setTimeout(pollHealth, POLL_INTERVAL_MS);
}

pollHealth();
