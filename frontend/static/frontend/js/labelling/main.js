/** The labelling page. A key press touches only memory and the screen; the network follows behind. */

import { ApiError } from "../api.js";
import { find, pageData } from "../dom.js";
import { onKey } from "../keys.js";
import { Question } from "../question.js";
import { Desk } from "./desk.js";
import { Outbox } from "./outbox.js";
import { drawEvidence, drawProgress, drawRecent, drawSaving } from "./panels.js";
import { Server } from "./server.js";
import { Stopwatch } from "./stopwatch.js";

/** More pairs in hand ride out a longer outage; fewer follow the newest model more closely. */
const PAIRS_IN_HAND = 12;
const RESTOCK_BELOW = 8;
const POLL_MS = 5000;
/** Claims are renewed this often, but only while somebody is working. */
const RENEW_MS = 30_000;

const { projectUrl, owner, serverTime, relations, history } = pageData("labelling");
const server = new Server(projectUrl, owner);
const outbox = new Outbox(owner, serverTime, (entry) => server.send(entry));
const desk = new Desk(history);
const stopwatch = new Stopwatch();
const question = new Question(find(".question"), relations, answer);

let availability = "loading";
/** @type {ApiError | null} */
let claimObstacle = null;
let isRestocking = false;
let restockedAt = 0;
let wantsEvidence = false;
/** @type {import("./desk.js").Pair | undefined} */
let shown;

function draw() {
  const pair = desk.current;
  if (pair !== shown) stopwatch.restart();
  if (pair && (pair !== shown || desk.editing)) question.show(pair, desk.editing?.relation);
  shown = pair;
  find(".question").classList.toggle("idle", !pair);
  find("#editing").hidden = !desk.editing;
  for (const message of document.querySelectorAll("[data-availability]")) {
    message.toggleAttribute("hidden", Boolean(pair) || message.getAttribute("data-availability") !== availability);
  }
  find("[data-action=undo]").toggleAttribute("disabled", !desk.recent.length);
  for (const action of ["skip", "flag"]) find(`[data-action=${action}]`).toggleAttribute("disabled", !pair);
  drawEvidence(pair?.sentences ?? [], wantsEvidence);
  drawRecent(desk, outbox, relations);
  drawProgress(desk);
  drawSaving(outbox, outbox.obstacle ?? claimObstacle);
}

async function restock() {
  if (isRestocking) return;
  isRestocking = true;
  // Answers that are still waiting count as claims on the server.
  const unsent = Math.min(outbox.entries.length, PAIRS_IN_HAND);
  try {
    const reply = await server.claim(PAIRS_IN_HAND + unsent);
    desk.stock(reply.claims);
    availability = reply.availability === "ready" ? "loading" : reply.availability;
    claimObstacle = null;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    claimObstacle = error;
  } finally {
    isRestocking = false;
    restockedAt = performance.now();
  }
  draw();
  // The last answer was saved while that request was under way, so its reply is already stale.
  if (!desk.upcoming.length && unsent && !outbox.entries.length && !claimObstacle) restock();
}

/** @param {import("./outbox.js").Action} action */
function act(action) {
  outbox.add(action);
  desk.apply(action);
  if (action.kind !== "flag") shown = undefined;
  draw();
  if (desk.upcoming.length < RESTOCK_BELOW || performance.now() - restockedAt > RENEW_MS) restock();
}

/** @param {string} relation */
function answer(relation) {
  if (!desk.current) return;
  act({ kind: "label", pair: desk.current, relation, seconds: stopwatch.seconds });
  question.buttons.get(relation)?.animate({ backgroundColor: ["var(--accent-soft)", "var(--surface)"] }, 350);
}

/** @param {string} id */
function dialog(id) {
  return /** @type {HTMLDialogElement} */ (find(`dialog#${id}`));
}

/** @param {number} step */
function walk(step) {
  desk.walk(step);
  draw();
}

/** @type {Record<string, () => void>} */
const actions = {
  skip: () => desk.current && act({ kind: "skip", pair: desk.current }),
  undo: () => desk.recent[0] && act({ kind: "undo", pair: (desk.editing ?? desk.recent[0]).pair }),
  flag: () => desk.current && dialog("flag").showModal(),
  guidelines: () => dialog("guidelines").showModal(),
  help: () => dialog("help").showModal(),
  older: () => walk(1),
  newer: () => walk(-1),
  resume: () => walk(-desk.recent.length),
  evidence: () => {
    wantsEvidence = !wantsEvidence;
    draw();
    find("#evidence").scrollIntoView({ block: "nearest" });
  },
};

/** @type {Record<string, string>} */
const shortcuts = {
  s: "skip", u: "undo", z: "undo", Backspace: "undo", f: "flag", g: "guidelines", h: "help", "?": "help",
  e: "evidence", ArrowLeft: "older", ArrowRight: "newer", Escape: "resume",
};

onKey((key) => question.actionFor(key) ?? actions[shortcuts[key]]);

document.addEventListener("click", (event) => {
  const control = event.target instanceof Element && event.target.closest("[data-action], [data-position]");
  if (!(control instanceof HTMLElement)) return;
  if (control.dataset.action) return actions[control.dataset.action]();
  desk.editing = desk.recent[Number(control.dataset.position)];
  draw();
  find(".pair").scrollIntoView({ block: "nearest" });
});

const flagForm = /** @type {HTMLFormElement} */ (find("#flag form"));
flagForm.addEventListener("submit", ({ submitter }) => {
  const choice = submitter?.getAttribute("value");
  const comment = String(new FormData(flagForm).get("comment"));
  if (choice !== "cancel" && desk.current) act({ kind: "flag", pair: desk.current, comment });
  if (choice === "skip") actions.skip();
  if (choice === "flag") find("#flagged").animate({ opacity: [1, 1, 0], visibility: ["visible", "visible"] }, 2500);
  flagForm.reset();
});

// The key that opened a dialog closes it too.
for (const id of ["guidelines", "help"]) {
  dialog(id).addEventListener("keydown", (event) => {
    if (shortcuts[event.key] !== id || event.repeat || event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    dialog(id).close();
  });
}

outbox.addEventListener("change", () => {
  draw();
  if (!outbox.entries.length && (!desk.upcoming.length || claimObstacle)) restock();
});
outbox.addEventListener("refused", (event) => {
  const { entry, error } = /** @type {CustomEvent} */ (event).detail;
  find("#refused").hidden = false;
  find("#refused span").textContent = `“${entry.pair.source}; ${entry.pair.target}”: ${error.message}`;
});

for (const name of ["online", "focus"]) {
  addEventListener(name, () => {
    outbox.retryNow();
    restock();
  });
}
addEventListener("beforeunload", (event) => outbox.entries.length && !outbox.isDurable && event.preventDefault());
setInterval(() => !document.hidden && (!desk.upcoming.length || claimObstacle) && restock(), POLL_MS);

for (const entry of outbox.entries) desk.apply(entry);
outbox.flush();
draw();
restock();
