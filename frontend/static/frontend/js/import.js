/** The import pages: refuse an oversized file before it is sent, and keep the preview up to date. */

let latest = 0;

/** @param {HTMLFormElement} form */
async function refresh(form) {
  const turn = ++latest;
  const response = await fetch(location.href, { method: "POST", body: new FormData(form) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.getElementById(form.id);
  if (turn !== latest) return;
  if (!fresh) return location.reload();
  const focused = document.activeElement?.id;
  // The buttons stay in place, so that a click that has already begun on one still lands.
  const buttons = form.lastElementChild;
  while (form.firstChild && form.firstChild !== buttons) form.firstChild.remove();
  fresh.lastElementChild?.remove();
  form.prepend(...fresh.childNodes);
  if (focused) document.getElementById(focused)?.focus();
}

/** @param {HTMLFormElement} form */
function isEdited(form) {
  const asServed = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  asServed.reset();
  return JSON.stringify([...new FormData(form)]) !== JSON.stringify([...new FormData(asServed)]);
}

/** @param {HTMLInputElement} input */
function checkSize(input) {
  const limit = Number(input.dataset.maxBytes);
  const isTooLarge = (input.files?.[0]?.size ?? 0) > limit;
  input.setCustomValidity(isTooLarge ? `The limit is ${limit / 1e6} MB. Split the file into several.` : "");
  input.reportValidity();
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  if (target instanceof HTMLInputElement && target.dataset.maxBytes) checkSize(target);
  else if (target.form?.id === "preview" && target.name !== "annotator") refresh(target.form);
});

// On a slow connection, a choice can be made before this script arrives.
const preview = document.querySelector("form#preview");
if (preview instanceof HTMLFormElement && isEdited(preview)) refresh(preview);
