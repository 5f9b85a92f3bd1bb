// Draws each chart as it nears the screen and the rest when idle, so that the page opens at once.
const { theme, figures } = JSON.parse(document.getElementById("figures").textContent);
const charts = [...document.querySelectorAll(".chart")];
const PAPER_WIDTH = 680, PAPER_PANEL_WIDTH = 330, NARROW = 520;
let printing = false;

function wrap(text, letters, mostLines = 3) {
  const lines = [];
  for (const word of String(text).split(/ |<br>/)) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + word.length < letters) lines[last] += ` ${word}`;
    else lines.push(word.length > letters + 6 ? `${word.slice(0, letters)}…` : word);
  }
  return lines.slice(0, mostLines).join("<br>") + (lines.length > mostLines ? "…" : "");
}

// Plotly neither wraps nor shortens text, so long labels would squeeze the plot or run off a phone.
function fit({ data, layout }, width) {
  const narrow = width < NARROW;
  layout.width = width;
  layout.template = structuredClone(theme);
  if (narrow) layout.template.layout.font.size = 11;
  for (const [name, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(name)) continue;
    const [from, to] = axis.domain ?? [0, 1];
    const room = (to - from) * (name[0] === "x" ? width * 0.7 : layout.height - 70);
    if (axis.title?.text) axis.title.text = wrap(axis.title.text, room / 6.2);
  }
  const rows = [...new Set(data.flatMap((trace) => (Array.isArray(trace.y) ? trace.y : [])))];
  const named = rows.filter((row) => typeof row === "string");
  const letters = narrow ? 20 : 42, mostLines = (layout.height - 70) / named.length >= 24 ? 2 : 1;
  const labelalias = Object.fromEntries(named.map((row) => [row, wrap(row, letters, mostLines)]));
  layout.yaxis = { labelalias, ...layout.yaxis };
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
  // Dragging would zoom the chart where a reader means to scroll the page.
  Plotly.newPlot(chart, data, { dragmode: false, ...layout }, { displayModeBar: false, showTips: false });
}

function drawInTurn(waiting) {
  if (!waiting.length) return;
  setTimeout(() => {
    draw(waiting[0]);
    drawInTurn(waiting.slice(1));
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
