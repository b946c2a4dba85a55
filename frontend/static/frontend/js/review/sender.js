/** Sends requests one at a time, in order, behind the screen. Each must be safe to repeat. */

import { ApiError, call } from "../api.js";

const RETRY_MS = 2000;

export class Sender {
  waiting = 0;
  /** @type {ApiError | null} Why the first of them cannot be sent just now. */
  obstacle = null;
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
  }

  /**
   * Runs `task` once those before it have ended.
   * @param {() => Promise<void>} task
   */
  add(task) {
    this.waiting++;
    this.#last = this.#last.then(task).finally(() => {
      this.waiting--;
      this.onChange();
    });
  }

  /**
   * Like `call`, but it waits out an outage or a lapsed login. It rejects only if the server refuses.
   * @param {string} method
   * @param {string} url
   * @param {object} [body]
   */
  async persist(method, url, body) {
    for (;;) {
      this.obstacle = null;
      try {
        return await call(method, url, body);
      } catch (error) {
        if (!(error instanceof ApiError) || ![0, 401, 429, 503].includes(error.status)) throw error;
        this.obstacle = error;
        this.onChange();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }
}
