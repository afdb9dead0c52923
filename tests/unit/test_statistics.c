/* How often comparisons of seeded runs raise an alarm, with and without a real change. */
#include "analyse/compare/comparison.h"
#include "analyse/compare/statistics.h"

#include "fake_trace.h"
#include "unit.h"

#include <math.h>

enum { FIGURES = 30, TRIALS = 400 };

/* 5% of the trials, and three standard deviations of that count. */
enum { MOST_ALARMS = 33 };

TEST(critical_values_match_closed_forms_and_tables) {
    for (int digits = 1; digits < 9; digits++) {
        const double chance = pow(10, -digits);
        const double inside = 1 - chance;
        assert_true(fabs(student_critical(1, chance) * tan(M_PI * chance / 2) - 1) < 1e-6);
        assert_true(fabs(student_critical(2, chance) / inside / sqrt(2 / chance / (1 + inside)) -
                         1) < 1e-6);
    }
    assert_float_equal(student_critical(4, 0.05), 2.776, 0.001);
    assert_float_equal(student_critical(8, 0.001), 5.041, 0.001);
    assert_float_equal(student_critical(30, 0.01), 2.750, 0.001);
    assert_float_equal(student_critical(100, 0.05), 1.984, 0.001);
}

static double normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * M_PI * g_rand_double(random));
}

/* Each gives a figure near 1, with 5% of noise. */
typedef double noise(GRand *random);

static double even_noise(GRand *random) { return exp(0.05 * normal(random)); }
static double skewed_noise(GRand *random) { return 1 - 0.05 * log(1 - g_rand_double(random)); }

static double spiky_noise(GRand *random) {
    return even_noise(random) * (g_rand_double(random) < 0.1 ? 5 : 1);
}

struct experiment {
    noise *noise;
    uint32_t runs[SIDE_COUNT];
    double slowdown; /* of the first figure on the new side */
};

static struct figures *new_run(GPtrArray *runs, const struct summary *empty) {
    struct figures *run = figures_new(empty, "run");
    g_ptr_array_add(runs, run);
    for (int index = 0; index < FIGURES; index++) {
        g_autofree char *name = g_strdup_printf("%d", index);
        const struct figure figure = {
            .name = figures_string(run, name), .unit = UNIT_NANOSECONDS, .sense = SENSE_WORSE};
        g_hash_table_insert(run->sections[SECTION_PHASES].by_name, (char *)figure.name,
                            g_memdup2(&figure, sizeof figure));
    }
    return run;
}

/* Counts the trials in which anything was called a change, or the slowed figure was. */
static int count_alarms(struct experiment experiment) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(figures_free);
    struct summary *empty = fake_summarise(fake_trace_new());
    while (runs->len < experiment.runs[SIDE_OLD] + experiment.runs[SIDE_NEW]) {
        new_run(runs, empty);
    }
    fake_free(empty);
    int alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        for (guint run = 0; run < runs->len; run++) {
            for (int index = 0; index < FIGURES; index++) {
                char name[8];
                g_snprintf(name, sizeof name, "%d", index);
                const bool slowed = !index && run >= experiment.runs[SIDE_OLD];
                ((struct figure *)figures_find(runs->pdata[run], SECTION_PHASES, name))->value =
                    1e6 * experiment.noise(random) * (1 + (slowed ? experiment.slowdown : 0));
            }
        }
        struct comparison *comparison = comparison_new(runs, experiment.runs[SIDE_OLD], 0.01);
        const struct change *first = change_at(comparison->changes[SECTION_PHASES], 0);
        alarms += experiment.slowdown > 0
                      ? first->verdict == VERDICT_WORSE && strcmp(first->name, "0") == 0
                      : first->verdict <= VERDICT_BETTER;
        comparison_free(comparison);
    }
    print_message("%u against %u runs, slowed by %g: %d of %d\n", experiment.runs[SIDE_OLD],
                  experiment.runs[SIDE_NEW], experiment.slowdown, alarms, TRIALS);
    return alarms;
}

TEST(identical_programs_seldom_raise_an_alarm) {
    static const struct experiment experiments[] = {
        {even_noise, {2, 2}, 0},   {even_noise, {3, 3}, 0},  {even_noise, {5, 5}, 0},
        {even_noise, {10, 10}, 0}, {even_noise, {10, 2}, 0}, {even_noise, {5, 1}, 0},
        {skewed_noise, {5, 5}, 0}, {spiky_noise, {5, 5}, 0},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(experiments); index++) {
        assert_in_range(count_alarms(experiments[index]), 0, MOST_ALARMS);
    }
}

TEST(a_real_change_is_found) {
    assert_in_range(count_alarms((struct experiment){even_noise, {5, 5}, 0.3}), 0.9 * TRIALS,
                    TRIALS);
    assert_in_range(count_alarms((struct experiment){even_noise, {10, 10}, 0.15}), 0.9 * TRIALS,
                    TRIALS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_closed_forms_and_tables),
        cmocka_unit_test(identical_programs_seldom_raise_an_alarm),
        cmocka_unit_test(a_real_change_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
