import { formatNumber, formatPercent } from "../../lib/format.js";
import { createElement } from "../../ui/dom.js";

/** @import { Curve } from "./curve.js" */

/** @param {string[]} ends */
const formatRange = ([low, high]) => (low === high ? low : `${low} to ${high}`);

/** Creates the tooltip rows for `curve` at `position`, with one column per run. @param {Curve} curve @param {number} position */
export function createTooltipContent({ tracks, axis, series, labels, rightAxisColumn }, position) {
  const trackBuckets = tracks
    .filter(({ history }) => history.generation.length)
    .map(({ history, color }) => ({
      history,
      color,
      bucket: history.getBucketIndex(axis.toGeneration(history, position)),
    }));
  const spans = trackBuckets.map(({ history, bucket }) =>
    formatRange(history.getBucketRange(bucket).map((bound) => formatNumber(bound))),
  );
  const heading = [...new Set(spans)].join(" and ");
  const rows = series.map(({ name, label }) => {
    const cells = trackBuckets.map(({ history, bucket, color }) => {
      const bounds = [history.low[name]?.[bucket], history.high[name]?.[bucket]];
      const text = formatRange(
        bounds.map((value) => (name === "diversity" ? formatPercent(value, 1) : formatNumber(value, 5))),
      );
      return createElement("b", color ? { "data-color": color } : {}, text);
    });
    const swatch = name === rightAxisColumn ? "diversity" : name;
    return createElement(
      "p",
      { className: "key", "data-series": swatch },
      `${labels[name] ?? label} `,
      ...cells,
    );
  });
  return [
    createElement("strong", {}, `${heading.includes(" ") ? "Generations" : "Generation"} ${heading}`),
    ...rows,
  ];
}
