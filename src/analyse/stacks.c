#include "analyse/stacks.h"

#include "base/numbering.h"

struct builder {
    const struct profile *profile;
    struct place_names *names;
    struct stack_plan plan;
    GArray *frames;
    GHashTable *children;
    uint32_t *by_node; /* for whole paths, the frame of the node's call; else as in find_owners */
};

static struct stack_frame *frame_at(const struct builder *builder, uint32_t index) {
    return &g_array_index(builder->frames, struct stack_frame, index);
}

static uint32_t step(struct builder *builder, uint32_t parent, uint32_t name) {
    if (builder->plan.grouping == BY_FILE && parent && frame_at(builder, parent)->name == name) {
        return parent;
    }
    const uint64_t key = parent * (UINT64_C(1) << 32) + name;
    const uint32_t child = numbering_find(builder->children, key);
    if (child != NO_NUMBER) {
        return child;
    }
    const struct stack_frame frame = {.parent = parent, .name = name};
    return numbering_set(builder->children, key,
                         g_array_append_val(builder->frames, frame)->len - 1);
}

/* The function that a place is in, whatever was inlined there. */
static const char *function_of(const struct place *place) {
    return place->frame_count ? place->frames[place->frame_count - 1].function : NULL;
}

bool point_is_inside(const struct place *point, const struct place *callee) {
    return function_of(point) ? function_of(point) == function_of(callee)
                              : !point->native || callee->native;
}

/* A point that says little of itself is named after the function that it is in. */
static uint32_t name_of_point(struct builder *builder, enum grouping grouping, uint32_t callee,
                              uint32_t point, uint32_t frame) {
    const struct place *place = profile_place(builder->profile, point);
    const bool borrows = grouping == BY_FUNCTION || (grouping == BY_FILE && !point);
    if (borrows && callee && frame + 1 == frames_shown(place) &&
        point_is_inside(place, profile_place(builder->profile, callee))) {
        return place_names_find_function(builder->names, grouping, callee);
    }
    return place_names_find(builder->names, grouping, point, frame);
}

/* Goes on from the node's call to a point in its function. */
static uint32_t step_to_point(struct builder *builder, uint32_t node, uint32_t point) {
    const enum grouping grouping =
        builder->plan.grouping == BY_TYPE ? BY_SITE : builder->plan.grouping;
    const uint32_t callee = profile_node(builder->profile, node)->callee;
    const struct place *place = profile_place(builder->profile, point);
    const struct place *function = profile_place(builder->profile, callee);
    uint32_t frame = builder->by_node[node];
    if (function_of(function) && !point_is_inside(place, function)) {
        frame = step(builder, frame, place_names_find_function(builder->names, grouping, callee));
    }
    /* The first call of a stack need come from nowhere. */
    for (uint32_t level = node || point ? frames_shown(place) : 0; level--;) {
        frame = step(builder, frame, name_of_point(builder, grouping, callee, point, level));
    }
    return frame;
}

static void find_calls(struct builder *builder, const GArray *loads) {
    const uint32_t count = builder->profile->nodes->len;
    bool *needed = g_new0(bool, count);
    for (guint index = 0; index < loads->len; index++) {
        needed[g_array_index(loads, struct load, index).node] = true;
    }
    for (uint32_t node = count; node--;) {
        needed[profile_node(builder->profile, node)->parent] |= needed[node];
    }
    for (uint32_t index = 1; index < count; index++) {
        const struct node *node = profile_node(builder->profile, index);
        builder->by_node[index] =
            needed[index] ? step_to_point(builder, node->parent, node->point) : 0;
    }
    g_free(needed);
}

static uint32_t end_of_path(struct builder *builder, const struct load *load) {
    const enum grouping grouping = builder->plan.grouping;
    const uint32_t frame = step_to_point(builder, load->node, load->point);
    if (grouping == BY_TYPE || (builder->plan.calls && (grouping != BY_SITE || !frame))) {
        return step(builder, frame,
                    place_names_find_function(builder->names, grouping, load->target));
    }
    return frame ? frame : step(builder, 0, place_names_find_function(builder->names, grouping, 0));
}

/* For each node, the nearest on its path whose point is not passed over, or the root. */
static void find_owners(struct builder *builder) {
    for (uint32_t index = 1; index < builder->profile->nodes->len; index++) {
        const struct node *node = profile_node(builder->profile, index);
        const bool passed_over = profile_place(builder->profile, node->point)->passed_over;
        builder->by_node[index] = passed_over ? builder->by_node[node->parent] : index;
    }
}

/* Returns the frame to charge at the load's new point. A library that the program did not call
   answers for itself. */
static uint32_t move_to_owner(const struct builder *builder, struct load *load) {
    const struct place *place = profile_place(builder->profile, load->point);
    const uint32_t owner = builder->by_node[load->node];
    if (place->passed_over && (owner || !place->library_frames)) {
        load->node = profile_node(builder->profile, owner)->parent;
        load->point = profile_node(builder->profile, owner)->point;
        place = profile_place(builder->profile, load->point);
    }
    return place->passed_over ? 0 : place->library_frames;
}

static uint32_t row_of_list(struct builder *builder, struct load load) {
    const enum grouping grouping = builder->plan.grouping;
    if (grouping == BY_TYPE || (builder->plan.calls && grouping != BY_SITE)) {
        return step(builder, 0, place_names_find_function(builder->names, grouping, load.target));
    }
    const uint32_t frame = builder->plan.calls ? 0 : move_to_owner(builder, &load);
    const uint32_t callee = profile_node(builder->profile, load.node)->callee;
    const uint32_t row =
        step(builder, 0, name_of_point(builder, grouping, callee, load.point, frame));
    return builder->plan.calls
               ? step(builder, row,
                      place_names_find_function(builder->names, BY_FUNCTION, load.target))
               : row;
}

GArray *stacks_build(struct place_names *names, const GArray *loads, struct stack_plan plan) {
    g_autoptr(GHashTable) children = numbering_new();
    uint32_t *by_node = g_new0(uint32_t, names->profile->nodes->len);
    GArray *frames = g_array_set_size(g_array_new(false, true, sizeof(struct stack_frame)), 1);
    struct builder builder = {names->profile, names, plan, frames, children, by_node};
    if (plan.whole_paths) {
        find_calls(&builder, loads);
    } else {
        find_owners(&builder);
    }
    for (guint index = 0; index < loads->len; index++) {
        const struct load *load = &g_array_index(loads, struct load, index);
        const uint32_t frame =
            plan.whole_paths ? end_of_path(&builder, load) : row_of_list(&builder, *load);
        weight_add(&frame_at(&builder, frame)->self, load->weight);
        if (plan.ends) {
            plan.ends[index] = frame;
        }
    }
    g_free(by_node);
    return frames;
}
