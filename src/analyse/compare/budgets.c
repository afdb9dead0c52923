#include "analyse/compare/budgets.h"

#include <math.h>

const struct budget_rule *budget_rule(enum budget_kind kind) {
    static const struct budget_rule rules[] = {
        [BUDGET_MAX_PAUSE] = {"max-pause", "max_ns", SECTION_PAUSES, UNIT_NANOSECONDS, "pauses"},
        [BUDGET_P99_PAUSE] = {"p99-pause", "p99_ns", SECTION_PAUSES, UNIT_NANOSECONDS, "pauses"},
        [BUDGET_GC_SHARE] = {"max-gc-share", "collector_share", SECTION_PAUSES, UNIT_FRACTION,
                             "pauses"},
        [BUDGET_PEAK] = {"max-peak", "peak_bytes", SECTION_TOTALS, UNIT_BYTES,
                         "figure of live memory"},
        [BUDGET_HEAP] = {"max-heap", "max_heap_bytes", SECTION_TOTALS, UNIT_BYTES,
                         "figure of the heap's size"},
        [BUDGET_LEAKED] = {"max-leaked", "end_bytes", SECTION_TOTALS, UNIT_BYTES,
                           "figure of what is live at the end"},
        [BUDGET_ALLOCATED] = {"max-allocated", "allocated_bytes", SECTION_TOTALS, UNIT_BYTES,
                              "figure of allocated bytes"},
        [BUDGET_COUNTER] = {"max-counter", "", SECTION_COUNTERS, UNIT_NUMBER, "such counter"},
        [BUDGET_TOLERANCE] = {"tolerance", "", SECTION_TOTALS, UNIT_NUMBER,
                              "figure of pauses or memory"},
    };
    return &rules[kind];
}

static void clear_budget(void *pointer) {
    struct budget *budget = pointer;
    g_free(budget->counter);
    g_free(budget->reason);
}

GArray *budgets_new(void) {
    GArray *budgets = g_array_new(false, false, sizeof(struct budget));
    g_array_set_clear_func(budgets, clear_budget);
    return budgets;
}

/* Either may be NULL. A doubt of the usual one is never lost. */
static const struct figure *higher(const struct figure *usual, const struct figure *other) {
    return other && (!usual || (other->value > usual->value + usual->error && !usual->doubt))
               ? other
               : usual;
}

const struct figure *budget_figure(const struct budget *budget, const struct figures *run) {
    const struct budget_rule *rule = budget_rule(budget->kind);
    const struct figure *figure =
        figures_find(run, rule->section, budget->counter ? budget->counter : rule->figure);
    /* A collection may have found more alive than any snapshot did. */
    if (budget->kind == BUDGET_PEAK) {
        return higher(figure, figures_find(run, SECTION_TOTALS, "max_live_bytes"));
    }
    /* Between collections the heap may have been larger than after any. */
    if (budget->kind == BUDGET_HEAP && figure) {
        const char *peak = run->combined ? "largest_peak_bytes" : "peak_bytes";
        return higher(figure, figures_find(run, SECTION_TOTALS, peak));
    }
    return figure;
}

void budgets_add_tolerance(GArray *budgets, const struct figures *run,
                           const struct figures *baseline, long double percent) {
    bool relative[BUDGET_TOLERANCE] = {0};
    for (guint index = 0; index < budgets->len; index++) {
        const struct budget *budget = budget_at(budgets, index);
        relative[budget->kind] |= budget->limit.form != LIMIT_ABSOLUTE;
    }
    struct budget budget = {.limit = {LIMIT_PERCENT_ABOVE, percent}};
    bool any = false;
    for (; budget.kind < BUDGET_COUNTER; budget.kind++) {
        const struct figure *figure = budget_figure(&budget, baseline);
        /* Pauses where there were none are beyond any tolerance. */
        const bool of_pauses = budget_rule(budget.kind)->section == SECTION_PAUSES;
        const bool held = figure ? !figure->shortfall : of_pauses && budget_figure(&budget, run);
        any |= held;
        if (held && !relative[budget.kind]) {
            g_array_append_val(budgets, budget);
        }
    }
    if (!any) {
        budget.kind = BUDGET_TOLERANCE;
        g_array_append_val(budgets, budget);
    }
}

static char *absence_in(const struct budget *budget, const struct figures *run, const char *whose) {
    const char *name = budget->counter;
    g_autofree char *largest = name ? g_strconcat(name, ".max", NULL) : NULL;
    if (largest && figures_find(run, SECTION_COUNTERS, largest)) {
        return g_strdup_printf("it is a gauge, so name one of %s.max, %s.mean and %s.sum", name,
                               name, name);
    }
    return g_strdup_printf("%s has no %s", whose, budget_rule(budget->kind)->absence);
}

static const char *doubt_in(const struct budget *budget, const struct figure *figure,
                            const struct figures *run) {
    if (figure->doubt) {
        return figure->doubt;
    }
    if (budget->kind == BUDGET_PEAK && run->memory_doubt) {
        return run->memory_doubt;
    }
    if (figure->rough) {
        return "the clock's rate is a guess, so give --tick-rate";
    }
    return figure->sampled ? "it is estimated from a sample" : figure->shortfall;
}

static long double allowed_by(struct limit limit, const struct figure *baseline) {
    if (limit.form == LIMIT_ABSOLUTE) {
        return limit.amount;
    }
    if (!baseline) {
        return NAN;
    }
    return baseline->value +
           (limit.form == LIMIT_ABOVE ? limit.amount : fabsl(baseline->value) * limit.amount / 100);
}

static char *find_doubt(const struct budget *budget, const struct figures *run,
                        const struct figures *baseline_run) {
    const struct figure *figure = budget->figure;
    const struct figure *baseline = budget->baseline;
    const char *doubt = doubt_in(budget, figure, run);
    if (doubt) {
        return g_strdup(doubt);
    }
    doubt = baseline ? doubt_in(budget, baseline, baseline_run) : NULL;
    if (doubt) {
        return g_strconcat("in the baseline, ", doubt, NULL);
    }
    if (baseline && baseline->unit != figure->unit) {
        return g_strdup("the baseline has it in another unit");
    }
    const long double error = figure->error + (baseline ? baseline->error : 0);
    if (figure->value <= budget->allowed && figure->value + error > budget->allowed) {
        return g_strdup("it is not exact, and the limit is within its error");
    }
    return NULL;
}

void budget_judge(struct budget *budget, const struct figures *run,
                  const struct figures *baseline) {
    const bool relative = budget->limit.form != LIMIT_ABSOLUTE;
    budget->figure = budget_figure(budget, run);
    budget->baseline = relative ? budget_figure(budget, baseline) : NULL;
    budget->allowed = allowed_by(budget->limit, budget->baseline);
    if (!budget->figure || isnan(budget->allowed)) {
        budget->outcome = OUTCOME_UNANSWERED;
        budget->reason = isnan(budget->allowed) ? absence_in(budget, baseline, "the baseline")
                                                : absence_in(budget, run, "the trace");
        return;
    }
    budget->reason = find_doubt(budget, run, baseline);
    budget->outcome = budget->figure->value > budget->allowed ? OUTCOME_EXCEEDED
                      : budget->reason                        ? OUTCOME_DOUBTFUL
                                                              : OUTCOME_PASSED;
}

guint budgets_count_failed(const GArray *budgets) {
    guint failed = 0;
    for (guint index = 0; index < budgets->len; index++) {
        failed += budget_at(budgets, index)->outcome != OUTCOME_PASSED;
    }
    return failed;
}
