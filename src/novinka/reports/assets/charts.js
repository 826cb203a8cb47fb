// Draws each <figure>'s chart in the page's colours, and again when the theme changes.
const template = {
  layout: {
    paper_bgcolor: "var(--paper)",
    plot_bgcolor: "var(--paper)",
    font: { color: "var(--ink)", family: "var(--sans)", size: 12 },
    colorway: [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `var(--series-${number})`),
    margin: { l: 10, r: 10, t: 10, b: 10 },
    hoverlabel: { align: "left", bgcolor: "var(--paper)", bordercolor: "var(--line)", font: { color: "var(--ink)" } },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    xaxis: { automargin: true, gridcolor: "var(--rule)", zeroline: false, title: { standoff: 10 } },
    yaxis: { automargin: true, gridcolor: "var(--rule)", zeroline: false, title: { standoff: 10 } },
  },
};

function themed(json) {
  const style = getComputedStyle(document.documentElement);
  const variable = (value) => typeof value === "string" && value.match(/^var\((--[\w-]+)\)$/)?.[1];
  return JSON.parse(json, (_, value) => (variable(value) && style.getPropertyValue(variable(value))) || value);
}

function draw(chart) {
  const { data, layout } = themed(chart.closest("figure").querySelector("script").textContent);
  const config = { displayModeBar: false, responsive: true };
  return Plotly.react(chart, data, { ...layout, template: themed(JSON.stringify(template)) }, config);
}

function follow({ points: [{ customdata }] }) {
  const target = typeof customdata === "string" && customdata[0] === "#" && document.getElementById(customdata.slice(1));
  if (target) {
    target.open = true;
    location.hash = customdata;
  }
}

for (const chart of document.querySelectorAll(".chart")) {
  draw(chart).then(() => chart.on("plotly_click", follow));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(chart));
}
