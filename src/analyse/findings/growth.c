/* Live memory that keeps growing. The rule looks at the floor: the level that live memory never
   fell below again. Bursts, and whatever is freed before the end, leave no mark on that. */
#include "analyse/findings/rules.h"

enum { LEAST_SAMPLES = 4, SNAPSHOTS_FOR_MIDWAY = 8, MANY_SAMPLES = 16, PARTS = 4 };

#define SHORTEST_RUN_NS (50 * MILLISECOND)
#define SHORTEST_TRICKLE_NS (500 * MILLISECOND)
#define LONG_RUN_NS (60000 * MILLISECOND)

struct history {
    GArray *floor;             /* of struct live_sample */
    uint64_t samples;          /* before thinning */
    struct live_sample latest; /* may come after the floor's end, and hold garbage */
    uint64_t largest_bytes;
    uint64_t allocated_bytes; /* or FIGURE_UNKNOWN */
    bool rough;               /* estimates, or sizes of the heap */
    bool of_size;             /* with free room and dead objects */
    bool of_blocks;           /* every block is followed, so no sample holds garbage */
};

static struct live_sample *sample_at(const GArray *samples, guint index) {
    return &g_array_index(samples, struct live_sample, index);
}

static GArray *samples_new(void) { return g_array_new(false, false, sizeof(struct live_sample)); }

static bool is_at_exit(const struct summary *summary, uint64_t time_ns) {
    return ratio(time_ns, summary->duration_ns) > 0.95;
}

/* Progress is counted in bytes allocated where possible, which a busy machine does not distort. */
static struct history history_of_collections(const struct summary *summary) {
    const struct collections *collections = &summary->collections;
    const struct collection_costs *costs = &collections->costs;
    bool is_live = false;
    struct history history = {.floor = samples_new(),
                              .samples = costs->live_count,
                              .latest = costs->latest,
                              .largest_bytes = most_held(summary, &is_live),
                              .allocated_bytes = collections->allocated_bytes,
                              .rough = costs->live_is_size,
                              .of_size = costs->live_is_size};
    g_array_append_vals(history.floor, costs->live, live_samples_kept(costs));
    /* A collection made at exit finds everything dead, whatever the program did. */
    const guint count = history.floor->len;
    if (count > 1 && is_at_exit(summary, history.latest.time_ns) &&
        history.latest.bytes < sample_at(history.floor, count - 2)->bytes / 2) {
        history.latest = *sample_at(history.floor, count - 2);
        history.samples = MIN(history.samples - 1, (uint64_t)(count - 1) << costs->thinning);
        g_array_set_size(history.floor, count - 1);
    }
    if (!costs->allocated_bytes) {
        history.latest.progress = history.latest.time_ns;
        for (guint index = 0; index < history.floor->len; index++) {
            sample_at(history.floor, index)->progress = sample_at(history.floor, index)->time_ns;
        }
    }
    return history;
}

static struct history history_of_snapshots(const struct summary *summary) {
    const GArray *snapshots = summary->heap.snapshots;
    struct history history = {.floor = samples_new(),
                              .allocated_bytes = summary->allocated.bytes,
                              .rough = summary->trace->profile.estimated ||
                                       summary->trace->profile.counts_held,
                              .of_size = summary->trace->profile.counts_held,
                              .of_blocks = summary->trace->profile.follows_blocks};
    /* A long run that tidies up as it exits has grown all the same. */
    const bool is_long = summary->duration_ns >= LONG_RUN_NS;
    for (guint index = 0; index < snapshots->len; index++) {
        const struct snapshot *snapshot = &g_array_index(snapshots, struct snapshot, index);
        if (!is_long || !is_at_exit(summary, snapshot->time_ns) ||
            snapshot->live.bytes >= history.latest.bytes) {
            history.latest =
                (struct live_sample){snapshot->time_ns, snapshot->time_ns, snapshot->live.bytes};
            history.largest_bytes = MAX(history.largest_bytes, snapshot->live.bytes);
            history.samples = g_array_append_val(history.floor, history.latest)->len;
        }
    }
    return history;
}

/* Returns its largest step. */
static uint64_t lower_to_floor(GArray *samples) {
    uint64_t largest_step = 0;
    for (guint index = samples->len - 1; index > 0; index--) {
        const uint64_t later = sample_at(samples, index)->bytes;
        uint64_t *bytes = &sample_at(samples, index - 1)->bytes;
        *bytes = MIN(*bytes, later);
        largest_step = MAX(largest_step, later - *bytes);
    }
    return largest_step;
}

/* The floor at a fraction of the way from its first sample to its last. */
static double floor_at(const GArray *floor, double fraction) {
    const uint64_t start = sample_at(floor, 0)->progress;
    const double progress = fraction * (double)(sample_at(floor, floor->len - 1)->progress - start);
    guint index = 1;
    while (index + 1 < floor->len &&
           (double)(sample_at(floor, index)->progress - start) < progress) {
        index++;
    }
    const struct live_sample *before = sample_at(floor, index - 1);
    const struct live_sample *after = sample_at(floor, index);
    const double along = (progress - (double)(before->progress - start)) /
                         (double)MAX(after->progress - before->progress, 1);
    return (double)before->bytes + along * (double)(after->bytes - before->bytes);
}

/* No later sample lowers the last few, which may be bursts. */
static double reach_of(const struct history *history) {
    return history->samples >= MANY_SAMPLES ? 0.95 : 1;
}

/* How long the floor was seen to lie at its final level. A program that has loaded its data may
   allocate next to nothing, so only time gives that stretch a width. The margin is narrow because a
   leak also slows to a crawl at the heap's limit. */
static uint64_t time_at_level(const struct history *history) {
    const GArray *floor = history->floor;
    guint index = (guint)(reach_of(history) * (floor->len - 1));
    const struct live_sample *top = sample_at(floor, index);
    const double rise = (double)top->bytes - floor_at(floor, reach_of(history) / PARTS);
    const double level = (double)top->bytes - 0.02 * rise;
    while (index > 0 && (double)sample_at(floor, index - 1)->bytes >= level) {
        index--;
    }
    return top->time_ns - sample_at(floor, index)->time_ns;
}

/* The first quarter is left to the program's start. */
static bool rises_steadily(const struct history *history, uint64_t span_ns) {
    const bool is_long = span_ns >= LONG_RUN_NS;
    const bool rough = history->rough;
    const double reach = reach_of(history);
    const double top = floor_at(history->floor, reach);
    const double rise = top - floor_at(history->floor, reach / PARTS);
    double least_part = rise;
    for (int part = 1; part < PARTS; part++) {
        const double part_rise = floor_at(history->floor, reach * (part + 1) / PARTS) -
                                 floor_at(history->floor, reach * part / PARTS);
        least_part = MIN(least_part, part_rise);
    }
    const bool is_steady = least_part >= 0.15 * rise;
    const bool is_large = rise >= 8.0 * MEBIBYTE && rise >= (is_long && !rough ? 0.1 : 0.4) * top;
    /* A smaller rise needs many exact samples, which lie near a straight line or count blocks. */
    const bool is_well_seen = history->samples >= MANY_SAMPLES && !rough;
    const bool is_even = rise >= MEBIBYTE && rise >= 0.2 * top && least_part >= 0.25 * rise;
    const bool is_trickle = history->of_blocks && span_ns >= SHORTEST_TRICKLE_NS &&
                            rise >= MEBIBYTE / 32.0 && rise >= 0.4 * top;
    return is_steady && (is_large || (is_well_seen && (is_even || is_trickle)));
}

/* After the last full collection, the young ones must show at least half the rate of growth. */
static bool lasts_to_the_end(const struct history *history, const struct summary *summary) {
    const struct live_sample *first = sample_at(history->floor, 0);
    const struct live_sample *last = sample_at(history->floor, history->floor->len - 1);
    const struct live_sample *latest = &history->latest;
    const double beyond =
        ratio(latest->progress - last->progress, last->progress - first->progress);
    const double expected = 0.5 * beyond * (double)(last->bytes - first->bytes);
    return (beyond < 0.25 || (double)latest->bytes >= (double)last->bytes + expected) &&
           latest->bytes >= last->bytes / 2 &&
           ratio(latest->time_ns - first->time_ns, summary->duration_ns - first->time_ns) >= 0.5;
}

/* A run that is building its result may keep replacing parts of it. What has leaked lies
   untouched. */
static bool reworks_its_data(const struct history *history, const struct summary *summary) {
    const uint64_t tenured = young_survivors(&summary->collections.costs.by_sort[SORT_YOUNG]);
    return tenured / 3 >= history->largest_bytes;
}

/* A generational heap takes several cycles to reach its usual size, which is some times its data.
 */
static bool may_be_settling(const struct history *history, const struct summary *summary) {
    const double reach = reach_of(history);
    return history->of_size && collections_have_generations(&summary->collections) &&
           floor_at(history->floor, reach) < 3 * floor_at(history->floor, reach / PARTS);
}

static bool keeps_growing(struct history *history, const struct summary *summary) {
    GArray *floor = history->floor;
    if (floor->len < LEAST_SAMPLES) {
        return false;
    }
    const uint64_t largest_step = lower_to_floor(floor);
    const uint64_t rise = sample_at(floor, floor->len - 1)->bytes - sample_at(floor, 0)->bytes;
    const uint64_t span_ns = history->latest.time_ns - sample_at(floor, 0)->time_ns;
    const bool is_building = span_ns < LONG_RUN_NS &&
                             (reworks_its_data(history, summary) ||
                              may_be_settling(history, summary) || ratio(largest_step, rise) > 0.7);
    const bool has_levelled = time_at_level(history) >= span_ns / 3;
    return summary->duration_ns >= SHORTEST_RUN_NS && !is_building && !has_levelled &&
           rises_steadily(history, span_ns) && lasts_to_the_end(history, summary);
}

/* A snapshot with much more than any collection left alive holds garbage, as one at exit may. */
static bool holds_garbage(const struct snapshot *snapshot, const struct summary *summary) {
    const uint64_t most_alive = summary->collections.max_live_bytes;
    return most_alive != FIGURE_UNKNOWN && ratio(snapshot->live.bytes, most_alive) > 1.25;
}

/* Given enough snapshots, this leaves out what the program set up at its start. */
static void blame_growth(const struct summary *summary, struct finding *finding) {
    const struct heap *heap = &summary->heap;
    struct snapshot last;
    struct snapshot largest;
    if (!heap_moment(heap, heap->kept[KEPT_LAST].number, &last) ||
        !heap_moment(heap, heap->kept[KEPT_LARGEST].number, &largest)) {
        return;
    }
    const bool ends_high = ratio(last.live.bytes, largest.live.bytes) >= 0.75;
    const int64_t clean = holds_garbage(&last, summary) ? KEPT_NEXT_MIDWAY : KEPT_LAST;
    const int64_t at = heap->kept[ends_high ? clean : KEPT_LARGEST].number;
    const int64_t midway = heap->kept[KEPT_MIDWAY].number;
    const int64_t since = at >= SNAPSHOTS_FOR_MIDWAY && midway && midway < at ? midway : 1;
    finding->growth.since_snapshot = (uint64_t)since;
    finding->growth.at_snapshot = (uint64_t)at;
    blame_sites(summary, finding, (struct measure){MEASURE_GROWTH, at, since});
}

/* The last sample of the first quarter that the heap never fell below again. */
static const struct live_sample *start_of_growth(const GArray *samples, const GArray *floor) {
    const struct live_sample *first = sample_at(samples, 0);
    const uint64_t quarter =
        (sample_at(samples, samples->len - 1)->progress - first->progress) / PARTS;
    const struct live_sample *start = first;
    for (guint index = 0; sample_at(samples, index)->progress - first->progress < quarter;
         index++) {
        if (sample_at(samples, index)->bytes == sample_at(floor, index)->bytes) {
            start = sample_at(samples, index);
        }
    }
    return start;
}

bool find_growing_heap(const struct summary *summary, struct finding *finding) {
    const struct collection_costs *costs = &summary->collections.costs;
    const bool of_snapshots =
        !has_full_collections(summary) || costs->live_count < LEAST_SAMPLES ||
        (costs->live_is_size && summary->heap.snapshots->len >= LEAST_SAMPLES);
    struct history history =
        of_snapshots ? history_of_snapshots(summary) : history_of_collections(summary);
    g_autoptr(GArray) floor = history.floor;
    g_autoptr(GArray) samples = g_array_copy(floor);
    if (!keeps_growing(&history, summary)) {
        return false;
    }
    const bool ends_with_blocks = history.of_blocks && !summary->collections.count;
    const struct live_sample *first = start_of_growth(samples, floor);
    const struct live_sample *last = sample_at(samples, samples->len - 1);
    finding->growth = (struct growth_figures){.from_ns = first->time_ns,
                                              .from_bytes = first->bytes,
                                              .to_ns = last->time_ns,
                                              .to_bytes = last->bytes,
                                              .samples = history.samples,
                                              .of_snapshots = of_snapshots,
                                              .of_size = history.of_size};
    finding->growth.may_be_minor = summary->collections.count && !summary_times_pauses(summary) &&
                                   !collections_have_generations(&summary->collections);
    const uint64_t level_ns = time_at_level(&history);
    finding->growth.level_ns = level_ns >= last->time_ns / 10 ? level_ns : 0;
    finding->growth.unfreed_bytes = ends_with_blocks ? summary->heap.at_end.bytes : 0;
    if (history.allocated_bytes != FIGURE_UNKNOWN && !finding->growth.of_size &&
        last->bytes <= history.allocated_bytes &&
        ratio(last->bytes, history.allocated_bytes) > 0.4) {
        finding->growth.allocated_bytes = history.allocated_bytes;
    }
    finding->severity = (double)last->bytes - (double)first->bytes;
    blame_growth(summary, finding);
    return last->bytes > first->bytes;
}
