#include "present/compare/diff_wording.h"

#include "present/compare/values.h"

#include <math.h>

enum { ROWS_SHOWN = 10, QUIET_ROWS_SHOWN = 3 };

static const char *const verdicts[VERDICT_COUNT] = {
    [VERDICT_WORSE] = "worse",
    [VERDICT_BETTER] = "better",
    [VERDICT_HIGHER] = "higher",
    [VERDICT_LOWER] = "lower",
    [VERDICT_UNKNOWN] = "noise unknown",
    [VERDICT_DOUBTFUL] = "in doubt",
    [VERDICT_NOISE] = "within noise",
    [VERDICT_ONLY_OLD] = "only old",
    [VERDICT_ONLY_NEW] = "only new",
    [VERDICT_SMALL] = "small",
    [VERDICT_SAME] = "same",
};

static void append_tally(GString *text, const uint32_t counts[VERDICT_COUNT]) {
    const char *separator = "";
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (counts[verdict]) {
            g_string_append_printf(text, "%s%s %s%s", separator, units_count(counts[verdict]).text,
                                   verdict == VERDICT_UNKNOWN ? "with " : "", verdicts[verdict]);
            separator = ", ";
        }
    }
}

char *wording_conclusion(const struct comparison *comparison) {
    const uint32_t *counts = comparison->verdict_counts;
    uint32_t total = 0;
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        total += counts[verdict];
    }
    const uint32_t unjudged =
        counts[VERDICT_DOUBTFUL] + counts[VERDICT_ONLY_OLD] + counts[VERDICT_ONLY_NEW];
    GString *text = g_string_new(
        total == unjudged ? "No figure can be judged."
        : !comparison_knows_noise(comparison)
            ? "With one run a side the noise is unknown, so nothing is called a regression."
        : counts[VERDICT_WORSE] ? "Something got worse."
        : unjudged              ? "Nothing is measurably worse, but not all can be judged."
                                : "Nothing is measurably worse.");
    if (total) {
        g_string_append(text, " Figures: ");
        append_tally(text, counts);
        g_string_append_c(text, '.');
    }
    return g_string_free(text, false);
}

char *wording_method(const struct comparison *comparison) {
    const double threshold = 100 * comparison->threshold;
    if (!comparison_knows_noise(comparison)) {
        return g_strdup_printf("A change of up to %g%% is small; a site's is measured against all "
                               "sites. To tell a change from noise, "
                               "record five or more runs a side, and put --vs between the sides.",
                               threshold);
    }
    return g_strdup_printf(
        "Figures are means over the runs, and geometric means for times. "
        "Intervals hold together with %g%% confidence, allowing for %s varying "
        "figure%s. A change of up to %g%% is small; a site's is measured against all sites.",
        100 * COMPARISON_CONFIDENCE, units_count(comparison->tested).text,
        plural(comparison->tested), threshold);
}

static void clear_remark(void *remark) { g_free(((struct remark *)remark)->whose); }

static void add_remarks(GArray *remarks, const struct comparison *comparison, bool notes) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint run = 0; run < comparison->runs->len; run++) {
        const struct figures *figures = comparison->runs->pdata[run];
        const GPtrArray *sentences = notes ? figures->notes : figures->warnings;
        for (guint index = 0; index < sentences->len; index++) {
            char *sentence = sentences->pdata[index];
            guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, sentence));
            if (!number) {
                const struct remark remark = {notes ? "Note" : "Warning", sentence, figures->path,
                                              0, NULL};
                number = g_array_append_val(remarks, remark)->len;
                g_hash_table_insert(numbers, sentence, GUINT_TO_POINTER(number));
            }
            g_array_index(remarks, struct remark, number - 1).runs++;
        }
    }
}

GArray *wording_remarks(const struct comparison *comparison, bool with_notes) {
    GArray *remarks = g_array_new(false, false, sizeof(struct remark));
    g_array_set_clear_func(remarks, clear_remark);
    add_remarks(remarks, comparison, false);
    if (with_notes) {
        add_remarks(remarks, comparison, true);
    }
    for (guint index = 0; index < remarks->len; index++) {
        struct remark *remark = &g_array_index(remarks, struct remark, index);
        if (remark->runs == 1) {
            remark->whose = g_strdup(remark->first_path);
        } else if (remark->runs < comparison->runs->len) {
            remark->whose = g_strdup_printf("%s and %u more", remark->first_path, remark->runs - 1);
        }
    }
    return remarks;
}

bool wording_retainer(const struct comparison *comparison, char **site, char **growth) {
    const struct change *change = comparison_retainer(comparison);
    if (change) {
        *site = g_strjoin(" in ", change->name, change->site->function, NULL);
        *growth = g_strdup_printf("%s at the %s%s",
                                  difference_text(change_size(change), change->unit).text,
                                  change->section == SECTION_LIVE_AT_END ? "end" : "peak",
                                  change->sampled ? ", as estimated" : "");
    }
    return change != NULL;
}

const char *wording_title(enum section section) {
    static const char *const titles[SECTION_COUNT] = {
        [SECTION_PAUSES] = "Pauses",
        [SECTION_MMU] = "Minimum mutator utilisation, by window",
        [SECTION_PHASES] = "Time in phases",
        [SECTION_PHASE_COUNTS] = "Number of phases",
        [SECTION_TOTALS] = "Totals",
        [SECTION_COUNTERS] = "Counters and gauges",
        [SECTION_EVENTS] = "Events",
        [SECTION_LIVE_AT_END] = "Live at the end, or in the last snapshot",
        [SECTION_LIVE_AT_PEAK] = "Live at the peak",
        [SECTION_ALLOCATED] = "Allocated",
        [SECTION_SURVIVED] = "Survived collections",
        [SECTION_CALLS] = "Calls",
    };
    return titles[section];
}

const char *wording_rows_are(const GArray *changes) {
    const char *heading = "";
    for (guint index = 0; index < changes->len; index++) {
        const struct site_line *site = change_at(changes, index)->site;
        if (site->line && site->function) {
            return "whole function of";
        }
        heading = site->line ? "whole file of" : heading;
    }
    return heading;
}

/* The few figures that everyone looks for are shown even if they stayed the same. */
static bool is_shown(const struct change *change, guint index) {
    const enum section section = change->section;
    if (section == SECTION_PAUSES || section == SECTION_MMU || section == SECTION_TOTALS) {
        return true;
    }
    const bool quiet = change->verdict == VERDICT_NOISE || change->verdict == VERDICT_SMALL;
    return change->verdict != VERDICT_SAME && index < (quiet ? QUIET_ROWS_SHOWN : ROWS_SHOWN);
}

guint wording_rows_shown(const GArray *changes, bool all, char **rest) {
    guint shown = 0;
    while (shown < changes->len && (all || is_shown(change_at(changes, shown), shown))) {
        shown++;
    }
    *rest = NULL;
    if (shown < changes->len) {
        uint32_t counts[VERDICT_COUNT] = {0};
        for (guint index = shown; index < changes->len; index++) {
            counts[change_at(changes, index)->verdict]++;
        }
        GString *text = g_string_new("Not shown: ");
        append_tally(text, counts);
        *rest = g_string_free(g_string_append_c(text, '.'), false);
    }
    return shown;
}

static struct quantity percent_text(double fraction) {
    if (fraction >= 1000) {
        return units_format(">1000x");
    }
    if (fraction >= 9) {
        return units_format("%.0fx", fraction + 1);
    }
    return fraction < -1000 ? units_format("<-1000x")
                            : units_format("%+.*f%%", fabs(fraction) < 0.0995, 100 * fraction);
}

/* A proportion says most, unless the figure is one already, or began at 0. */
static bool has_proportion(const struct change *change) {
    return change->unit != UNIT_FRACTION && change->values[SIDE_OLD] > 0;
}

static struct quantity bound_text(const struct change *change, double bound) {
    if (has_proportion(change)) {
        return percent_text(bound / (double)change->values[SIDE_OLD]);
    }
    /* No share can pass the whole. */
    const double old = (double)change->values[SIDE_OLD];
    return change->unit == UNIT_FRACTION ? units_format("%+.1f", 100 * CLAMP(bound, -old, 1 - old))
                                         : difference_text(bound, change->unit);
}

struct cells wording_cells(const struct change *change) {
    struct cells cells = {.verdict = verdicts[change->verdict]};
    if (change->section == SECTION_MMU) {
        cells.window = units_duration(g_ascii_strtoull(change->name, NULL, 10));
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const struct quantity value = value_text(change->values[side], change->unit);
        cells.values[side] = change->runs[side]
                                 ? units_format("%s%s", change->sampled ? "~" : "", value.text)
                                 : units_format("-");
    }
    if (!change_has_both(change) || change->verdict == VERDICT_SAME) {
        return cells;
    }
    cells.change = difference_text(change_size(change), change->unit);
    if (has_proportion(change)) {
        cells.percent = percent_text((double)(change_size(change) / change->values[SIDE_OLD]));
    }
    if (!isnan(change->low)) {
        cells.low = bound_text(change, change->low);
        cells.high = bound_text(change, change->high);
    }
    return cells;
}

static void add_once(GPtrArray *sentences, char *sentence) {
    if (g_ptr_array_find_with_equal_func(sentences, sentence, g_str_equal, NULL)) {
        g_free(sentence);
    } else {
        g_ptr_array_add(sentences, sentence);
    }
}

GPtrArray *wording_caveats(const struct comparison *comparison, const GArray *changes,
                           guint count) {
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (guint index = 0; index < count; index++) {
        const struct change *change = change_at(changes, index);
        if (change->doubt) {
            add_once(sentences, g_strdup_printf("In doubt, because %s.", change->doubt));
        }
        if (change->sampled) {
            add_once(sentences, g_strdup("Figures after a tilde are estimated from a sample."));
        }
        if (change->inexact) {
            add_once(sentences, g_strdup("With so many pauses, percentiles are within 0.4%, and "
                                         "shares within 0.1 points."));
        }
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            if (change->runs[side] && change->runs[side] < comparison->run_counts[side]) {
                add_once(sentences, g_strdup("Some figures come from only some of the runs."));
            }
        }
    }
    return sentences;
}
