// Puts together the sections that the trace has data for.
import { collectionsSection } from "#collections.js";
import { countersSection } from "#counters.js";
import { report } from "#data.js";
import { box, element, visible } from "#dom.js";
import { heapSection } from "#heap.js";
import { overviewSection, title } from "#overview.js";
import { pausesSection } from "#pauses.js";
import { themeButton } from "#theme.js";
import { timelineSection } from "#timeline.js";

const theme = themeButton();
const heap = heapSection();
const sections = [
  overviewSection(),
  !report.phase_tree && heap, // it is then the main thing that the trace has to tell
  timelineSection(),
  pausesSection(),
  collectionsSection(),
  report.phase_tree && heap,
  countersSection(),
].flatMap((section) => section || []);

const links = sections.map((section) =>
  element("a", { href: `#${section.id}` }, section.querySelector("h2")?.textContent ?? "Summary"),
);
const licence = element("pre", {});
licence.textContent = document.getElementById("licence")?.textContent ?? "";

document.title = visible(`${title} · tickmark`);
document.body.append(
  element("header", {}, box("brand", "tickmark"), element("nav", {}, ...links), theme),
  element("main", {}, ...sections),
  element("footer", {}, element("details", {}, element("summary", {}, "Charts by uPlot"), licence)),
);
