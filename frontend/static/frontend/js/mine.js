/** Fills in the funnel while a log is mined. */

import { call } from "./api.js";
import { find } from "./dom.js";

const POLL_MS = 1000;

/** @param {HTMLElement} card */
async function followFunnel(card) {
  const mining = await call("GET", card.dataset.mining ?? "").catch(() => null);
  for (const { name, count, meaning } of mining?.funnel ?? []) {
    if (count === null) continue;
    const step = find(`[data-step="${name}"]`, card);
    find("strong", step).textContent = count.toLocaleString("en");
    find("span", step).textContent = meaning;
    Object.assign(find("progress", step), { max: mining.funnel[0].count, value: count });
  }
  if (mining && mining.state !== "running") location.reload();
  else setTimeout(followFunnel, POLL_MS, card);
}

for (const card of document.querySelectorAll("[data-mining]")) setTimeout(followFunnel, POLL_MS, card);

document.querySelector("[data-upload]")?.addEventListener("submit", () => {
  find("[data-upload] [data-status]").textContent = "Uploading. Keep this page open until the funnel appears.";
});
