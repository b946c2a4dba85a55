/** Draws each [data-chart] with plotly.js. The report holds a copy of this file, so it imports nothing. */

const { Plotly } = /** @type {any} */ (window);

/** As many as app.css has. */
const RELATION_COLOURS = 11;
const CONFIG = { displayModeBar: false, showTips: false, responsive: true };
const SHORT_LEGEND = 5;
const LEGEND_ABOVE = { orientation: "h", x: 0, y: 1, yanchor: "bottom", maxheight: 0.4 };
const LEGEND_IN_COLUMNS = { ...LEGEND_ABOVE, x: -0.22, maxheight: 0.6 };
const LEGEND_BESIDE = { orientation: "v", x: 1.02, y: 1, yanchor: "top", maxheight: 1 };

/**
 * The stylesheet's colour of that name, as plotly.js can read it.
 * @param {string} name such as "accent" or "relation-3"
 * @param {string} scheme "light", or "" for the page's own
 */
function colour(name, scheme) {
  const probe = document.body.appendChild(document.createElement("span"));
  const position = /^relation-(\d+)$/.exec(name)?.[1];
  if (position) probe.dataset.colour = String(Number(position) % RELATION_COLOURS);
  Object.assign(probe.style, { colorScheme: scheme, color: `var(--${position ? "colour" : name})` });
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/**
 * @param {Element} chart
 * @param {string} scheme
 */
function figureOf(chart, scheme) {
  const axis = {
    gridcolor: "sunken", zerolinecolor: "edge", zeroline: false, automargin: true, ticklabelstandoff: 5, title: { standoff: 8 },
  };
  const { data, layout } = JSON.parse(chart.querySelector("script")?.textContent ?? "");
  const longLegend = chart.clientWidth > 480 ? LEGEND_BESIDE : LEGEND_IN_COLUMNS;
  const look = {
    font: { family: getComputedStyle(chart).fontFamily, size: 12, color: "muted" },
    paper_bgcolor: "surface",
    plot_bgcolor: "surface",
    margin: { t: 8, r: 16, b: 8, l: 8 },
    legend: { ...(data.length > SHORT_LEGEND ? longLegend : LEGEND_ABOVE), font: { size: 11 } },
    hoverlabel: { bgcolor: "surface", bordercolor: "edge", font: { color: "text" } },
    xaxis: axis,
    yaxis: axis,
  };
  // Dragging zooms with a mouse, but must scroll the page under a finger.
  const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom";
  const figure = { data, layout: { ...layout, dragmode, uirevision: chart.id, template: { layout: look } } };
  return JSON.parse(JSON.stringify(figure), (key, value) => (key.endsWith("color") ? colour(value, scheme) : value));
}

/**
 * Always on white, since a picture usually ends up in a document.
 * @param {Element} chart
 */
function downloadPicture(chart) {
  const figure = figureOf(chart, "light");
  const text = chart.querySelector("h2")?.textContent;
  Object.assign(figure.layout, {
    title: { text, x: 0.02, font: { color: colour("text", "light") } },
    margin: { t: 50, r: 20, b: 20, l: 20 },
    legend: LEGEND_BESIDE,
  });
  const { height = 540 } = figure.layout;
  Plotly.downloadImage(figure, { format: "png", width: 900, height, scale: 2, filename: chart.id });
}

export function drawCharts() {
  for (const chart of document.querySelectorAll("[data-chart]")) {
    const plot = chart.querySelector(".plot");
    if (plot) Plotly.react(plot, { ...figureOf(chart, ""), config: CONFIG });
  }
}

document.addEventListener("click", ({ target }) => {
  const chart = target instanceof Element && target.closest("[data-picture]")?.closest("[data-chart]");
  if (chart) downloadPicture(chart);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
drawCharts();
