/** Runs asynchronous tasks one at a time, in order. */
export class TaskQueue {
  /** @type {Promise<unknown>} */
  #lastTask = Promise.resolve();

  /**
   * Runs `task` once the earlier ones have settled, and returns its result.
   * @template Result
   * @param {() => Result | Promise<Result>} task
   */
  enqueueTask(task) {
    const result = this.#lastTask.then(task);
    this.#lastTask = result.catch(() => {});
    return result;
  }
}
