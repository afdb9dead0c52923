/* Its keys are promised to other programs, and are listed in docs/compare.md. */
#include "present/compare/diff.h"

#include "present/compare/values.h"
#include "present/escape.h"

static const char *const verdicts[VERDICT_COUNT] = {
    [VERDICT_WORSE] = "worse", [VERDICT_BETTER] = "better",     [VERDICT_HIGHER] = "higher",
    [VERDICT_LOWER] = "lower", [VERDICT_UNKNOWN] = "unknown",   [VERDICT_DOUBTFUL] = "doubtful",
    [VERDICT_NOISE] = "noise", [VERDICT_ONLY_OLD] = "only_old", [VERDICT_ONLY_NEW] = "only_new",
    [VERDICT_SMALL] = "small", [VERDICT_SAME] = "same",
};

static const char *const sections[SECTION_COUNT] = {
    [SECTION_PAUSES] = "pauses",
    [SECTION_MMU] = "mmu",
    [SECTION_PHASES] = "phases",
    [SECTION_PHASE_COUNTS] = "phase_counts",
    [SECTION_TOTALS] = "totals",
    [SECTION_COUNTERS] = "counters",
    [SECTION_EVENTS] = "events",
    [SECTION_LIVE_AT_END] = "live_at_end",
    [SECTION_LIVE_AT_PEAK] = "live_at_peak",
    [SECTION_ALLOCATED] = "allocated",
    [SECTION_SURVIVED] = "survived",
    [SECTION_CALLS] = "calls",
};

static json_object *new_runs(const GPtrArray *runs, guint first, guint count) {
    json_object *list = json_object_new_array();
    for (guint index = first; index < first + count; index++) {
        const struct figures *run = runs->pdata[index];
        json_object *object = append_object(list);
        put(object, "file", new_string(run->path));
        put(object, "format", new_string(run->format));
        put(object, "complete", json_object_new_boolean(run->complete));
        put(object, "estimated", run->sampled ? json_object_new_boolean(true) : NULL);
        put(object, "warnings", new_strings(run->warnings));
        put(object, "notes", new_strings(run->notes));
    }
    return list;
}

static void put_change(json_object *object, const struct comparison *comparison,
                       const struct change *change) {
    static const char *const keys[SIDE_COUNT][2] = {{"old", "old_runs"}, {"new", "new_runs"}};
    if (change->section == SECTION_MMU) {
        put_figure(object, "window_ns", g_ascii_strtoull(change->name, NULL, 10));
    } else {
        put(object, "name", new_string(change->name));
    }
    put(object, "function", new_string(change->site->function));
    put(object, "file", new_string(change->site->file));
    put_unit(object, change->unit);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        if (change->runs[side]) {
            put(object, keys[side][0], new_value(change->values[side]));
        }
        if (change->runs[side] < comparison->run_counts[side]) {
            put_figure(object, keys[side][1], change->runs[side]);
        }
    }
    put(object, "change", change_has_both(change) ? new_value(change_size(change)) : NULL);
    put(object, "change_low", new_value(change->low));
    put(object, "change_high", new_value(change->high));
    put(object, "verdict", new_string(verdicts[change->verdict]));
    put(object, "doubt", new_string(change->doubt));
    const bool estimated = change->sampled || change->inexact;
    put(object, "estimated", estimated ? json_object_new_boolean(true) : NULL);
}

static void print_value(const char *before, json_object *value, FILE *out) {
    const int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    g_autofree char *text =
        escape_string(json_object_to_json_string_ext(value, flags), ESCAPE_BARE);
    fputs(before, out);
    fputs(text, out);
}

/* There may be too many rows to hold as objects, so each is printed at once, as a line. */
static void print_section(const struct comparison *comparison, enum section section, FILE *out) {
    const GArray *changes = comparison->changes[section];
    if (!changes->len) {
        return;
    }
    fprintf(out, ",\n  \"%s\": [", sections[section]);
    for (guint index = 0; index < changes->len; index++) {
        json_object *row = json_object_new_object();
        put_change(row, comparison, change_at(changes, index));
        print_value(index ? ",\n    " : "\n    ", row, out);
        json_object_put(row);
    }
    fputs("\n  ]", out);
}

void diff_print_json(const struct comparison *comparison, FILE *out) {
    const uint32_t *counts = comparison->run_counts;
    json_object *document = json_object_new_object();
    put(document, "old", new_runs(comparison->runs, 0, counts[SIDE_OLD]));
    put(document, "new", new_runs(comparison->runs, counts[SIDE_OLD], counts[SIDE_NEW]));
    put(document, "threshold", new_real(comparison->threshold));
    put(document, "noise_known", json_object_new_boolean(comparison_knows_noise(comparison)));
    if (comparison_knows_noise(comparison)) {
        put(document, "confidence", new_real(COMPARISON_CONFIDENCE));
        put_figure(document, "tested", comparison->tested);
    }
    json_object *tally = json_object_new_object();
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        put_figure(tally, verdicts[verdict], comparison->verdict_counts[verdict]);
    }
    put(document, "verdicts", tally);
    char before = '{';
    json_object_iter member;
    json_object_object_foreachC(document, member) {
        fprintf(out, "%c\n  \"%s\"", before, member.key);
        print_value(": ", member.val, out);
        before = ',';
    }
    json_object_put(document);
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        print_section(comparison, section, out);
    }
    fputs("\n}\n", out);
}
