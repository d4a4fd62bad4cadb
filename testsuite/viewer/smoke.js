// Runs inside the page, after the viewer, and tells commands/viewer_firefox.sh what it finds.
/* global dump */
const isDrawn = (selector) => document.querySelector(selector)?.getBoundingClientRect().height > 0;
const views = ["#findings", "#amounts", ".flame", ".files", "#held", "#histograms", ".empty"];
const drawn = views.filter((selector, index) => {
  dispatchEvent(new KeyboardEvent("keydown", { key: String(index + 1) }));
  return isDrawn(selector);
});
document.querySelector(".legend a").click();
dump(`drawn: ${[...drawn, ...["#details"].filter(isDrawn)].join(" ")}.\n`);

history.pushState(null, "", "#measure=moment&at=0.42");
dispatchEvent(new PopStateEvent("popstate"));
dump(`at 0.42: ${document.getElementById("total").dataset.value}\n`);
