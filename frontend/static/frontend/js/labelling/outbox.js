/** Actions wait here, on disk and in order, until the server has committed them. */

import { ApiError } from "../api.js";

/**
 * @typedef {import("./desk.js").Pair} Pair
 * @typedef {{kind: "label" | "skip" | "undo" | "flag", pair: Pair, relation?: string, seconds?: number, comment?: string}} Action
 * @typedef {Action & {sequence: number}} Entry
 */

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;

export class Outbox extends EventTarget {
  /** @type {Entry[]} */
  entries = [];
  /** @type {ApiError | null} why the first entry cannot be sent just now */
  obstacle = null;
  /** False once the browser has refused to store an entry. */
  isDurable = true;
  #isSending = false;
  #retry = () => {};

  /**
   * @param {string} owner names the member, so that no other account sends these entries
   * @param {number} serverTime in milliseconds; sequences follow it, so that two devices agree on order
   * @param {(entry: Entry) => Promise<unknown>} send
   */
  constructor(owner, serverTime, send) {
    super();
    this.prefix = `termkin-outbox:${owner}:`;
    this.send = send;
    this.clockOffset = serverTime - Date.now();
    // One key per entry, so that two tabs never overwrite each other's.
    this.#withStorage((storage) => {
      const keys = Object.keys(storage).filter((key) => key.startsWith(this.prefix));
      this.entries = keys.map((key) => JSON.parse(storage[key])).sort((a, b) => a.sequence - b.sequence);
    });
    this.lastSequence = this.entries.at(-1)?.sequence ?? 0;
  }

  /** @param {Action} action */
  add(action) {
    this.lastSequence = Math.max(this.lastSequence + 1, Date.now() + this.clockOffset);
    const entry = { ...action, sequence: this.lastSequence };
    this.entries.push(entry);
    this.#withStorage((storage) => storage.setItem(this.prefix + entry.sequence, JSON.stringify(entry)));
    this.flush();
  }

  async flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    for (let pause = FIRST_RETRY_MS; this.entries.length; ) {
      const isDone = await this.#sendFirst();
      this.dispatchEvent(new Event("change"));
      if (!isDone) await this.#sleep(pause);
      pause = isDone ? FIRST_RETRY_MS : Math.min(2 * pause, LONGEST_RETRY_MS);
    }
    this.#isSending = false;
  }

  retryNow() {
    this.#retry();
  }

  async #sendFirst() {
    const entry = this.entries[0];
    try {
      await this.send(entry);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // Waiting cures everything but these two: a relation that is gone, and a later answer that stands.
      if (error.code === "invalid") this.dispatchEvent(new CustomEvent("refused", { detail: { entry, error } }));
      else if (error.code !== "outdated") {
        this.obstacle = error;
        return false;
      }
    }
    this.obstacle = null;
    this.entries.shift();
    this.#withStorage((storage) => storage.removeItem(this.prefix + entry.sequence));
    return true;
  }

  /** @param {number} milliseconds */
  #sleep(milliseconds) {
    return new Promise((resolve) => {
      this.#retry = () => resolve(undefined);
      setTimeout(resolve, milliseconds);
    });
  }

  /** @param {(storage: Storage) => void} use */
  #withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.isDurable = false;
    }
  }
}
