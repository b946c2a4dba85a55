/** Draws what stands around the question: saving, progress, the latest answers and evidence. */

import { element, find } from "../dom.js";
import { chip, sentence } from "../question.js";

/**
 * @typedef {import("./desk.js").Desk} Desk
 * @typedef {import("./outbox.js").Outbox} Outbox
 */

/**
 * @param {Outbox} outbox
 * @param {import("../api.js").ApiError | null} obstacle
 */
export function drawSaving(outbox, obstacle) {
  const waiting = outbox.entries.length;
  const badge = find("#saving");
  badge.textContent = waiting ? `${waiting} waiting` : "✓ All saved";
  badge.className = `badge ${!waiting ? "success" : obstacle ? "warning" : ""}`;
  const isSignedOut = obstacle?.status === 401;
  find("#signed-out").hidden = !isSignedOut;
  find("#obstacle").hidden = !obstacle || isSignedOut;
  const reason = find("#obstacle span");
  if (obstacle && reason.textContent !== obstacle.message) reason.textContent = obstacle.message;
  find("#not-durable").hidden = outbox.isDurable;
}

/** @param {Desk} desk */
export function drawProgress(desk) {
  find("#today").textContent = desk.labelsToday.toLocaleString();
  find("#total").textContent = desk.labels.toLocaleString();
}

/**
 * @param {Desk} desk
 * @param {Outbox} outbox
 * @param {import("../question.js").Relation[]} relations
 */
export function drawRecent(desk, outbox, relations) {
  const waiting = new Set(outbox.entries.map((entry) => entry.pair.pair));
  const list = find("#recent ol");
  find("#recent").hidden = !desk.recent.length;
  // The rows are reused, so that a click or the focus survives a redraw.
  while (list.children.length > desk.recent.length) list.lastElementChild?.remove();
  desk.recent.forEach((answer, position) => {
    if (!list.children[position]) {
      list.append(element("li", {}, element("button", { type: "button", "data-position": `${position}` })));
    }
    const button = find("button", list.children[position]);
    const relation = relations.find(({ name }) => name === answer.relation);
    const { source, target, pair } = answer.pair;
    const isWaiting = waiting.has(pair);
    button.setAttribute("aria-current", `${answer === desk.editing}`);
    button.replaceChildren(
      element("span", { class: "said" }, ...(relation ? sentence(relation, answer.pair) : [`${source} → ${target}`])),
      answer.relation ? chip(relations, answer.relation) : element("span", {}, "Skipped"),
      element("span", { class: "state", role: "img", "aria-label": isWaiting ? "waiting" : "saved" }, isWaiting ? "…" : "✓"),
    );
  });
}

/**
 * @param {import("./desk.js").Sentence[]} sentences
 * @param {boolean} isWanted
 */
export function drawEvidence(sentences, isWanted) {
  find("[data-action=evidence]").hidden = !sentences.length;
  find("[data-action=evidence]").setAttribute("aria-expanded", `${isWanted}`);
  find("#evidence").hidden = !isWanted || !sentences.length;
  find("#evidence").replaceChildren(...sentences.map(quotation));
}

/** @param {import("./desk.js").Sentence} sentence */
function quotation({ text, marks, document: title }) {
  const letters = [...text];
  const bounds = [0, ...marks.flat(), letters.length];
  const pieces = bounds.slice(1).map((end, index) => {
    const piece = letters.slice(bounds[index], end).join("");
    return index % 2 ? element("mark", {}, piece) : piece;
  });
  return element("li", {}, element("p", { dir: "auto" }, ...pieces), element("p", { class: "help" }, title));
}
