// Each collection, and how many there were of each kind.
import { report } from "#data.js";
import { box, card, hint, section } from "#dom.js";
import { collections, pauses } from "#run.js";
import { table } from "#table.js";
import { bytes, count, duration, moment } from "#units.js";
import { reveal } from "#view.js";

function collectionsCard() {
  const pauseOf = new Map(pauses.map((pause) => [pause.collection, pause]));
  const all = report.collections ?? 0;
  const pauseTitle = (report.pauses?.count ?? 0) > all + 1 ? "Its last pause" : "Pause";
  const thinned =
    `Thinned to ${count(collections.length)} of ${count(all)}: those of the timeline's pauses, ` +
    "and the one that left most alive in each stretch of time.";
  return card(
    "Each collection",
    collections.length < all && hint(thinned),
    table(
      collections,
      [
        { title: "Number", value: (row) => row.number },
        { title: "Time", value: (row) => row.time, format: moment },
        { title: "Reason", value: (row) => row.reason },
        { title: "Generation", value: (row) => row.generation },
        {
          title: pauseTitle,
          value: (row) => pauseOf.get(row)?.length,
          format: duration,
          bar: true,
        },
        { title: "Heap", value: (row) => row.heap, format: bytes },
        { title: "Live", value: (row) => row.live, format: bytes },
        { title: "Allocated", value: (row) => row.allocated, format: bytes },
        { title: "Copied", value: (row) => row.copied, format: bytes },
        { title: "Promoted", value: (row) => row.promoted, format: bytes },
      ],
      pauses.length
        ? { choose: (row) => pauseOf.has(row) && reveal({ pause: pauseOf.get(row) }) }
        : {},
    ),
  );
}

export function collectionsSection() {
  const groups = (report.collection_groups ?? []).filter(
    (group) => group.reason !== undefined || group.generation !== undefined,
  );
  const byReason =
    groups.length > 0 &&
    card(
      "How many of each kind",
      table(report.collection_groups ?? [], [
        { title: "Reason", value: (row) => row.reason },
        { title: "Generation", value: (row) => row.generation },
        { title: "Count", value: (row) => row.count, bar: true },
      ]),
    );
  const each = collections.length > 0 && collectionsCard();
  return section(
    "Collections",
    each && byReason ? box("beside", each, byReason) : each || byReason,
  );
}
