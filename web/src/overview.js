// The first screen: what was recorded, how far to trust it, the headline figures and the findings.
import { data, report } from "#data.js";
import { box, card, element, hint, ifKnown } from "#dom.js";
import { table } from "#table.js";
import { bytes, count, counted, duration, percent } from "#units.js";

export const title = report.traces
  ? counted(report.traces.length, "trace")
  : (report.program ?? data.files[0]);

function tiles() {
  const { pauses } = report;
  const median = ifKnown(pauses?.p50_ns, (figure) => `median ${duration(figure)}`);
  const blocks = ifKnown(report.allocations, (figure) => counted(figure, "block"));
  const rate = ifKnown(report.allocated_bytes_per_second, (figure) => `${bytes(figure)}/s`);
  const live = ifKnown(report.max_live_bytes, bytes);
  const told = report.max_heap_bytes !== undefined || report.max_live_bytes === report.peak_bytes;
  const moments = pauses?.count ? [] : (data.heap?.moments ?? []);
  const atEnd = moments.length > 1 ? moments[moments.length - 1].live_bytes : undefined;
  const overlap = pauses && pauses.total_ns > (report.duration_ns ?? Infinity);
  const inProfile = data.held
    ? "held, with free room and dead objects"
    : "live, in the heap profile";
  const all = [
    [
      "Collector share",
      ifKnown(report.collector_share, percent),
      pauses &&
        `${duration(pauses.total_ns)} in ${counted(pauses.count, "pause")}` +
          (overlap ? ", which overlap" : ""),
    ],
    ["Longest pause", ifKnown(pauses?.max_ns, duration), pauses?.longest?.[0].name],
    ["p99 pause", ifKnown(pauses?.p99_ns, duration), median],
    [
      "Collections",
      ifKnown(report.collections, count),
      ifKnown(report.copied_bytes, (figure) => `${bytes(figure)} copied`),
    ],
    [
      "Largest heap",
      ifKnown(report.max_heap_bytes, bytes),
      `after a collection${live ? `, with up to ${live.replace(" ", "\u00a0")} live` : ""}`,
    ],
    ["Most live", told ? undefined : live, "after a collection"],
    ["Peak", ifKnown(report.peak_bytes, bytes), inProfile],
    ["At the end", ifKnown(atEnd, bytes), inProfile],
    ["Allocated", ifKnown(report.allocated_bytes, bytes), rate ?? blocks],
  ];
  const shown = all.flatMap(([name, figure, note]) =>
    figure ? box("tile", box("name", name), box("figure", figure), box("note", note)) : [],
  );
  return shown.length > 0 && box("tiles", ...shown);
}

/**
 * Commands stand between backticks.
 * @param {string} sentence
 */
const withCode = (sentence) =>
  sentence.split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));

function findings() {
  const found = (report.findings ?? []).map((finding) =>
    element(
      "article",
      { class: "card finding" },
      element("h3", {}, finding.title),
      element("ul", {}, ...finding.evidence.map((line) => element("li", {}, ...withCode(line)))),
      element("p", {}, element("strong", {}, "Next: "), ...withCode(finding.next_step)),
    ),
  );
  return found.length ? box("columns", ...found) : hint("No findings.");
}

/** @param {NonNullable<Report["traces"]>} traces */
const tracesCard = (traces) =>
  card(
    "The traces",
    hint("These figures are combined, so there is no timeline. A page of one trace has its own."),
    table(traces, [
      { title: "File", value: (row) => row.file },
      { title: "Program", value: (row) => row.program },
      { title: "Process", value: (row) => row.pid, format: String },
      { title: "Ran for", value: (row) => row.duration_ns, format: duration },
      { title: "Pauses", value: (row) => row.pauses },
      { title: "Longest", value: (row) => row.max_pause_ns, format: duration },
      { title: "Collector share", value: (row) => row.collector_share, format: percent },
      { title: "Peak", value: (row) => row.peak_bytes, format: bytes },
    ]),
  );

export function overviewSection() {
  const about = [
    report.traces ? report.program : report.program && data.files[0],
    report.format,
    report.pid && `process ${report.pid}`,
    ifKnown(report.duration_ns, duration),
  ];
  const { kinds_off: off, pauses_from_ns: from } = report.recording ?? {};
  const warnings = new Set([...(report.warnings ?? []), ...(data.counters.warnings ?? [])]);
  const notes = [
    ...(report.notes ?? []),
    off && `These kinds were off for some or all of the run: ${off.join(", ")}.`,
    from && `Flight mode overwrote the first ${duration(from)}, which pauses and phases leave out.`,
  ];
  return element(
    "section",
    { id: "summary" },
    box("title", element("h1", {}, title), hint(about.filter(Boolean).join(" · "))),
    ...[...warnings].map((warning) =>
      element("p", { class: "notice warning" }, element("strong", {}, "Warning: "), warning),
    ),
    tiles(),
    findings(),
    ...notes.map((note) => (note ? hint(note) : null)),
    report.traces && tracesCard(report.traces),
  );
}
