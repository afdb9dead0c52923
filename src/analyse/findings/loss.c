#include "analyse/findings/rules.h"

static bool has_gauges(const struct summary *summary) {
    const GPtrArray *rows = summary->counters.rows;
    for (guint index = 0; index < rows->len; index++) {
        if (((const struct counter_row *)rows->pdata[index])->samples) {
            return true;
        }
    }
    return false;
}

bool find_lost_events(const struct summary *summary, struct finding *finding) {
    const struct trace *trace = summary->trace;
    const struct heap *heap = &summary->heap;
    const struct loss_figures *loss = &finding->loss;
    finding->loss = (struct loss_figures){
        .events = trace->lost_events,
        .gaps = summary->recording.gaps,
        .cut_phases = summary->left_out.cut,
        .wrapped = trace->overwritten && !trace->flight,
        .pauses = summary->pauses.all.durations.count > 0,
        .phases = summary->phases.tree->len > 0,
        .collections = summary->collections.count > 0,
        .gauges = has_gauges(summary),
        .event_counts = summary->events.count > 0,
        .snapshots = heap->snapshots->len || heap->survived_bytes != FIGURE_UNKNOWN,
    };
    finding->severity = (double)loss->events + (double)loss->gaps;
    return loss->events || loss->gaps || loss->wrapped;
}
