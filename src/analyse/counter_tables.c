#include "analyse/counter_tables.h"

#include "analyse/counters.h"
#include "model/figure.h"

#include <math.h>

bool counter_is_wanted(const struct record_type *type, GPtrArray *wanted) {
    return !wanted->len ||
           g_ptr_array_find_with_equal_func(wanted, type->name, g_str_equal, NULL) ||
           (type->group &&
            g_ptr_array_find_with_equal_func(wanted, type->group, g_str_equal, NULL));
}

double counter_average(const struct counter *counter) {
    const bool known = counter->count && counter->total != FIGURE_UNKNOWN;
    return known ? (double)counter->total / (double)counter->count : NAN;
}

static int compare_groups(const void *left_pointer, const void *right_pointer) {
    const struct counter *left = *(void *const *)left_pointer;
    const struct counter *right = *(void *const *)right_pointer;
    const int order = g_strcmp0(left->type->group, right->type->group);
    return order ? order
                 : compare_largest_first(counter_occurrences(left), counter_occurrences(right),
                                         left->type->name, right->type->name);
}

static int compare_classes(const void *left_pointer, const void *right_pointer) {
    const struct counter *left = *(void *const *)left_pointer;
    const struct counter *right = *(void *const *)right_pointer;
    return compare_largest_first(left->total, right->total, left->type->name, right->type->name);
}

static int compare_code(const void *left_pointer, const void *right_pointer) {
    const struct code_row *left = left_pointer;
    const struct code_row *right = right_pointer;
    return left->entries != right->entries ? (left->entries > right->entries ? -1 : 1)
                                           : place_name_compare(left->function, right->function);
}

static void clear_group(void *group) {
    g_ptr_array_unref(((struct counter_group *)group)->members);
}

/* Counters come in order of group. */
static void add_to_group(GArray *groups, struct counter *counter) {
    const char *name = counter->type->group;
    if (!groups->len ||
        g_strcmp0(g_array_index(groups, struct counter_group, groups->len - 1).name, name) != 0) {
        const struct counter_group group = {.name = name, .members = g_ptr_array_new()};
        g_array_append_val(groups, group);
    }
    struct counter_group *group = &g_array_index(groups, struct counter_group, groups->len - 1);
    group->occurrences = saturating_add(group->occurrences, counter_occurrences(counter));
    g_ptr_array_add(group->members, counter);
}

static void add_class(struct counter_tables *tables, struct counter *class) {
    struct counter *all = &tables->all_classes;
    all->count = saturating_add(all->count, class->count);
    all->total = saturating_add(all->total, class->total);
    for (size_t use = 0; use < WORD_USE_COUNT; use++) {
        all->words[use] = saturating_add(all->words[use], class->words[use]);
    }
    g_ptr_array_add(tables->classes, class);
}

static const struct place_name *name_of(struct place_names *names, enum grouping grouping,
                                        uint32_t place) {
    const uint32_t index = place_names_find_function(names, grouping, place);
    return names->all->pdata[index];
}

static void add_code(struct counter_tables *tables, const GArray *objects) {
    struct code_row *all = &tables->all_code;
    for (guint index = 0; index < objects->len; index++) {
        const struct code_object *code = &g_array_index(objects, struct code_object, index);
        const struct code_row row = {name_of(&tables->names, BY_FUNCTION, code->place),
                                     name_of(&tables->names, BY_SITE, code->place), code->entries,
                                     code->allocated_bytes, code->instance_bytes};
        all->entries = saturating_add(all->entries, row.entries);
        all->allocated_bytes = saturating_add(all->allocated_bytes, row.allocated_bytes);
        all->instance_bytes = saturating_add(all->instance_bytes, row.instance_bytes);
        g_array_append_val(tables->code, row);
    }
    g_array_sort(tables->code, compare_code);
}

void counter_tables_init(struct counter_tables *tables, const struct trace *trace,
                         GPtrArray *wanted) {
    *tables = (struct counter_tables){
        .groups = g_array_new(false, false, sizeof(struct counter_group)),
        .classes = g_ptr_array_new(),
        .all_classes.form = COUNTER_CLASS,
        .code = g_array_new(false, false, sizeof(struct code_row)),
    };
    g_array_set_clear_func(tables->groups, clear_group);
    place_names_init(&tables->names, &trace->profile);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint index = 0; index < trace->counters->len; index++) {
        struct counter *counter = &g_array_index(trace->counters, struct counter, index);
        if (counter_was_counting(counter) && counter_is_wanted(counter->type, wanted)) {
            g_ptr_array_add(chosen, counter);
        }
    }
    g_ptr_array_sort(chosen, compare_groups);
    for (guint index = 0; index < chosen->len; index++) {
        struct counter *counter = chosen->pdata[index];
        if (counter->form == COUNTER_CLASS) {
            add_class(tables, counter);
        } else {
            add_to_group(tables->groups, counter);
        }
    }
    g_ptr_array_sort(tables->classes, compare_classes);
    if (!wanted->len) {
        add_code(tables, trace->profile.code_objects);
    }
}

void counter_tables_clear(struct counter_tables *tables) {
    g_array_unref(tables->groups);
    g_ptr_array_unref(tables->classes);
    g_array_unref(tables->code);
    place_names_clear(&tables->names);
}
