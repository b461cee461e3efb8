/** @typedef {Record<string, (number | null)[]>} Columns */

/** A run's statistics as the stream sends them: the lowest and highest values in buckets of generations. */
export class RunHistory {
  /** The first generation of each bucket. @type {number[]} */
  generation = [];
  /** @type {Columns} */
  low = {};
  /** @type {Columns} */
  high = {};
  /** Generations in a bucket. */
  width = 1;
  /** The newest generation. */
  last = 0;

  /** @param {import("../api/types.js").HistoryMessage} message */
  applyMessage({ start, width, last, generation, low, high }) {
    this.width = width;
    this.last = last;
    this.generation.splice(start, Infinity, ...generation);
    for (const name of Object.keys(low)) {
      // An edit can add a metric in mid-run.
      this.low[name] ??= Array(start).fill(null);
      this.high[name] ??= Array(start).fill(null);
      this.low[name].splice(start, Infinity, ...low[name]);
      this.high[name].splice(start, Infinity, ...high[name]);
    }
  }

  /** @param {number} generation */
  getBucketIndex(generation) {
    return Math.min(Math.floor(generation / this.width), this.generation.length - 1);
  }

  /** Returns the first and last generation of `bucket`. @param {number} bucket */
  getBucketRange(bucket) {
    return [this.generation[bucket], (this.generation[bucket + 1] ?? this.last + 1) - 1];
  }

  /**
   * Returns [min, max] of the column `name` in buckets [`from`, `to`), or [Infinity, -Infinity] if it has no values.
   * @param {string} name
   */
  getExtent(name, from = 0, to = this.generation.length) {
    const lows = this.low[name] ?? [];
    const highs = this.high[name] ?? [];
    let low = Infinity;
    let high = -Infinity;
    for (let bucket = from; bucket < to; bucket++) {
      low = Math.min(low, lows[bucket] ?? Infinity);
      high = Math.max(high, highs[bucket] ?? -Infinity);
    }
    return [low, high];
  }
}
