#include "read/mps/verdict.h"

#include <inttypes.h>

static bool judge_ending(struct trace *trace, const struct mps_batches *batches,
                         const struct mps_pauses *pauses) {
    if (batches->input->failure) {
        trace_warn(trace, "The file could not be read to its end: %s.",
                   g_strerror(batches->input->failure));
    } else if (batches->ending == MPS_ENDS_CUT) {
        trace_warn(trace, "The file is cut short, or still being written. Its last batch lacks "
                          "events, so totals are too low.");
    } else if (batches->ending != MPS_ENDS_WHOLE) {
        trace_warn(trace,
                   "The file is damaged at byte %" PRIu64 ", and the %" PRIu64
                   " bytes from there on are left out.",
                   batches->offset, batches->input->size - batches->offset);
    } else if (pauses->living_arenas) {
        trace_warn(trace,
                   "An arena was never destroyed, so the newest events may be missing: the file is "
                   "cut short, or its program is still running or left without destroying it.");
    } else {
        return true;
    }
    return false;
}

static void note_absent_kinds(struct trace *trace, const struct mps_survey *survey) {
    static const char *const figures[MPS_KIND_COUNT] = {
        [MPS_ARENA] = "pauses, memory by pool",
        [MPS_POOL] = "pools' classes, allocation",
        [MPS_TRACE] = "collections",
        [MPS_SEG] = "allocation, mapped memory",
        [MPS_USER] = "labels",
    };
    g_autoptr(GString) kinds = g_string_new(NULL);
    for (size_t kind = 0; kind < MPS_KIND_COUNT; kind++) {
        if (figures[kind] && !survey->kinds[kind]) {
            g_string_append_printf(kinds, "%s%s (%s)", kinds->len ? ", " : "", mps_kind_names[kind],
                                   figures[kind]);
        }
    }
    if (kinds->len) {
        trace_note(trace,
                   "The file has no events of these kinds, so their figures are unknown: %s.",
                   kinds->str);
    }
}

void mps_verdict(struct trace *trace, const struct mps_batches *batches,
                 const struct mps_survey *survey, const struct mps_pauses *pauses) {
    trace->complete =
        judge_ending(trace, batches, pauses) && !batches->undersized && !survey->several_runs;
    if (survey->several_runs) {
        trace_warn(trace, "The file mixes the events of several processes, so its figures are "
                          "those of none. If files were joined, give them separately.");
    }
    if (batches->undersized) {
        trace_warn(
            trace,
            "The file is damaged. Events skipped for being too short for their fields: %" PRIu64
            ".",
            batches->undersized);
    }
    if (batches->unknown) {
        trace_add_type(trace, "unknown", "unknown", "")->event_count = batches->unknown;
        trace_warn(trace, "Events of unknown codes skipped: %" PRIu64 ".", batches->unknown);
    }
    if (survey->kinds[MPS_ARENA] && pauses->flips_outside_polls) {
        trace_warn_about(
            trace, SCOPE_PAUSES,
            "The pauses leave out work inside mps_arena_collect, mps_arena_park and "
            "mps_arena_step, which the MPS does not time. Collections that began there: %" PRIu64
            ".",
            pauses->flips_outside_polls);
    }
    if (survey->pools) {
        trace_note(trace, "Snapshots show the memory that each pool holds, which includes its free "
                          "space and dead objects.");
    }
    note_absent_kinds(trace, survey);
}
