#include "analyse/compare/comparison.h"

#include "analyse/compare/changed_line.h"
#include "analyse/compare/statistics.h"

#include <math.h>

/* What a change's verdict needs, once it is known how many figures are tested. */
struct evidence {
    enum sense sense;
    bool geometric;
    long double least; /* a change of no more is small */
    long double range; /* over the runs of both sides */
    struct sample samples[SIDE_COUNT];
};

/* Works on one figure of every run at a time. */
struct row {
    struct comparison *comparison;
    enum section section;
    double sites_total;   /* of the old side */
    GArray *all_evidence; /* for each change so far */
    struct change change;
    struct evidence evidence;
    bool by_type;
    long double *values; /* by run, or NAN */
};

struct run_line {
    struct line_value line;
    guint run;
};

static enum side side_of(const struct comparison *comparison, guint run) {
    return run < comparison->run_counts[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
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

static void begin_row(struct row *row, const struct figure *figure) {
    static const struct site_line nowhere;
    row->change = (struct change){.section = row->section,
                                  .name = figure->name,
                                  .label = figure->label,
                                  .site = &nowhere,
                                  .unit = figure->unit,
                                  .sampled = figure->sampled,
                                  .low = NAN,
                                  .high = NAN};
    row->evidence = (struct evidence){.sense = figure->sense};
    for (guint run = 0; run < row->comparison->runs->len; run++) {
        row->values[run] = NAN;
    }
}

static void add_value(struct row *row, guint run, const struct figure *figure, long double value) {
    take_doubts(row, figure);
    row->values[run] = value + (isnan(row->values[run]) ? 0 : row->values[run]);
}

static const struct section_figures *section_of(const struct row *row, guint run) {
    const struct figures *figures = row->comparison->runs->pdata[run];
    return &figures->sections[row->section];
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
    row->evidence.range = fmaxl(most[SIDE_OLD], most[SIDE_NEW]) - lowest;
    row->evidence.geometric = is_timing(change) && change->section != SECTION_MMU && lowest > 0;
    for (guint run = 0; run < comparison->runs->len; run++) {
        const double value = (double)row->values[run];
        if (!isnan(value)) {
            sample_add(&row->evidence.samples[side_of(comparison, run)],
                       row->evidence.geometric ? log(value) : value);
        }
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const double mean = row->evidence.samples[side].mean;
        change->runs[side] = (uint32_t)row->evidence.samples[side].count;
        change->values[side] = least[side] == most[side] ? least[side]
                               : row->evidence.geometric ? exp(mean)
                                                         : mean;
    }
}

/* A site is measured against all sites, and a utilisation against the whole window. A count that
   hangs on timing can land either side of a whole number in every run by chance. */
static void find_least(const struct comparison *comparison, struct row *row) {
    const struct change *change = &row->change;
    const long double whole = change->section == SECTION_MMU ? 1
                              : change->site->location       ? row->sites_total
                                                             : fabsl(change->values[SIDE_OLD]);
    row->evidence.least = whole * comparison->threshold;
    if (change->unit == UNIT_COUNT && comparison->threshold > 0) {
        row->evidence.least = fmaxl(row->evidence.least, 1);
    }
}

static bool has_interval(const struct change *change) {
    return change_has_both(change) && !change->doubt &&
           change->runs[SIDE_OLD] + change->runs[SIDE_NEW] > SIDE_COUNT;
}

static void end_row(struct row *row) {
    struct comparison *comparison = row->comparison;
    fill_in_zeros(comparison, row);
    find_means(comparison, row);
    find_least(comparison, row);
    /* A figure whose runs all lie within the threshold can raise no alarm. */
    comparison->tested += has_interval(&row->change) && row->evidence.range > row->evidence.least;
    g_array_append_val(comparison->changes[row->section], row->change);
    g_array_append_val(row->all_evidence, row->evidence);
}

static void add_named_rows(struct row *row) {
    const guint count = row->comparison->runs->len;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint first = 0; first < count; first++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, section_of(row, first)->by_name);
        for (void *name = NULL, *model = NULL; g_hash_table_iter_next(&iterator, &name, &model);) {
            if (!g_hash_table_add(done, name)) {
                continue;
            }
            begin_row(row, model);
            for (guint run = first; run < count; run++) {
                const struct figure *figure =
                    g_hash_table_lookup(section_of(row, run)->by_name, name);
                if (figure) {
                    add_value(row, run, figure, figure->value);
                }
            }
            end_row(row);
        }
    }
}

/* Returns a new array of every run's lines, by key and then by run. Each element of `starts` is
   where a key's lines begin, and one more is where they all end. */
static struct run_line *sort_lines(const struct row *row, GArray *starts) {
    const guint count = row->comparison->runs->len;
    for (guint run = 0; run < count; run++) {
        const GArray *lines = section_of(row, run)->lines;
        for (guint index = 0; index < lines->len; index++) {
            const uint32_t key = g_array_index(lines, struct line_value, index).site->key;
            if (key + 1 >= starts->len) {
                g_array_set_size(starts, key + 2);
            }
            g_array_index(starts, size_t, key)++;
        }
    }
    size_t total = 0;
    for (guint key = 0; key < starts->len; key++) {
        total = g_array_index(starts, size_t, key) += total;
    }
    struct run_line *sorted = g_new0(struct run_line, total);
    for (guint run = count; run-- > 0;) {
        const GArray *lines = section_of(row, run)->lines;
        for (guint index = lines->len; index-- > 0;) {
            const struct line_value line = g_array_index(lines, struct line_value, index);
            sorted[--g_array_index(starts, size_t, line.site->key)] = (struct run_line){line, run};
        }
    }
    return sorted;
}

/* `sides` is room for the lines of each. */
static void add_site_row(struct row *row, const struct run_line *lines, size_t count,
                         GArray **sides) {
    const struct comparison *comparison = row->comparison;
    begin_row(row, &section_of(row, lines->run)->blank);
    g_array_set_size(sides[SIDE_OLD], 0);
    g_array_set_size(sides[SIDE_NEW], 0);
    for (const struct run_line *each = lines; each < lines + count; each++) {
        const enum side side = side_of(comparison, each->run);
        add_value(row, each->run, &section_of(row, each->run)->blank, each->line.value);
        row->by_type = ((const struct figures *)comparison->runs->pdata[each->run])->by_type;
        const struct line_value part = {each->line.site,
                                        each->line.value / comparison->run_counts[side]};
        g_array_append_val(sides[side], part);
    }
    row->change.site = changed_line(sides[SIDE_OLD], sides[SIDE_NEW]);
    row->change.name = row->change.label = row->change.site->location;
    end_row(row);
}

static void add_site_rows(struct row *row) {
    const guint old_count = row->comparison->run_counts[SIDE_OLD];
    g_autoptr(GArray) starts = g_array_new(false, true, sizeof(size_t));
    struct run_line *lines = sort_lines(row, starts);
    const size_t *start = (void *)starts->data;
    row->sites_total = 0;
    for (size_t index = 0; starts->len && index < start[starts->len - 1]; index++) {
        row->sites_total += lines[index].run < old_count ? lines[index].line.value / old_count : 0;
    }
    g_autoptr(GArray) old = g_array_new(false, false, sizeof(struct line_value));
    g_autoptr(GArray) new = g_array_new(false, false, sizeof(struct line_value));
    for (guint key = 0; key + 1 < starts->len; key++) {
        if (start[key] < start[key + 1]) {
            add_site_row(row, lines + start[key], start[key + 1] - start[key],
                         (GArray *[]){old, new});
        }
    }
    g_free(lines);
}

static void find_interval(struct change *change, const struct evidence *evidence,
                          struct intervals *intervals) {
    const double margin =
        intervals_margin(intervals, &evidence->samples[SIDE_OLD], &evidence->samples[SIDE_NEW]);
    const long double old = change->values[SIDE_OLD];
    const long double new = change->values[SIDE_NEW];
    change->low = (double)(evidence->geometric ? new *exp(-margin) - old : new - old - margin);
    change->high = (double)(evidence->geometric ? new *exp(margin) - old : new - old + margin);
}

static enum verdict verdict_of(const struct change *change, const struct evidence *evidence) {
    if (!change_has_both(change)) {
        return change->runs[SIDE_OLD] ? VERDICT_ONLY_OLD : VERDICT_ONLY_NEW;
    }
    const bool rose = change_size(change) > 0;
    if (change->doubt) {
        return VERDICT_DOUBTFUL;
    }
    if (evidence->range == 0) {
        return VERDICT_SAME;
    }
    const bool within_noise = change->low <= 0 && change->high >= 0;
    if (fabsl(change_size(change)) <= evidence->least &&
        (!within_noise || evidence->range <= evidence->least)) {
        return VERDICT_SMALL;
    }
    if (within_noise) {
        return VERDICT_NOISE;
    }
    if (!has_interval(change) && (is_timing(change) || change->sampled)) {
        return VERDICT_UNKNOWN;
    }
    if (!has_interval(change) || evidence->sense == SENSE_NEUTRAL) {
        return rose ? VERDICT_HIGHER : VERDICT_LOWER;
    }
    return rose == (evidence->sense == SENSE_WORSE) ? VERDICT_WORSE : VERDICT_BETTER;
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
    order = order ? order : g_strcmp0(changes[0]->site->function, changes[1]->site->function);
    return order ? order : g_strcmp0(changes[0]->site->file, changes[1]->site->file);
}

struct comparison *comparison_new(const GPtrArray *runs, uint32_t old_count, double threshold) {
    struct comparison *comparison = g_new0(struct comparison, 1);
    *comparison = (struct comparison){
        .runs = runs, .run_counts = {old_count, runs->len - old_count}, .threshold = threshold};
    g_autoptr(GArray) all_evidence = g_array_new(false, false, sizeof(struct evidence));
    g_autofree long double *values = g_new(long double, runs->len);
    struct row row = {.comparison = comparison, .all_evidence = all_evidence, .values = values};
    for (; row.section < SECTION_COUNT; row.section++) {
        comparison->changes[row.section] = g_array_new(false, false, sizeof(struct change));
        (row.section < SECTION_LIVE_AT_END ? add_named_rows : add_site_rows)(&row);
    }
    /* Bonferroni's correction, which holds however the figures depend on each other. */
    struct intervals intervals = {.chance =
                                      (1 - COMPARISON_CONFIDENCE) / MAX(comparison->tested, 1)};
    const struct evidence *evidence = (void *)all_evidence->data;
    for (size_t section = 0; section < SECTION_COUNT; section++) {
        GArray *changes = comparison->changes[section];
        for (guint index = 0; index < changes->len; index++, evidence++) {
            struct change *change = &g_array_index(changes, struct change, index);
            if (has_interval(change)) {
                find_interval(change, evidence, &intervals);
            }
            change->verdict = verdict_of(change, evidence);
            comparison->verdict_counts[change->verdict]++;
        }
        g_array_sort(changes, compare_changes);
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
