#include "present/tables/site_rows.h"

#include "analyse/measure.h"
#include "analyse/stacks.h"
#include "model/figure.h"

/* Where each of some loads ends, under one plan. */
struct naming {
    GArray *frames;
    uint32_t *ends;
};

/* What was live at one moment, by site. */
struct live {
    struct usage *by_site;
    bool has_bytes;
    bool has_blocks;
};

struct maker {
    struct rows *rows;
    const struct heap *heap;
    struct place_names names;
    GArray *loads; /* one for each site, and then one for each path of calls */
    struct naming stacks;
};

static struct naming naming_new(struct maker *maker, const GArray *loads, struct stack_plan plan) {
    plan.ends = g_new(uint32_t, loads->len);
    return (struct naming){stacks_build(&maker->names, loads, plan), plan.ends};
}

static void naming_clear(struct naming *naming) {
    g_array_unref(naming->frames);
    g_free(naming->ends);
}

struct cell cell_of_place(struct rows *rows, const struct place_name *name) {
    const bool unknown = g_str_equal(name->stem, "?") && !*name->suffix;
    return unknown ? NULL_CELL : rows_keep(rows, place_name_text(name));
}

static struct cell name_of_load(struct maker *maker, const struct naming *naming, guint load) {
    const uint32_t name =
        g_array_index(naming->frames, struct stack_frame, naming->ends[load]).name;
    return cell_of_place(maker->rows, maker->names.all->pdata[name]);
}

static bool has_stack(const struct load *load) { return load->node || load->point; }

static struct cell stack_of_load(const struct maker *maker, guint load) {
    return cell_if(has_stack(&g_array_index(maker->loads, struct load, load)),
                   maker->stacks.ends[load]);
}

static struct live live_at(const struct heap *heap, int64_t moment) {
    const uint32_t count = heap->profile->sites->len;
    struct live live = {.by_site = g_new0(struct usage, count)};
    struct snapshot totals;
    live.has_bytes = heap_moment(heap, moment, &totals);
    live.has_blocks = live.has_bytes && totals.live.blocks != FIGURE_UNKNOWN;
    moment = heap_resolve(heap, moment);
    const GArray *rows = moment > 0 ? heap_rows(heap, moment) : NULL;
    for (guint index = 0; rows && index < rows->len; index++) {
        const struct site_row *row = &g_array_index(rows, struct site_row, index);
        usage_add(&live.by_site[row->site], (struct usage){row->bytes, row->blocks});
    }
    for (uint32_t index = 0; moment < 0 && index < count; index++) {
        const struct site *site = profile_site(heap->profile, index);
        live.by_site[index] = moment == MOMENT_PEAK ? site->at_peak : site->at_end;
    }
    return live;
}

static uint64_t survived_bytes(const struct heap *heap, uint32_t site) {
    return site < heap->survivors->len
               ? (uint64_t)g_array_index(heap->survivors, struct weight, site).first
               : 0;
}

static void add_sites(struct maker *maker, bool unknown_used) {
    const struct heap *heap = maker->heap;
    const struct live peak = live_at(heap, MOMENT_PEAK);
    const struct live end = live_at(heap, MOMENT_END);
    struct naming by[BY_TYPE + 1];
    for (enum grouping grouping = BY_SITE; grouping <= BY_TYPE; grouping++) {
        by[grouping] = naming_new(maker, maker->loads, (struct stack_plan){.grouping = grouping});
    }
    const struct usage unknown = profile_site(heap->profile, 0)->allocated;
    unknown_used |= unknown.bytes || unknown.blocks || peak.by_site->bytes || end.by_site->bytes;
    for (uint32_t id = !unknown_used; id < heap->profile->sites->len; id++) {
        const struct site *site = profile_site(heap->profile, id);
        ADD_ROW(maker->rows, TABLE_SITES, cell_unsigned(id), name_of_load(maker, &by[BY_SITE], id),
                name_of_load(maker, &by[BY_FUNCTION], id), name_of_load(maker, &by[BY_FILE], id),
                name_of_load(maker, &by[BY_TYPE], id), stack_of_load(maker, id),
                cell_if(heap->allocated.blocks != FIGURE_UNKNOWN, site->allocated.blocks),
                cell_if(heap->allocated.bytes != FIGURE_UNKNOWN, site->allocated.bytes),
                cell_if(heap->short_lived != FIGURE_UNKNOWN, site->short_lived),
                cell_if(heap->survived_bytes != FIGURE_UNKNOWN, survived_bytes(heap, id)),
                cell_if(peak.has_bytes, peak.by_site[id].bytes),
                cell_if(peak.has_blocks, peak.by_site[id].blocks),
                cell_if(end.has_bytes, end.by_site[id].bytes),
                cell_if(end.has_blocks, end.by_site[id].blocks));
    }
    for (enum grouping grouping = BY_SITE; grouping <= BY_TYPE; grouping++) {
        naming_clear(&by[grouping]);
    }
    g_free(peak.by_site);
    g_free(end.by_site);
}

static void add_stacks(struct maker *maker) {
    const GArray *frames = maker->stacks.frames;
    bool *used = g_new0(bool, frames->len);
    uint32_t *depths = g_new0(uint32_t, frames->len);
    for (guint load = 0; load < maker->loads->len; load++) {
        used[maker->stacks.ends[load]] |=
            has_stack(&g_array_index(maker->loads, struct load, load));
    }
    for (guint id = frames->len; id-- > 1;) {
        used[g_array_index(frames, struct stack_frame, id).parent] |= used[id];
    }
    for (guint id = 1; id < frames->len; id++) {
        const struct stack_frame *frame = &g_array_index(frames, struct stack_frame, id);
        const struct place_name *name = maker->names.all->pdata[frame->name];
        depths[id] = frame->parent ? depths[frame->parent] + 1 : 0;
        if (used[id]) {
            ADD_ROW(maker->rows, TABLE_STACKS, cell_unsigned(id),
                    cell_if(frame->parent, frame->parent), cell_unsigned(depths[id]),
                    cell_of_place(maker->rows, name), cell_string(name->detail));
        }
    }
    g_free(used);
    g_free(depths);
}

static void add_calls(struct maker *maker) {
    for (guint index = maker->heap->profile->sites->len; index < maker->loads->len; index++) {
        const struct load *load = &g_array_index(maker->loads, struct load, index);
        const uint32_t name = place_names_find_function(&maker->names, BY_SYMBOL, load->target);
        ADD_ROW(maker->rows, TABLE_CALLS, cell_of_place(maker->rows, maker->names.all->pdata[name]),
                stack_of_load(maker, index), cell_signed(load->weight.first));
    }
}

void site_rows_add(struct rows *rows, const struct heap *heap, bool unknown_used) {
    const struct profile *profile = heap->profile;
    g_autoptr(GArray) loads = g_array_new(false, false, sizeof(struct load));
    for (uint32_t index = 0; index < profile->sites->len; index++) {
        const struct site *site = profile_site(profile, index);
        const struct load load = {.node = site->node, .point = site->point, .target = site->type};
        g_array_append_val(loads, load);
    }
    const struct measure measure = {.kind = MEASURE_CALLS};
    if (measure_is_known(heap, measure)) {
        g_autoptr(GArray) calls = measure_loads(heap, measure);
        g_array_append_vals(loads, calls->data, calls->len);
    }
    struct maker maker = {.rows = rows, .heap = heap, .loads = loads};
    place_names_init(&maker.names, profile);
    maker.stacks =
        naming_new(&maker, loads, (struct stack_plan){.grouping = BY_SITE, .whole_paths = true});
    add_stacks(&maker);
    add_calls(&maker);
    if (rows->fixed[TABLE_SITES].wanted) {
        add_sites(&maker, unknown_used);
    }
    naming_clear(&maker.stacks);
    place_names_clear(&maker.names);
}
