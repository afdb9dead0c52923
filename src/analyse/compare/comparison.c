#include "analyse/compare/comparison.h"

#include "analyse/compare/changed_line.h"
#include "analyse/compare/sites.h"
#include "analyse/compare/statistics.h"

#include <math.h>

/* One figure of every run. */
struct row {
    struct change change;
    enum sense sense;
    bool by_type;
    bool geometric;
    long double least; /* a change of no more is small */
    long double range; /* over the runs of both sides */
    struct sample samples[SIDE_COUNT];
    GArray *lines[SIDE_COUNT];
    long double values[]; /* by run, or NAN */
};

static enum side side_of(const struct comparison *comparison, guint run) {
    return run < comparison->run_counts[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
}

static void free_row(void *pointer) {
    struct row *row = pointer;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        g_clear_pointer(&row->lines[side], g_array_unref);
    }
    g_free(row);
}

static void take_doubts(struct row *row, const struct figure *figure) {
    struct change *change = &row->change;
    change->doubt = change->doubt ? change->doubt : figure->doubt;
    if (!change->doubt && figure->unit != change->unit) {
        change->doubt = "its unit differs between the runs";
    }
    /* A sampled peak is too high, and a small site is missed altogether. */
    if (!change->doubt && figure->sampled != change->sampled) {
        change->doubt = "only some of the runs were sampled";
    }
    change->sampled |= figure->sampled;
    change->inexact |= figure->error > 0 && figure->unit != UNIT_BYTES;
}

static struct row *add_value(const struct comparison *comparison, GHashTable *rows, guint run,
                             const char *key, const struct figure *figure) {
    struct row *row = g_hash_table_lookup(rows, key);
    if (!row) {
        row = g_malloc0(sizeof *row + comparison->runs->len * sizeof *row->values);
        row->change = (struct change){.name = figure->name,
                                      .label = figure->label,
                                      .unit = figure->unit,
                                      .sampled = figure->sampled,
                                      .low = NAN,
                                      .high = NAN};
        row->sense = figure->sense;
        for (guint index = 0; index < comparison->runs->len; index++) {
            row->values[index] = NAN;
        }
        g_hash_table_insert(rows, (char *)key, row);
    }
    take_doubts(row, figure);
    row->values[run] = figure->value + (isnan(row->values[run]) ? 0 : row->values[run]);
    return row;
}

/* Returns the total of the run's sites. */
static double add_run(const struct comparison *comparison, GHashTable *rows, guint run,
                      enum section section) {
    const struct figures *figures = comparison->runs->pdata[run];
    const struct section_figures *own = &figures->sections[section];
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, own->by_name);
    for (void *name = NULL, *figure = NULL; g_hash_table_iter_next(&iterator, &name, &figure);) {
        add_value(comparison, rows, run, name, figure);
    }
    const enum side side = side_of(comparison, run);
    double total = 0;
    for (guint index = 0; index < own->lines->len; index++) {
        struct site_line line = g_array_index(own->lines, struct site_line, index);
        struct figure figure = own->blank;
        figure.value = line.value;
        total += line.value;
        struct row *row = add_value(comparison, rows, run, line.key, &figure);
        row->by_type = figures->by_type;
        for (size_t each = 0; each < SIDE_COUNT && !row->lines[SIDE_NEW]; each++) {
            row->lines[each] = g_array_new(false, false, sizeof line);
        }
        line.value /= comparison->run_counts[side];
        g_array_append_val(row->lines[side], line);
    }
    return total;
}

static void fill_in_zeros(const struct comparison *comparison, struct row *row) {
    const enum section section = row->change.section;
    const bool of_heap = section >= SECTION_LIVE_AT_END && section != SECTION_CALLS;
    for (guint run = 0; run < comparison->runs->len; run++) {
        const struct figures *figures = comparison->runs->pdata[run];
        const struct section_figures *own = &figures->sections[section];
        if (isnan(row->values[run]) && own->exhaustive &&
            (!of_heap || figures->by_type == row->by_type)) {
            row->values[run] = 0;
            take_doubts(row, &own->blank);
        }
    }
}

static bool is_timing(const struct change *change) {
    return change->unit == UNIT_NANOSECONDS || change->unit == UNIT_FRACTION;
}

/* Noise multiplies times, so their logarithms scatter alike on both sides, and more evenly. */
static void find_means(const struct comparison *comparison, struct row *row) {
    struct change *change = &row->change;
    long double least[] = {INFINITY, INFINITY};
    long double most[] = {-INFINITY, -INFINITY};
    for (guint run = 0; run < comparison->runs->len; run++) {
        const enum side side = side_of(comparison, run);
        least[side] = fminl(least[side], row->values[run]);
        most[side] = fmaxl(most[side], row->values[run]);
    }
    const long double lowest = fminl(least[SIDE_OLD], least[SIDE_NEW]);
    row->range = fmaxl(most[SIDE_OLD], most[SIDE_NEW]) - lowest;
    row->geometric = is_timing(change) && change->section != SECTION_MMU && lowest > 0;
    for (guint run = 0; run < comparison->runs->len; run++) {
        const double value = (double)row->values[run];
        if (!isnan(value)) {
            sample_add(&row->samples[side_of(comparison, run)],
                       row->geometric ? log(value) : value);
        }
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const double mean = row->samples[side].mean;
        change->runs[side] = (uint32_t)row->samples[side].count;
        change->values[side] = least[side] == most[side] ? least[side]
                               : row->geometric          ? exp(mean)
                                                         : mean;
    }
}

/* A site is measured against all sites, and a utilisation against the whole window. A count that
   hangs on timing can land either side of a whole number in every run by chance. */
static void find_least(const struct comparison *comparison, struct row *row, double sites_total) {
    const struct change *change = &row->change;
    const long double whole = change->section == SECTION_MMU ? 1
                              : row->lines[SIDE_OLD]         ? sites_total
                                                             : fabsl(change->values[SIDE_OLD]);
    row->least = whole * comparison->threshold;
    if (change->unit == UNIT_COUNT && comparison->threshold > 0) {
        row->least = fmaxl(row->least, 1);
    }
}

static bool has_interval(const struct change *change) {
    return change_has_both(change) && !change->doubt &&
           change->runs[SIDE_OLD] + change->runs[SIDE_NEW] > SIDE_COUNT;
}

static void add_rows(struct comparison *comparison, GPtrArray *all, enum section section) {
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    double totals[SIDE_COUNT] = {0};
    for (guint run = 0; run < comparison->runs->len; run++) {
        const enum side side = side_of(comparison, run);
        totals[side] += add_run(comparison, rows, run, section) / comparison->run_counts[side];
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, rows);
    for (void *pointer = NULL; g_hash_table_iter_next(&iterator, NULL, &pointer);) {
        struct row *row = pointer;
        struct change *change = &row->change;
        change->section = section;
        fill_in_zeros(comparison, row);
        find_means(comparison, row);
        find_least(comparison, row, totals[SIDE_OLD]);
        if (row->lines[SIDE_OLD]) {
            change->site = changed_line(row->lines[SIDE_OLD], row->lines[SIDE_NEW]);
            change->name = change->label = change->site.location;
        }
        /* A figure whose runs all lie within the threshold can raise no alarm. */
        comparison->tested += has_interval(change) && row->range > row->least;
        g_ptr_array_add(all, row);
    }
}

static void find_interval(struct row *row, struct intervals *intervals) {
    struct change *change = &row->change;
    const double margin =
        intervals_margin(intervals, &row->samples[SIDE_OLD], &row->samples[SIDE_NEW]);
    const long double old = change->values[SIDE_OLD];
    const long double new = change->values[SIDE_NEW];
    change->low = (double)(row->geometric ? new *exp(-margin) - old : new - old - margin);
    change->high = (double)(row->geometric ? new *exp(margin) - old : new - old + margin);
}

static enum verdict verdict_of(const struct row *row) {
    const struct change *change = &row->change;
    if (!change_has_both(change)) {
        return change->runs[SIDE_OLD] ? VERDICT_ONLY_OLD : VERDICT_ONLY_NEW;
    }
    const bool rose = change_size(change) > 0;
    if (change->doubt) {
        return VERDICT_DOUBTFUL;
    }
    if (row->range == 0) {
        return VERDICT_SAME;
    }
    const bool within_noise = change->low <= 0 && change->high >= 0;
    if (fabsl(change_size(change)) <= row->least && (!within_noise || row->range <= row->least)) {
        return VERDICT_SMALL;
    }
    if (within_noise) {
        return VERDICT_NOISE;
    }
    if (!has_interval(change) && (is_timing(change) || change->sampled)) {
        return VERDICT_UNKNOWN;
    }
    if (!has_interval(change) || row->sense == SENSE_NEUTRAL) {
        return rose ? VERDICT_HIGHER : VERDICT_LOWER;
    }
    return rose == (row->sense == SENSE_WORSE) ? VERDICT_WORSE : VERDICT_BETTER;
}

static int rank_of(const struct change *change) {
    return change->verdict <= VERDICT_UNKNOWN ? 0 : (int)change->verdict;
}

/* Where a section mixes units, only proportions can be compared. */
static long double weight_of_change(const struct change *change) {
    const enum section section = change->section;
    const long double size = fabsl(change_size(change));
    const bool mixed =
        section == SECTION_PAUSES || section == SECTION_TOTALS || section == SECTION_COUNTERS;
    return mixed && size > 0 ? size / fabsl(change->values[SIDE_OLD]) : size;
}

static int compare_changes(const void *left, const void *right) {
    const struct change *changes[] = {left, right};
    const long double weights[] = {weight_of_change(left), weight_of_change(right)};
    int order = rank_of(left) - rank_of(right);
    order = order ? order : (weights[0] < weights[1]) - (weights[0] > weights[1]);
    order = order ? order : strcmp(changes[0]->name, changes[1]->name);
    return order ? order : g_strcmp0(changes[0]->site.key, changes[1]->site.key);
}

struct comparison *comparison_new(const GPtrArray *runs, uint32_t old_count, double threshold) {
    struct comparison *comparison = g_new0(struct comparison, 1);
    *comparison = (struct comparison){
        .runs = runs, .run_counts = {old_count, runs->len - old_count}, .threshold = threshold};
    sites_match(runs);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_row);
    for (enum section section = 0; section < SECTION_COUNT; section++) {
        comparison->changes[section] = g_array_new(false, false, sizeof(struct change));
        add_rows(comparison, rows, section);
    }
    /* Bonferroni's correction, which holds however the figures depend on each other. */
    struct intervals intervals = {.chance =
                                      (1 - COMPARISON_CONFIDENCE) / MAX(comparison->tested, 1)};
    for (guint index = 0; index < rows->len; index++) {
        struct row *row = rows->pdata[index];
        if (has_interval(&row->change)) {
            find_interval(row, &intervals);
        }
        row->change.verdict = verdict_of(row);
        comparison->verdict_counts[row->change.verdict]++;
        g_array_append_val(comparison->changes[row->change.section], row->change);
    }
    for (size_t section = 0; section < SECTION_COUNT; section++) {
        g_array_sort(comparison->changes[section], compare_changes);
    }
    return comparison;
}

void comparison_free(struct comparison *comparison) {
    for (size_t section = 0; section < SECTION_COUNT; section++) {
        g_array_unref(comparison->changes[section]);
    }
    g_free(comparison);
}

/* The end comes first, because a peak can hold garbage. */
const struct change *comparison_retainer(const struct comparison *comparison) {
    for (size_t section = SECTION_LIVE_AT_END; section <= SECTION_LIVE_AT_PEAK; section++) {
        const GArray *changes = comparison->changes[section];
        for (guint index = 0; index < changes->len; index++) {
            const struct change *change = change_at(changes, index);
            if (change->verdict == VERDICT_WORSE || change->verdict == VERDICT_HIGHER) {
                return change;
            }
        }
    }
    return NULL;
}
