/** The API reference: Swagger UI, whose requests use the reader's own login. */

import { find } from "./dom.js";

const root = find("#reference");

const dark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);

dark.addEventListener("change", followTheme);
followTheme();

/** @type {any} */ (window).SwaggerUIBundle({
  domNode: root,
  url: root.dataset.schema,
  deepLinking: true,
  tagsSorter: "alpha",
  defaultModelsExpandDepth: -1,
  validatorUrl: null, // it would send the schema's address to another site
  /** @param {{headers: Record<string, string | undefined>}} request */
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = root.dataset.csrf;
    return request;
  },
});
