#include "read/tmk/verdict.h"

#include <inttypes.h>

/* Over less than this, the jitter of two clock pairs can pass 1% of the time between them. */
enum { LEAST_MEASURED_NS = 10 * 1000 };

enum { WARNINGS_SHOWN = 20 };

static void warn_of_file(const struct reader *reader, struct trace *trace) {
    const struct chunk_file *file = &reader->file;
    const bool closed = reader->index.closed;
    if (file->input->failure) {
        trace_warn(trace, "Part of the file could not be read: %s.",
                   g_strerror(file->input->failure));
    } else if (file->cut && !reader->running) {
        trace_warn(trace, "The file is cut short, or is still being written. All before the cut "
                          "was read.");
    } else if (!closed && !reader->running) {
        trace_warn(trace, "The trace was never closed, as happens when a program is killed, calls "
                          "exec or _exit, or is still running. All that it holds was read.");
    }
    const uint64_t damage = MIN(file->first_damage, closed ? file->first_unfinished : NO_DAMAGE);
    if (damage != NO_DAMAGE) {
        trace_warn(trace, "The file is damaged, first at byte %" PRIu64 ". The rest was read.",
                   damage);
    }
    if (reader->loader->changed) {
        trace_warn(trace, "The file changed while it was being read, so records may be missing.");
    }
}

static void warn_of_records(const struct reader *reader, struct trace *trace) {
    const struct merge_facts *facts = merge_facts(reader->merge);
    const struct decoder *decoder = reader->decoder;
    const struct chunk_index *index = &reader->index;
    if (!trace->warnings->len &&
        (!index->has_process ||
         (index->sealed_pieces < index->status.sealed_pieces && !reader->running) ||
         (facts->gaps && !trace->lost_events && !trace->flight))) {
        trace_warn(trace, "The file is damaged: parts of it are missing. The rest was read.");
    }
    if (facts->outrun) {
        trace_warn(trace, facts->gaps ? "Flight mode overwrote some records before they could be "
                                        "read. A larger TICKMARK_FLIGHT_SIZE helps."
                                      : "Flight mode overwrote some events, gauges or snapshots "
                                        "before they could be read, but no pauses.");
    }
    if (reader->definitions->missing || decoder->missing_strings) {
        trace_warn(
            trace,
            "Some types, strings, places, labels or thread names are missing from the file.");
    }
    if (decoder->undefined) {
        trace_warn(trace,
                   "Records were left out because their definitions are missing or do not match "
                   "them: %" PRIu64 " in all.",
                   decoder->undefined);
    }
    if (reader->tree.broken) {
        trace_warn(trace, "Some paths of the call tree are broken, and start again at its root.");
    }
    if (reader->rows.unknown_sites && trace->profile.has_points) {
        trace_warn(trace, "Snapshots or survivors name sites that the file lacks. They show as ?.");
    }
    if (facts->too_wide) {
        trace_warn(trace, "Some threads were left out, because too many recorded at once.");
    }
    if (index->status.flags & STATUS_SHORT_OF_MEMORY) {
        trace_warn(trace, "The recorder ran short of memory, so records, names, calls or blocks "
                          "may be missing or merged.");
    }
}

static void warn_of_clock(const struct reader *reader, struct trace *trace) {
    const uint64_t measured_ns = reader->clock.measured_ns;
    const uint64_t last_ns = clock_time(&reader->clock, merge_facts(reader->merge)->last_ticks);
    if (measured_ns < LEAST_MEASURED_NS && last_ns > measured_ns) {
        trace_warn(trace, measured_ns
                              ? "Times are rough: the file has too little to set the clock's rate."
                              : "Times may be far out: the file lacks the clock's rate.");
    }
}

static bool was_off(const struct reader *reader, enum instrument instrument) {
    const struct record_type *type = reader->definitions->instruments[instrument];
    return type && type->switched_off;
}

static void warn_of_profile(const struct reader *reader, struct trace *trace) {
    const struct profile *profile = &trace->profile;
    if (reader->rows.snapshots_left_out) {
        trace_warn(trace,
                   "Snapshots were left out because some of their rows are missing: %" PRIu64
                   " in all.",
                   reader->rows.snapshots_left_out);
    }
    if (reader->rows.survivors_left_out) {
        trace_warn(
            trace,
            "Records of survivors were left out because some of their rows are missing: %" PRIu64
            " in all.",
            reader->rows.survivors_left_out);
    }
    if (reader->tree.overflowed) {
        trace_warn_about(
            trace, SCOPE_SITES | SCOPE_CALLS,
            "The call tree reached its limit of %" PRIu64
            " nodes and sites. Further ones are merged in (overflow), and totals are still "
            "exact. TICKMARK_NODE_LIMIT raises the limit.",
            reader->tree.node_limit);
    }
    if (was_off(reader, INSTRUMENT_HEAP) &&
        (profile->has_allocated_bytes || profile->follows_blocks)) {
        trace_warn_about(trace, SCOPE_MEMORY,
                         "The kind heap was off for some of the run, and figures by site leave "
                         "out what was allocated then.");
    }
    if (was_off(reader, INSTRUMENT_CALLS) && profile->has_calls) {
        trace_warn_about(trace, SCOPE_CALLS,
                         "The kind call was off for some of the run: counts of calls are too low, "
                         "and paths may lack their outer calls.");
    }
}

static unsigned scope_of(uint32_t subject) {
    static const unsigned scopes[] = {[WARNING_OF_ALL] = SCOPE_ALL,
                                      [WARNING_OF_NOTHING] = SCOPE_NONE,
                                      [WARNING_OF_PAUSES] = SCOPE_PAUSES,
                                      [WARNING_OF_CALLS] = SCOPE_CALLS};
    return subject < G_N_ELEMENTS(scopes) ? scopes[subject] : SCOPE_ALL;
}

static void pass_on_warnings(const GArray *warnings, struct trace *trace) {
    unsigned unshown = SCOPE_NONE;
    for (guint index = 0; index < warnings->len; index++) {
        const struct defined_warning *warning =
            &g_array_index(warnings, struct defined_warning, index);
        if (index < WARNINGS_SHOWN) {
            trace_warn_about(trace, scope_of(warning->subject), "%.*s", (int)warning->text->length,
                             warning->text->bytes);
        } else {
            unshown |= scope_of(warning->subject);
        }
    }
    if (warnings->len > WARNINGS_SHOWN) {
        trace_warn_about(trace, unshown, "The program gave %u more warnings.",
                         warnings->len - WARNINGS_SHOWN);
    }
}

void verdict_give(const struct reader *reader, struct trace *trace) {
    /* The gravest come first. */
    g_autoptr(GPtrArray) earlier = trace->warnings;
    trace->warnings = g_ptr_array_new_with_free_func(g_free);
    warn_of_file(reader, trace);
    warn_of_records(reader, trace);
    g_ptr_array_extend_and_steal(trace->warnings, g_steal_pointer(&earlier));
    trace->complete = !trace->warnings->len;

    warn_of_clock(reader, trace);
    warn_of_profile(reader, trace);
    pass_on_warnings(reader->definitions->warnings, trace);
    if (reader->index.status.flags & STATUS_TOO_MANY_DECLARED) {
        trace_warn(trace, "The program declared more events, phases or counters than a trace can "
                          "hold. Those past the limit were not recorded.");
    }
}
