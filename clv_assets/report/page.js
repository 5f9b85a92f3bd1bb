// Draws each chart as it nears the screen and the rest when idle, so that the page opens at once.
const { theme, figures } = JSON.parse(document.getElementById("figures").textContent);
const charts = [...document.querySelectorAll(".chart")];
const PAPER_WIDTH = 680, PAPER_PANEL_WIDTH = 330, NARROW = 520;
let printing = false;

function wrap(text, letters, mostLines = 3) {
  // An escaped character, such as &lt;, is one letter.
  const most = Math.floor(letters), letter = "(?:&\\w+;|(?!&\\w+;).)";
  const line = new RegExp(`${letter}{1,${most}}(?= |$)|${letter}{${most}}`, "gu");
  const lines = String(text).split("<br>").flatMap((part) => part.match(line) ?? []).map((it) => it.trim());
  return lines.slice(0, mostLines).join("<br>") + (lines.length > mostLines ? "…" : "");
}

// Plotly neither wraps nor shortens text, so long labels would squeeze the plot or run off a phone.
function fit({ data, layout }, width) {
  const narrow = width < NARROW;
  layout.width = width;
  layout.template = structuredClone(theme);
  if (narrow) layout.template.layout.font.size = 11;

  const names = (values) => [...new Set(values)].filter((value) => typeof value === "string");
  const along = (axis) => data.flatMap((trace) => (Array.isArray(trace[axis]) ? trace[axis] : []));
  const ticks = layout.yaxis?.ticktext;
  const rows = names(ticks ?? along("y")), columns = names(along("x"));
  const labels = Object.fromEntries(rows.map((row) => [row, wrap(row, narrow ? width / 16 : 50)]));
  const lines = Math.max(0, ...Object.values(labels).map((label) => label.split("<br>").length));
  // A scale of dates or cohorts can skip labels, but a bar without its name says nothing.
  if (lines > 1 || data.some((trace) => trace.orientation === "h")) {
    layout.height = Math.max(layout.height, rows.length * (14 * lines + 3) + 60);
  }
  layout.yaxis = { labelalias: labels, ...layout.yaxis };
  if (ticks) layout.yaxis.ticktext = ticks.map((tick) => labels[tick] ?? tick);

  // Names across the bottom stand upright if they fit, a word a line. If not, Plotly slants them.
  const letters = (width - (rows.length ? 160 : 70)) / columns.length / 6.3;
  if (columns.length && columns.every((name) => name.split(" ").every((word) => word.length <= letters))) {
    const labelalias = Object.fromEntries(columns.map((name) => [name, wrap(name, letters)]));
    layout.xaxis = { labelalias, ...layout.xaxis };
  }

  for (const [name, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(name) || !axis.title?.text) continue;
    const [from, to] = axis.domain ?? [0, 1];
    const room = name[0] === "y" ? layout.height - 80 : width * (rows.length ? 0.55 : 0.8);
    axis.title.text = wrap(axis.title.text, Math.max((room * (to - from)) / 5.8, 16));
  }
  for (const trace of data) if (narrow && trace.name) trace.name = wrap(trace.name, 48);
  return { data, layout };
}

function draw(chart) {
  if (chart.closest("details:not([open])")) return;
  const paperWidth = chart.closest(".panels") ? PAPER_PANEL_WIDTH : PAPER_WIDTH;
  const width = printing ? paperWidth : chart.clientWidth;
  if (!width || chart.drawnWidth === width) return;
  chart.drawnWidth = width;
  const { data, layout } = fit(structuredClone(figures[chart.dataset.figure]), width);
  chart.style.height = `${layout.height}px`;
  // Dragging would zoom the chart where a reader means to scroll the page.
  Plotly.newPlot(chart, data, { dragmode: false, ...layout }, { displayModeBar: false, showTips: false });
}

function drawInTurn(waiting) {
  if (!waiting.length) return;
  setTimeout(() => {
    drawInTurn(waiting.slice(1)); // First, so that a chart which fails does not stop the rest.
    draw(waiting[0]);
  }, 60);
}

const nearScreen = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  { rootMargin: "300px" },
);
charts.forEach((chart) => nearScreen.observe(chart));
addEventListener("load", () => drawInTurn(charts));
addEventListener("resize", () => drawInTurn(charts));
document.addEventListener("toggle", (event) => drawInTurn([...event.target.querySelectorAll(".chart")]), true);

let openedForPrint = [];
addEventListener("beforeprint", () => {
  printing = true;
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  openedForPrint.forEach((details) => (details.open = true));
  charts.forEach(draw);
});
addEventListener("afterprint", () => {
  printing = false;
  openedForPrint.forEach((details) => (details.open = false));
  drawInTurn(charts);
});

const nav = document.querySelector("nav");
const links = [...nav.querySelectorAll("a")];
const target = (link) => document.getElementById(link.hash.slice(1));
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", () => target(link).querySelector("details")?.setAttribute("open", ""));
}
function markCurrentSection() {
  const current = links.findLast((link) => target(link).getBoundingClientRect().top < innerHeight / 4) ?? links[0];
  if (current.hasAttribute("aria-current")) return;
  links.forEach((link) => link.removeAttribute("aria-current"));
  current.setAttribute("aria-current", "true");
  nav.scrollLeft = current.offsetLeft - 40;
}
addEventListener("scroll", markCurrentSection, { passive: true });
markCurrentSection();
