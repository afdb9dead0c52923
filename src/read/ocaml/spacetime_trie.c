/* Tail calls and direct recursion lead back to earlier nodes. The walk enters each node at the
   first call that leads to it, and later calls become leaves that keep their counts. */
#include "read/ocaml/spacetime_trie.h"

#include "base/numbering.h"
#include "model/figure.h"

enum { TAG_NODE, TAG_CELL };
enum { NODE_FUNCTION, NODE_TAIL_CHAIN, NODE_PARTS };
enum { CELL_ADDRESS, CELL_CHILD, CELL_COUNT, CELL_NEXT = 4, ALLOCATION_FIELDS = 3 };
enum { ANNOTATION_SHIFT = 37, ANNOTATION_MASK = 0x3FFFFFF, WORD_SIZE = 8 };

/* The rest of a node, or of a list of cells. */
struct task {
    marshal_item item;
    uint32_t node;      /* of the profile */
    uint32_t call_site; /* for the cells of an indirect call, its place; else 0 */
    uint32_t field;
    uint32_t part;
    uint32_t end_part;
};

struct walk {
    struct marshal *trie;
    struct spacetime_code *code;
    struct profile *profile;
    GHashTable *sites;
    GArray *tasks; /* of struct task: a stack */
    uint64_t misshapen;
};

uint32_t spacetime_site(struct profile *profile, GHashTable *sites, uint64_t annotation) {
    const uint32_t site = numbering_find(sites, annotation);
    return site != NO_NUMBER
               ? site
               : numbering_set(sites, annotation, profile_add_site(profile, (struct site){0}));
}

static uint64_t function_of(const struct walk *walk, marshal_item node) {
    return (uint64_t)marshal_integer(marshal_field(walk->trie, node, NODE_FUNCTION)) << 1;
}

static void enter(struct walk *walk, marshal_item child, uint32_t node, uint32_t call_site) {
    struct task task = {.item = child, .node = node, .call_site = call_site};
    const int tag = marshal_tag(walk->trie, child);
    if ((tag != TAG_NODE && tag != TAG_CELL) || !marshal_visit(walk->trie, child)) {
        return;
    }
    if (tag == TAG_NODE) {
        const struct shape shape = spacetime_code_shape(walk->code, function_of(walk, child));
        task.field = NODE_PARTS;
        task.part = shape.first_part;
        task.end_part = shape.first_part + shape.part_count;
    }
    g_array_append_val(walk->tasks, task);
}

static void add_call(struct walk *walk, struct node call, marshal_item child) {
    enter(walk, child, profile_add_node(walk->profile, call), 0);
}

static void add_allocation(struct walk *walk, const struct task *task, uint32_t field,
                           enum address_use use, uint64_t address) {
    const marshal_item header = marshal_field(walk->trie, task->item, field);
    if (!marshal_is_integer(header) || !marshal_integer(header)) {
        return;
    }
    const uint64_t annotation =
        (uint64_t)marshal_integer(header) >> ANNOTATION_SHIFT & ANNOTATION_MASK;
    const uint64_t words = marshal_count(marshal_field(walk->trie, task->item, field + 1));
    uint32_t index = spacetime_site(walk->profile, walk->sites, annotation);
    /* Once the annotations run out, all later points share one. */
    if (profile_site(walk->profile, index)->point) {
        index = profile_add_site(walk->profile, (struct site){0});
    }
    *profile_site(walk->profile, index) = (struct site){
        .node = task->node,
        .point = spacetime_code_place(walk->code, use, address),
        .allocated.bytes = MIN(words, (FIGURE_UNKNOWN - 1) / WORD_SIZE) * WORD_SIZE,
    };
}

static void add_cell(struct walk *walk, const struct task *task) {
    const struct marshal *trie = walk->trie;
    const uint64_t tagged =
        (uint64_t)marshal_integer(marshal_field(trie, task->item, CELL_ADDRESS));
    const marshal_item child = marshal_field(trie, task->item, CELL_CHILD);
    const uint64_t address = tagged >> 1;
    enter(walk, marshal_field(trie, task->item, CELL_NEXT), task->node, task->call_site);
    struct node call = {.parent = task->node, .point = task->call_site};
    if (!(tagged & 1)) {
        add_allocation(walk, task, CELL_CHILD, ADDRESS_IN_C, address);
        return;
    }
    if (task->call_site) {
        call.callee = spacetime_code_place(walk->code, ADDRESS_OF_FUNCTION, address);
        call.calls = marshal_count(marshal_field(trie, task->item, CELL_COUNT));
    } else {
        call.point = spacetime_code_place(walk->code, ADDRESS_IN_C, address);
    }
    add_call(walk, call, child);
}

static void add_direct_call(struct walk *walk, const struct task *task, const struct part *part) {
    const marshal_item child = marshal_field(walk->trie, task->item, task->field);
    const uint64_t calls =
        walk->profile->has_calls
            ? marshal_count(marshal_field(walk->trie, task->item, task->field + 1))
            : 0;
    if (calls || marshal_size(walk->trie, child)) {
        const struct node call = {
            .parent = task->node,
            .point = spacetime_code_place(walk->code, ADDRESS_IN_OCAML, part->address),
            .callee = spacetime_code_place(walk->code, ADDRESS_OF_FUNCTION, part->callee),
            .calls = calls};
        add_call(walk, call, child);
    }
}

static void add_indirect_call(struct walk *walk, const struct task *task, const struct part *part) {
    const marshal_item cells = marshal_field(walk->trie, task->item, task->field);
    if (marshal_tag(walk->trie, cells) == TAG_CELL) {
        enter(walk, cells, task->node,
              spacetime_code_place(walk->code, ADDRESS_IN_OCAML, part->address));
    }
}

static uint32_t fields_of(const struct walk *walk, const struct part *part) {
    if (part->kind == PART_ALLOCATION) {
        return ALLOCATION_FIELDS;
    }
    return part->kind == PART_DIRECT_CALL && walk->profile->has_calls ? 2 : 1;
}

static void add_part(struct walk *walk, const struct task *task) {
    const uint32_t size = marshal_size(walk->trie, task->item);
    if (task->part == task->end_part || task->field >= size) {
        const bool has_shape = task->end_part;
        walk->misshapen += task->part != task->end_part || (has_shape && task->field != size);
        return;
    }
    const struct part *part = &g_array_index(walk->code->parts, struct part, task->part);
    struct task rest = *task;
    rest.part++;
    rest.field += fields_of(walk, part);
    g_array_append_val(walk->tasks, rest);
    if (part->kind == PART_DIRECT_CALL) {
        add_direct_call(walk, task, part);
    } else if (part->kind == PART_INDIRECT_CALL) {
        add_indirect_call(walk, task, part);
    } else if (part->kind == PART_ALLOCATION) {
        add_allocation(walk, task, task->field, ADDRESS_IN_OCAML, part->address);
    }
}

uint64_t spacetime_trie_add(struct marshal *trie, struct spacetime_code *code, GHashTable *sites) {
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(struct task));
    struct walk walk = {trie, code, code->profile, sites, tasks, 0};
    enter(&walk, trie->root, 0, 0);
    while (tasks->len) {
        const struct task task = g_array_index(tasks, struct task, tasks->len - 1);
        g_array_set_size(tasks, tasks->len - 1);
        if (marshal_tag(trie, task.item) == TAG_CELL) {
            add_cell(&walk, &task);
        } else {
            add_part(&walk, &task);
        }
    }
    return walk.misshapen;
}
