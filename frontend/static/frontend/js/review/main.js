/** The review page. As in labelling, a key press changes the screen at once and the network follows. */

import { find, pageData } from "../dom.js";
import { onKey } from "../keys.js";
import { Question } from "../question.js";
import { drawDossier } from "./dossier.js";
import { Sender } from "./sender.js";

/** @typedef {import("./dossier.js").Case & {decided?: boolean, refused?: boolean}} Case */

const RESTOCK_BELOW = 10;
const NAMES = "termkin-review-hides-names";

const { projectUrl, pairsUrl, relations, first } = pageData("review");
const question = new Question(find(".question"), relations, answer);
const sender = new Sender(drawStatus);
const comment = /** @type {HTMLInputElement} */ (find("#comment"));

/** @type {Case[]} Those before `position` were decided or skipped. */
const cases = first.results;
let position = 0;
/** @type {Record<string, number>} */
let counts = first.counts;
let isFetching = false;
let hasMore = cases.length > 0;
let makesGold = false;
let hidesNames = localStorage.getItem(NAMES) === "true";

/** @param {string} action */
const control = (action) => find(`[data-action=${action}]`);

function drawStatus() {
  const saving = find("#saving");
  saving.textContent = sender.waiting ? "Saving…" : cases.some((each) => each.refused) ? "Not all saved" : "✓ All saved";
  saving.classList.toggle("success", saving.textContent.startsWith("✓"));
  find("#obstacle").hidden = !sender.obstacle;
  find("#obstacle span").textContent =
    sender.obstacle?.status === 401 ? "You are signed out. Sign in again in another tab." : (sender.obstacle?.message ?? "");
  for (const [queue, count] of Object.entries(counts)) {
    find(`[data-count=${queue}]`).textContent = count.toLocaleString();
    find(`[data-queue=${queue}]`).hidden = !count;
  }
}

function draw() {
  const shown = cases[position];
  find(".question").classList.toggle("idle", !shown);
  find("#loading").hidden = Boolean(shown) || !hasMore;
  find("#finished").hidden = Boolean(shown) || hasMore;
  for (const action of ["skip", "send_back", "archive", "dismiss_flags", "gold", "comment"]) {
    control(action).toggleAttribute("disabled", !shown);
  }
  control("keep").toggleAttribute("disabled", !shown?.pair.relation);
  control("undo").toggleAttribute("disabled", !position);
  control("gold").ariaPressed = `${makesGold}`;
  control("names").ariaPressed = `${hidesNames}`;
  if (shown) {
    question.show(shown.pair, shown.pair.relation);
    drawDossier(question, shown, hidesNames);
    find("#open").setAttribute("href", `${pairsUrl}${shown.pair.id}/`);
  }
  drawStatus();
}

/** It waits its turn behind the decisions, so that the counts that it brings include them. */
function restock() {
  if (isFetching) return;
  isFetching = true;
  sender.add(async () => {
    const query = new URLSearchParams({ queue: first.queue, after: `${cases.at(-1)?.pair.id}` });
    const reply = await sender.persist("GET", `${projectUrl}review/?${query}`).catch(showRefusal);
    const known = new Set(cases.map((each) => each.pair.id));
    const fresh = (reply?.results ?? []).filter((/** @type {Case} */ each) => !known.has(each.pair.id));
    cases.push(...fresh);
    [counts, hasMore, isFetching] = [reply?.counts ?? counts, fresh.length > 0, false];
    if (position >= cases.length - fresh.length) draw();
    if (sender.waiting > 1 && position === cases.length) restock();
  });
}

/** @param {Error} error */
function showRefusal(error) {
  find("#refused").hidden = false;
  find("#refused span").textContent = error.message;
}

/** @param {number} step */
function move(step) {
  position += step;
  [makesGold, comment.value, comment.hidden] = [false, "", true];
  if (position === cases.length || (hasMore && cases.length - position < RESTOCK_BELOW)) restock();
  draw();
}

/**
 * @param {Case} shown
 * @param {() => Promise<unknown> | false} request
 * @param {number} change to the size of this queue
 */
function send(shown, request, change) {
  sender.add(async () => {
    try {
      if ((await request()) !== false) counts[first.queue] = Math.max(0, counts[first.queue] + change);
      shown.refused = false;
    } catch (error) {
      shown.refused = true;
      showRefusal(new Error(`“${shown.pair.source}; ${shown.pair.target}”: ${/** @type {Error} */ (error).message}`));
    }
  });
}

/**
 * @param {string} action
 * @param {string} relation
 */
function decide(action, relation = "") {
  const shown = cases[position];
  if (!shown) return;
  const order = { action, relation, comment: comment.value };
  shown.decided = true;
  send(shown, () => sender.persist("PUT", `${projectUrl}review/${shown.pair.id}/`, order), -1);
  move(1);
}

/** @param {string} relation */
function answer(relation) {
  decide(makesGold ? "make_gold" : "resolve", relation);
}

/** @type {Record<string, () => void>} */
const actions = {
  keep: () => answer(cases[position].pair.relation),
  skip: () => move(1),
  undo: () => {
    const last = cases[position - 1];
    // After a refusal, the pair's last decision would be an older one.
    const request = () => !last.refused && sender.persist("DELETE", `${projectUrl}pairs/${last.pair.id}/decision/`);
    if (last.decided) send(last, request, 1);
    last.decided = false;
    move(-1);
  },
  send_back: () => decide("send_back"),
  archive: () => decide("archive"),
  dismiss_flags: () => decide("dismiss_flags"),
  gold: () => {
    makesGold = !makesGold;
    draw();
  },
  comment: () => {
    comment.hidden = false;
    comment.focus();
  },
  names: () => {
    hidesNames = !hidesNames;
    localStorage.setItem(NAMES, `${hidesNames}`);
    draw();
  },
  guidelines: () => /** @type {HTMLDialogElement} */ (find("#guidelines")).showModal(),
};

/** @type {Map<string, HTMLElement>} A disabled button ignores its key too. */
const shortcuts = new Map([["Backspace", control("undo")], ["z", control("undo")]]);
for (const [name, action] of Object.entries(actions)) {
  const button = control(name);
  const key = button.dataset.key ?? "";
  button.addEventListener("click", action);
  // A click leaves the focus where it was, so that Enter goes on meaning "keep".
  button.addEventListener("mousedown", (event) => event.preventDefault());
  if (question.actionFor(key)) find("kbd", button).hidden = true;
  else if (!button.hidden) shortcuts.set((button.ariaKeyShortcuts = key), button);
}
find(".answers").addEventListener("mousedown", (event) => event.preventDefault());

onKey((key) => {
  if (key === "Enter" && document.activeElement?.matches("a, button, summary")) return undefined;
  const button = shortcuts.get(key);
  return question.actionFor(key) ?? (button && (() => button.click()));
});
comment.addEventListener("keydown", ({ key, isComposing }) => !isComposing && ["Enter", "Escape"].includes(key) && comment.blur());
addEventListener("beforeunload", (event) => sender.waiting > Number(isFetching) && event.preventDefault());

draw();
