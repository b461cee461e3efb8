import { requireElement, setText } from "../ui/dom.js";

/**
 * Shows `results.engine_notice` in #engine-notice, or hides that element if there is none.
 * @param {{engine_notice: string | null} | null} results
 */
export function showEngineNotice(results) {
  const notice = requireElement("#engine-notice", HTMLElement);
  notice.hidden = !results?.engine_notice;
  setText(notice, results?.engine_notice ?? "");
}
