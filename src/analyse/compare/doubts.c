#include "analyse/compare/doubts.h"

static const char *doubt_of_kinds(const GPtrArray *kinds_off, unsigned scope) {
    static const struct {
        const char *kind;
        unsigned scope;
        const char *doubt;
    } built_in[] = {
        {"phase", SCOPE_PAUSES | SCOPE_PHASES, "the kind phase was switched off"},
        {"collection", SCOPE_COLLECTIONS, "the kind collection was switched off"},
        {"heap", SCOPE_MEMORY, "the kind heap was switched off"},
        {"call", SCOPE_CALLS, "the kind call was switched off"},
        {"counter", SCOPE_COUNTERS, "the kind counter was switched off"},
        {"gauge", SCOPE_GAUGES, "the kind gauge was switched off"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(built_in); index++) {
        if ((scope & built_in[index].scope) &&
            g_ptr_array_find_with_equal_func((GPtrArray *)kinds_off, built_in[index].kind,
                                             g_str_equal, NULL)) {
            return built_in[index].doubt;
        }
    }
    /* An event may be declared with any kind, a built-in one too. */
    return scope & SCOPE_EVENTS && kinds_off->len ? "some kinds were switched off" : NULL;
}

static const char *doubt_of_everything(const struct summary *summary) {
    const struct trace *trace = summary->trace;
    if (trace->overwritten) {
        return "the oldest records were overwritten";
    }
    if (trace->lost_events || summary->recording.gaps) {
        return "events were lost";
    }
    if (!trace->complete) {
        return "the trace is damaged or was never closed";
    }
    return summary->recording.paused_ns ? "recording was paused" : NULL;
}

const char *doubt_of(const struct summary *summary, unsigned scope) {
    const struct trace *trace = summary->trace;
    const struct phases_left_out *left_out = &summary->left_out;
    const char *doubt = doubt_of_everything(summary);
    if (doubt || (doubt = doubt_of_kinds(summary->events.kinds_off, scope))) {
        return doubt;
    }
    if (scope & (SCOPE_PAUSES | SCOPE_PHASES) &&
        (left_out->unbalanced || left_out->cut || left_out->too_deep)) {
        return "some phases were left out";
    }
    for (guint index = 0; scope & SCOPE_PAUSES && trace->parts && index < trace->parts->len;
         index++) {
        if (!trace_part(trace, index)->times_pauses) {
            return "some of the traces do not time pauses";
        }
    }
    if (scope & (SCOPE_MEMORY | SCOPE_CALLS) && trace->misuses->len) {
        return "the program misused the recorder";
    }
    return trace->doubted & scope ? "a warning bears on it" : NULL;
}
