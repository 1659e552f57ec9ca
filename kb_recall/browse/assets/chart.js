// What was saved and delivered on each day. Deliveries far outnumber saves, so each has a band with its own scale.

function chartBand(series, noun, plural) {
  const values = data.days.map((day) => day[series]);
  const most = Math.max(...values);
  const total = counted(values.reduce((sum, value) => sum + value), noun, plural);
  const columns = data.days.map((day) => {
    const bar = el("i");
    if (day[series]) bar.style.height = `max(3px, ${(100 * day[series]) / most}%)`;
    return withAttributes(el("span", bar), { title: `${day.day}: ${counted(day[series], noun, plural)}` });
  });
  const bars = withAttributes(el("div.bars", columns), { role: "img", "aria-label": `By day: ${values.join(", ")}` });
  const peak = most && el("span", `up to ${most.toLocaleString("en")} a day`);
  return el(`div.band.${series}`, el("div.band-head", el("strong", total), peak), bars);
}

function activityChart() {
  return el(
    "figure.card",
    chartBand("saved", "note saved", "notes saved"),
    data.isPersonal && chartBand("delivered", "delivery to your agents", "deliveries to your agents"),
    el("figcaption", el("span", data.days[0].day), el("span", data.days.at(-1).day)),
  );
}
