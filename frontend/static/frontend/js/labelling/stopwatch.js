/** How long a pair has been on screen. Time in another tab does not count. */

export class Stopwatch {
  #banked = 0;
  #since = performance.now();

  constructor() {
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#banked += performance.now() - this.#since;
      this.#since = performance.now();
    });
  }

  restart() {
    this.#banked = 0;
    this.#since = performance.now();
  }

  get seconds() {
    return Math.round(this.#banked + performance.now() - this.#since) / 1000;
  }
}
