#include "analyse/phases.h"

/* Names are compared as pointers, since each belongs to one row. */
static unsigned hash_place(const void *key) {
    const struct phase_node *node = key;
    return g_direct_hash(node->name) * 31 + node->parent;
}

static int same_place(const void *left_key, const void *right_key) {
    const struct phase_node *left = left_key;
    const struct phase_node *right = right_key;
    return left->name == right->name && left->parent == right->parent;
}

static void free_node(void *node) {
    g_ptr_array_unref(((struct phase_node *)node)->children);
    g_free(node);
}

static struct phase_node *add_node(struct phases *phases, struct phase_node contents) {
    contents.children = g_ptr_array_new();
    struct phase_node *node = g_memdup2(&contents, sizeof contents);
    g_ptr_array_add(phases->nodes, node);
    return node;
}

void phases_init(struct phases *phases, const struct trace *trace) {
    *phases = (struct phases){
        .trace = trace,
        .tree = g_ptr_array_new(),
        .nodes = g_ptr_array_new_with_free_func(free_node),
        .node_by_place = g_hash_table_new(hash_place, same_place),
    };
    name_table_init(&phases->by_name, sizeof(struct phase_row));
    add_node(phases, (struct phase_node){0});
}

void phases_clear(struct phases *phases) {
    name_table_clear(&phases->by_name);
    g_ptr_array_unref(phases->tree);
    g_ptr_array_unref(phases->nodes);
    g_hash_table_unref(phases->node_by_place);
}

uint32_t phases_find_node(struct phases *phases, uint32_t parent_index, const char *name,
                          enum phase_style style) {
    struct phase_node place = {.name = name, .parent = parent_index, .style = style};
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(phases->node_by_place, &place));
    if (index != PHASE_ROOT) {
        return index;
    }
    index = phases->nodes->len;
    if (index == PHASE_NO_NODE) {
        return PHASE_NO_NODE;
    }
    struct phase_node *parent = phases->nodes->pdata[parent_index];
    place.depth = parent_index == PHASE_ROOT ? 0 : parent->depth + 1;
    struct phase_node *node = add_node(phases, place);
    g_ptr_array_add(parent->children, node);
    g_hash_table_insert(phases->node_by_place, node, GUINT_TO_POINTER(index));
    return index;
}

void phases_move_row(struct phases *phases, struct phase_row *row, uint32_t parent,
                     enum phase_style style) {
    row->parent = parent;
    row->node = phases_find_node(phases, parent, row->name, style);
    struct phase_node *node = row->node == PHASE_NO_NODE ? NULL : phases->nodes->pdata[row->node];
    row->node_times = node ? &node->times : NULL;
}

static int compare_rows(const void *left_pointer, const void *right_pointer) {
    const struct phase_row *left = *(void *const *)left_pointer;
    const struct phase_row *right = *(void *const *)right_pointer;
    return compare_largest_first(left->times.total_ns, right->times.total_ns, left->name,
                                 right->name);
}

static int compare_nodes(const void *left_pointer, const void *right_pointer) {
    const struct phase_node *left = *(void *const *)left_pointer;
    const struct phase_node *right = *(void *const *)right_pointer;
    return compare_largest_first(left->times.total_ns, right->times.total_ns, left->name,
                                 right->name);
}

static void push_children(GPtrArray *pending, struct phase_node *node) {
    g_ptr_array_sort(node->children, compare_nodes);
    for (uint32_t index = node->children->len; index-- > 0;) {
        struct phase_node *child = node->children->pdata[index];
        if (child->occupied) {
            g_ptr_array_add(pending, child);
        }
    }
}

static void add_nodes_to_rows(struct phases *phases) {
    for (uint32_t index = PHASE_ROOT + 1; index < phases->nodes->len; index++) {
        const struct phase_node *node = phases->nodes->pdata[index];
        struct phase_row *row = g_hash_table_lookup(phases->by_name.by_name, node->name);
        phase_times_merge(&row->times, node->times);
    }
}

void phases_finish(struct phases *phases) {
    add_nodes_to_rows(phases);
    name_table_sort(&phases->by_name, compare_rows);
    /* A node always comes after its parent. */
    for (uint32_t index = phases->nodes->len - 1; index > PHASE_ROOT; index--) {
        struct phase_node *node = phases->nodes->pdata[index];
        struct phase_node *parent = phases->nodes->pdata[node->parent];
        node->occupied |= node->times.count > 0;
        parent->occupied |= node->occupied;
    }
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    push_children(pending, phases->nodes->pdata[PHASE_ROOT]);
    while (pending->len) {
        struct phase_node *node = g_ptr_array_steal_index(pending, pending->len - 1);
        g_ptr_array_add(phases->tree, node);
        push_children(pending, node);
    }
}
