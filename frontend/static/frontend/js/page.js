/** Behaviour that any template can ask for by attribute: data-job, data-copy and data-confirm. */

import { call } from "./api.js";
import { find } from "./dom.js";

const POLL_MS = 1000;

/** @param {HTMLElement} card */
async function followJob(card) {
  const job = await call("GET", card.dataset.job ?? "").catch(() => null);
  if (job?.state === "done" || job?.state === "failed") return location.reload();
  if (job) {
    const count = job.total ? `: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}` : "";
    const bar = /** @type {HTMLProgressElement} */ (find("progress", card));
    if (job.total) Object.assign(bar, { max: job.total, value: job.done });
    else bar.removeAttribute("value");
    find("[data-message]", card).textContent = (job.message || "Waiting to start") + count;
    find("[data-no-worker]", card).hidden = job.workers > 0 || job.state === "running";
  }
  setTimeout(followJob, POLL_MS, card);
}

/** @param {HTMLElement} button */
async function copy(button) {
  const input = /** @type {HTMLInputElement} */ (find(`#${button.dataset.copy}`));
  input.select();
  // Browsers offer the clipboard only over HTTPS and on localhost.
  await navigator.clipboard?.writeText(input.value);
  button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
}

for (const card of document.querySelectorAll("[data-job]")) setTimeout(followJob, POLL_MS / 2, card);

document.querySelector(".sections [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  if (!event.target.closest(".menu")) document.querySelector(".menu")?.removeAttribute("open");
  const control = event.target.closest("[data-copy], [data-confirm]");
  if (!(control instanceof HTMLElement)) return;
  if (control.dataset.copy) copy(control);
  else if (!confirm(control.dataset.confirm)) event.preventDefault();
});
