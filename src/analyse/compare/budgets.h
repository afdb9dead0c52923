/* Limits on the figures of a run. One passes only if the figure is known to be within it. */
#pragma once

#include "analyse/compare/figures.h"

enum budget_kind {
    BUDGET_MAX_PAUSE,
    BUDGET_P99_PAUSE,
    BUDGET_GC_SHARE,
    BUDGET_PEAK,
    BUDGET_HEAP,
    BUDGET_LEAKED,
    BUDGET_ALLOCATED,
    BUDGET_COUNTER,   /* those before it are the standard ones */
    BUDGET_TOLERANCE, /* stands for a tolerance that found nothing to hold */
};

struct budget_rule {
    const char *option; /* without its dashes */
    const char *figure;
    enum section section;
    enum unit unit;
    const char *absence; /* what a trace lacks if it cannot answer */
};

const struct budget_rule *budget_rule(enum budget_kind kind);

enum limit_form {
    LIMIT_ABSOLUTE,
    LIMIT_ABOVE,         /* so much more than the baseline */
    LIMIT_PERCENT_ABOVE, /* so many hundredths of the baseline more */
};

struct limit {
    enum limit_form form;
    long double amount;
};

enum outcome { OUTCOME_PASSED, OUTCOME_EXCEEDED, OUTCOME_UNANSWERED, OUTCOME_DOUBTFUL };

struct budget {
    enum budget_kind kind;
    char *counter; /* or NULL */
    struct limit limit;

    /* From budget_judge. */
    enum outcome outcome;
    const struct figure *figure;   /* or NULL */
    const struct figure *baseline; /* or NULL */
    long double allowed;           /* or NAN */
    char *reason;                  /* why it is unanswered or in doubt, or NULL */
};

/* An array of struct budget, which owns their strings. */
GArray *budgets_new(void);

/* Adds a budget for each standard figure that the baseline gives for its whole run, and for the
   pauses of `run`, unless one is already relative to it. */
void budgets_add_tolerance(GArray *budgets, const struct figures *run,
                           const struct figures *baseline, long double percent);

/* NULL if the run does not give it. */
const struct figure *budget_figure(const struct budget *budget, const struct figures *run);

/* The figures must outlive the budget. `baseline` may be NULL if the limit is absolute. */
void budget_judge(struct budget *budget, const struct figures *run, const struct figures *baseline);

guint budgets_count_failed(const GArray *budgets);

static inline struct budget *budget_at(const GArray *budgets, guint index) {
    return &g_array_index(budgets, struct budget, index);
}
