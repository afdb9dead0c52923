#include "analyse/compare/doubts.h"

/* A warning is a sentence, which any host may write, so it casts doubt on everything unless it is
   known here to reach less far. Rewording one can therefore fail a budget, but never pass one. */
static unsigned reach_of_warning(const char *warning) {
    static const struct {
        const char *words;
        unsigned topics;
    } narrow[] = {
        {"so pauses are not measured", TOPIC_PHASES},
        {"They count as the program's time", TOPIC_PHASES},
        {"every time is a count of ticks", TOPIC_PHASES | TOPIC_DURATION},
        {"The kind heap was off", TOPIC_MEMORY},
        {"The kind call was off", TOPIC_CALLS},
        {"and totals are still exact", TOPIC_SITES | TOPIC_CALLS},
        {"show as offsets", TOPIC_SITES | TOPIC_CALLS},
        {"The same goes for", TOPIC_SITES | TOPIC_CALLS},
        {"Some stacks lack their outer frames", TOPIC_CALLS},
        {"where pauses were not recorded", TOPIC_PHASES},
        {"left out: begun and never ended", TOPIC_PHASES},
        {": Misuse, ", TOPIC_MEMORY | TOPIC_CALLS},
        {"Some counters are in only some of the traces", TOPIC_COUNTERS},
        {"was off for some or all of the run.", 0}, /* doubt_of_kinds has it */
        {"are estimated from a sample", 0},
        {"Left out, because", 0},
        {"Live memory is not added up", 0},
        {"Allocations by size are left out", 0},
        {"charged to an earlier line of the right function", 0},
        {"bytes apart, on average", 0},
        {"so every allocation was recorded", 0},
        {"The tick rate is ignored", 0},
        {"distinct messages are listed as labels", 0},
        {"Events of unknown types, which are only counted", 0},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(narrow); index++) {
        if (strstr(warning, narrow[index].words)) {
            return narrow[index].topics;
        }
    }
    return TOPIC_ALL;
}

static const char *doubt_of_kinds(const GPtrArray *kinds_off, unsigned topics) {
    static const struct {
        const char *kind;
        unsigned topics;
        const char *doubt;
    } built_in[] = {
        {"phase", TOPIC_PHASES, "the kind phase was switched off"},
        {"collection", TOPIC_COLLECTIONS, "the kind collection was switched off"},
        {"heap", TOPIC_MEMORY, "the kind heap was switched off"},
        {"call", TOPIC_CALLS, "the kind call was switched off"},
        {"counter", TOPIC_COUNTERS, "the kind counter was switched off"},
        {"gauge", TOPIC_GAUGES, "the kind gauge was switched off"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(built_in); index++) {
        if ((topics & built_in[index].topics) &&
            g_ptr_array_find_with_equal_func((GPtrArray *)kinds_off, built_in[index].kind,
                                             g_str_equal, NULL)) {
            return built_in[index].doubt;
        }
    }
    /* An event may be declared with any kind, a built-in one too. */
    return topics & TOPIC_EVENTS && kinds_off->len ? "some kinds were switched off" : NULL;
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

const char *doubt_of(const struct summary *summary, unsigned topics) {
    const struct trace *trace = summary->trace;
    const struct phases_left_out *left_out = &summary->left_out;
    const char *doubt = doubt_of_everything(summary);
    if (doubt || (doubt = doubt_of_kinds(summary->events.kinds_off, topics))) {
        return doubt;
    }
    if (topics & TOPIC_PHASES && (left_out->unbalanced || left_out->cut || left_out->too_deep)) {
        return "some phases were left out";
    }
    for (guint index = 0; topics & TOPIC_PHASES && trace->parts && index < trace->parts->len;
         index++) {
        if (!trace_part(trace, index)->times_pauses) {
            return "some of the traces do not time pauses";
        }
    }
    if (topics & (TOPIC_MEMORY | TOPIC_CALLS) && trace->misuses->len) {
        return "the program misused the recorder";
    }
    for (guint index = 0; index < trace->warnings->len; index++) {
        if (reach_of_warning(trace->warnings->pdata[index]) & topics) {
            return "a warning bears on it";
        }
    }
    return NULL;
}
