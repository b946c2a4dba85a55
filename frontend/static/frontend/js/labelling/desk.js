/** What is in front of the annotator: the pairs to come and the latest answers. No network, no DOM. */

/**
 * @typedef {{text: string, marks: [number, number][], document: string}} Sentence
 * @typedef {import("../question.js").Phrases & {pair: number, sentences: Sentence[]}} Pair
 * @typedef {{pair: Pair, relation: string | null}} Answer a null relation is a skip
 * @typedef {{labels: number, labels_today: number, recent: Answer[]}} History
 */

const RECENT_ANSWERS = 10;

export class Desk {
  /** @type {Pair[]} */
  upcoming = [];
  /** @type {Answer | null} an earlier answer that is open for change */
  editing = null;
  /** @type {Set<number>} answered here, though the server may still list them as claims */
  #answered = new Set();
  /** @type {Set<number>} taken back, though the server may not list them as claims */
  #undone = new Set();

  /** @param {History} history */
  constructor({ labels, labels_today, recent }) {
    this.labels = labels;
    this.labelsToday = labels_today;
    /** Newest first. */
    this.recent = recent;
  }

  /** @returns {Pair | undefined} */
  get current() {
    return this.editing?.pair ?? this.upcoming[0];
  }

  /** @param {import("./outbox.js").Action} action */
  apply({ kind, pair, relation }) {
    if (kind === "flag") return;
    const earlier = this.recent.find((answer) => answer.pair.pair === pair.pair);
    const change = Number(kind === "label") - Number(Boolean(earlier?.relation));
    this.labels += change;
    this.labelsToday = Math.max(0, this.labelsToday + change);
    this.editing = null;
    this.upcoming = this.upcoming.filter((other) => other.pair !== pair.pair);
    if (kind === "undo") {
      this.recent = this.recent.filter((answer) => answer !== earlier);
      this.upcoming.unshift(pair);
      this.#answered.delete(pair.pair);
      this.#undone.add(pair.pair);
      return;
    }
    this.#answered.add(pair.pair);
    this.#undone.delete(pair.pair);
    if (earlier) earlier.relation = relation ?? null;
    else this.recent = [{ pair, relation: relation ?? null }, ...this.recent].slice(0, RECENT_ANSWERS);
  }

  /**
   * Takes the server's list of claims, but never changes the pair that is being read.
   * @param {Pair[]} claims
   */
  stock(claims) {
    const kept = this.upcoming.filter((pair, position) => position === 0 || this.#undone.has(pair.pair));
    const isNew = (/** @type {Pair} */ { pair }) => !this.#answered.has(pair) && !kept.some((k) => k.pair === pair);
    this.upcoming = [...kept, ...claims.filter(isNew)];
  }

  /**
   * Opens an older (+1) or a newer (-1) answer. Past the newest lies the next pair.
   * @param {number} step
   */
  walk(step) {
    const position = (this.editing ? this.recent.indexOf(this.editing) : -1) + step;
    if (position < this.recent.length) this.editing = this.recent[position] ?? null;
  }
}
