/* Breakdowns of profiles that are made by hand, against sums over whole paths. */
#include "analyse/breakdown.h"
#include "unit.h"

#include <inttypes.h>

static const char *own(struct profile *profile, const char *text) {
    return text ? profile_string(profile, text, strlen(text)) : NULL;
}

static uint32_t add_line(struct profile *profile, const char *function, const char *file,
                         uint32_t line) {
    const uint32_t place = profile_add_place(profile, (struct place){0});
    profile_set_frames(profile, place,
                       &(struct frame){own(profile, function), own(profile, file), line}, 1);
    return place;
}

static GArray *loads_of(const struct load *loads, size_t count) {
    return g_array_append_vals(g_array_new(false, false, sizeof *loads), loads, (guint)count);
}

#define LOADS(...)                                                                                 \
    loads_of((struct load[]){__VA_ARGS__},                                                         \
             sizeof((struct load[]){__VA_ARGS__}) / sizeof(struct load))

/* Each row as its depth in dots, its name and its first figure. */
static void assert_rows(const struct profile *profile, GArray *loads, struct breakdown_plan plan,
                        const char *expected) {
    g_autoptr(owned_breakdown) breakdown = breakdown_new(profile, loads, plan);
    g_autoptr(GString) found = g_string_new("");
    for (guint index = 0; index < breakdown->branches->len; index++) {
        const struct branch *branch = breakdown_branch(breakdown, index);
        g_autofree char *name = branch->name ? place_name_text(branch->name) : g_strdup("others");
        g_string_append_printf(found, " %.*s%s=%" PRId64, (int)branch->depth, "......", name,
                               branch->total.first);
    }
    assert_string_equal(g_strchug(found->str), expected);
}

static void add_to_sum(GHashTable *sums, const char *path, int64_t figure) {
    const int sum = GPOINTER_TO_INT(g_hash_table_lookup(sums, path)) + (int)figure;
    g_hash_table_insert(sums, g_strdup(path), GINT_TO_POINTER(sum));
}

/* Adds the load to each start of its path, which is a letter for each frame. */
static void add_by_brute_force(GHashTable *sums, const struct profile *profile, struct load load,
                               enum shape shape) {
    g_autoptr(GString) path = g_string_new(profile_place(profile, load.point)->frames->function);
    for (uint32_t node = load.node; node; node = profile_node(profile, node)->parent) {
        g_string_append(
            path, profile_place(profile, profile_node(profile, node)->point)->frames->function);
    }
    if (shape == SHAPE_TOP_DOWN) {
        g_strreverse(path->str);
    }
    for (g_string_truncate(path, shape == SHAPE_LIST ? 1 : path->len); path->len;
         g_string_truncate(path, path->len - 1)) {
        add_to_sum(sums, path->str, load.weight.first);
    }
}

static void check_random_profile(GRand *random, enum shape shape) {
    enum { PLACES = 8, NODES = 200 };
    struct profile profile;
    profile_init(&profile);
    for (uint32_t place = 0; place < PLACES; place++) {
        add_line(&profile, (char[]){(char)('a' + place / 2), 0}, "f", place);
    }
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *loads = loads_of(NULL, 0);
    for (uint32_t count = 1; count < NODES; count++) {
        profile_add_node(&profile, (struct node){.parent = g_rand_int(random) % count,
                                                 .point = 1 + g_rand_int(random) % PLACES});
        const struct load load = {g_rand_int(random) % count,
                                  1 + g_rand_int(random) % PLACES,
                                  0,
                                  {g_rand_int_range(random, 1, 99), 1}};
        g_array_append_val(loads, load);
        add_by_brute_force(sums, &profile, load, shape);
    }
    struct breakdown *breakdown = breakdown_new(
        &profile, loads, (struct breakdown_plan){.grouping = BY_FUNCTION, .shape = shape});
    assert_int_equal(breakdown->branches->len, g_hash_table_size(sums));
    g_autoptr(GString) path = g_string_new("");
    for (guint index = 0; index < breakdown->branches->len; index++) {
        const struct branch *branch = breakdown_branch(breakdown, index);
        g_string_append(g_string_truncate(path, branch->depth), branch->name->stem);
        assert_int_equal(branch->total.first,
                         GPOINTER_TO_INT(g_hash_table_lookup(sums, path->str)));
        assert_true(g_hash_table_remove(sums, path->str));
    }
    breakdown_free(breakdown);
    profile_clear(&profile);
}

TEST(every_shape_agrees_with_brute_force) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned round = 0; round < 60; round++) {
        check_random_profile(random, round % 3);
    }
}

TEST(inlined_frames_are_expanded_and_plumbing_is_passed_over) {
    struct profile profile;
    profile_init(&profile);
    const struct place native = {
        .native = true, .module = own(&profile, "/lib/a.so"), .offset = 16};
    const uint32_t bare = profile_add_place(&profile, native);
    const uint32_t inlined = profile_add_place(&profile, native);
    const struct frame frames[] = {{own(&profile, "push"), own(&profile, "v.h"), 7},
                                   {own(&profile, "fill"), own(&profile, "m.c"), 30}};
    profile_set_frames(&profile, inlined, frames, 2);
    const uint32_t outer = profile_add_node(&profile, (struct node){.point = bare});
    const struct load load = {outer, inlined, 0, {5, 1}};
    assert_rows(&profile, LOADS(load), (struct breakdown_plan){0}, "v.h:7=5");
    assert_rows(&profile, LOADS(load), (struct breakdown_plan){.shape = SHAPE_BOTTOM_UP},
                "v.h:7=5 .m.c:30=5 ..a.so+0x10=5");
    assert_rows(&profile, LOADS(load),
                (struct breakdown_plan){.grouping = BY_FUNCTION, .shape = SHAPE_TOP_DOWN},
                "a.so+0x10=5 .fill=5 ..push=5");
    profile_place(&profile, bare)->passed_over = true;
    const uint32_t inner =
        profile_add_node(&profile, (struct node){.parent = outer, .point = inlined});
    assert_rows(&profile, LOADS({inner, bare, 0, {5, 1}}, {outer, bare, 0, {2, 1}}),
                (struct breakdown_plan){0}, "v.h:7=5 ?=2");
    profile_clear(&profile);
}

TEST(a_point_without_a_function_takes_its_callees) {
    struct profile profile;
    profile_init(&profile);
    const uint32_t node =
        profile_add_node(&profile, (struct node){.callee = add_line(&profile, "f", "a", 1)});
    const struct load unknown = {node, 0, 0, {2, 1}};
    const struct load elsewhere = {node, add_line(&profile, "g", "a", 9), 0, {1, 1}};
    assert_rows(&profile, LOADS(unknown, elsewhere), (struct breakdown_plan){0}, "?=2 a:9=1");
    assert_rows(&profile, LOADS(unknown, elsewhere),
                (struct breakdown_plan){.grouping = BY_FUNCTION, .shape = SHAPE_TOP_DOWN},
                "f=3 .g=1");
    profile_clear(&profile);
}

TEST(ties_go_bytewise_and_huge_sums_stick) {
    struct profile profile;
    profile_init(&profile);
    const uint32_t huge = add_line(&profile, NULL, "z", 1);
    GArray *loads = LOADS({0, add_line(&profile, NULL, "a", 9), 0, {1, 0}},
                          {0, add_line(&profile, NULL, "a", 10), 0, {1, 0}},
                          {0, add_line(&profile, NULL, "a.b", 1), 0, {1, 0}},
                          {0, huge, 0, weight_of(UINT64_MAX, 0)}, {0, huge, 0, {7, 0}});
    assert_rows(&profile, loads, (struct breakdown_plan){.row_limit = 3},
                "z:1=9223372036854775807 a.b:1=1 a:10=1 others=1");
    profile_clear(&profile);
}

/* Recursion would overflow the stack, and a walk for each load would never end. */
TEST(a_very_deep_path_with_a_load_at_each_level) {
    enum { DEPTH = 300000 };
    struct profile profile;
    profile_init(&profile);
    const uint32_t point = add_line(&profile, "f", "a", 1);
    GArray *loads = loads_of(NULL, 0);
    for (uint32_t node = 0; node < DEPTH; node++) {
        profile_add_node(&profile, (struct node){.parent = node, .point = point});
        const struct load load = {node, point, 0, {1, 1}};
        g_array_append_val(loads, load);
    }
    assert_rows(&profile, g_array_copy(loads),
                (struct breakdown_plan){.shape = SHAPE_BOTTOM_UP, .depth_limit = 2},
                "a:1=300000 .a:1=299999");
    struct breakdown *tree =
        breakdown_new(&profile, loads, (struct breakdown_plan){.shape = SHAPE_TOP_DOWN});
    assert_int_equal(tree->branches->len, DEPTH);
    assert_int_equal(breakdown_branch(tree, DEPTH - 1)->total.first, 1);
    breakdown_free(tree);
    profile_clear(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_agrees_with_brute_force),
        cmocka_unit_test(inlined_frames_are_expanded_and_plumbing_is_passed_over),
        cmocka_unit_test(a_point_without_a_function_takes_its_callees),
        cmocka_unit_test(ties_go_bytewise_and_huge_sums_stick),
        cmocka_unit_test(a_very_deep_path_with_a_load_at_each_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
