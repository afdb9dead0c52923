/* tickmark check */
#include "present/compare/check.h"
#include "base/error.h"
#include "cli/amounts.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/summarise.h"
#include "present/warnings.h"

#include <math.h>
#include <unistd.h>

static const char usage[] =
    "Usage: tickmark check FILE... BUDGET... [OPTIONS]\n\n"
    "Holds a trace to budgets, and exits with status 1 if any fails. One that the\n"
    "trace cannot answer, or leaves in doubt, fails too. Several files are combined,\n"
    "as the processes of one program.\n\n"
    "Budgets:\n"
    "  --max-pause TIME      the longest pause, such as 5ms\n"
    "  --p99-pause TIME      the 99th percentile of pauses\n"
    "  --max-gc-share PERCENT\n"
    "                        the share of time in pauses, such as 10%\n"
    "  --max-peak SIZE       the most live memory, such as 200MiB\n"
    "  --max-heap SIZE       the largest size of a collector's heap\n"
    "  --max-leaked SIZE     what is still live at the end\n"
    "  --max-allocated SIZE  all that was allocated\n"
    "  --max-counter NAME=LIMIT\n"
    "                        a counter, or a gauge's NAME.max, NAME.mean or NAME.sum\n"
    "  --tolerance PERCENT   each of the first seven, this far above the baseline\n\n"
    "A limit such as +10% or +2ms is that far above the baseline.\n\n"
    "Options:\n"
    "  --baseline FILE       the trace to compare with; repeat it to combine several\n"
    "  --json                print one JSON object, with exact figures\n"
    "  --executable PROGRAM  take function names from it, for a Spacetime profile\n"
    "  --tick-rate RATE      ticks a second, such as 2.4GHz, for MPS telemetry\n\n"
    "Examples:\n"
    "  tickmark check gc.tmk --max-pause 5ms --max-gc-share 10%\n"
    "  tickmark check heap.tmk --max-leaked 0 --max-counter resident.max=200MiB\n"
    "  tickmark check new.tmk --baseline old.tmk --max-peak +5%\n";

enum { FIRST_BUDGET_OPTION = 256 };

struct request {
    char **arguments;
    GArray *budgets;
    GPtrArray *limits; /* by budget, as typed */
    GPtrArray *baselines;
    long double tolerance; /* in percent, or NAN */
    struct read_options reading;
    bool json;
};

static bool read_limit(struct budget *budget, const char *text, enum unit unit, GError **error) {
    g_autofree char *option = g_strconcat("--", budget_rule(budget->kind)->option, NULL);
    g_autofree char *named = g_strjoin(" ", option, budget->counter, NULL);
    return amounts_limit(named, text, unit, &budget->limit, error);
}

/* Only the trace knows a counter's unit, so until it is read a time will do as well as a number. */
static bool add_budget(struct request *request, enum budget_kind kind, const char *text,
                       GError **error) {
    struct budget budget = {.kind = kind};
    if (kind == BUDGET_COUNTER) {
        const char *sign = strrchr(text, '=');
        if (!sign || sign == text) {
            return fail(error, "--max-counter needs NAME=LIMIT, such as calls=1000, not '%s'",
                        text);
        }
        budget.counter = g_strndup(text, (size_t)(sign - text));
        text = sign + 1;
    }
    const bool read = (budget.counter && read_limit(&budget, text, UNIT_NANOSECONDS, NULL)) ||
                      read_limit(&budget, text, budget_rule(kind)->unit, error);
    g_array_append_val(request->budgets, budget);
    g_ptr_array_add(request->limits, g_strdup(text));
    return read;
}

static bool take_option(void *context, int option, GError **error) {
    struct request *request = context;
    if (option >= FIRST_BUDGET_OPTION) {
        const enum budget_kind kind = (enum budget_kind)(option - FIRST_BUDGET_OPTION);
        g_autofree char *value = amounts_take_value(request->arguments);
        return kind == BUDGET_TOLERANCE ? amounts_percent("--tolerance", value + (*value == '+'),
                                                          &request->tolerance, error)
                                        : add_budget(request, kind, value, error);
    }
    request->json |= option == 'j';
    if (option == 'b') {
        g_ptr_array_add(request->baselines, optarg);
    }
    return true;
}

static bool makes_sense(const struct request *request, int files, GError **error) {
    bool relative = !isnan(request->tolerance);
    for (guint index = 0; index < request->budgets->len; index++) {
        relative |= budget_at(request->budgets, index)->limit.form != LIMIT_ABSOLUTE;
    }
    if (!files) {
        return fail(error, "check takes one or more trace files; see 'tickmark check --help'");
    }
    if (relative && !request->baselines->len) {
        return fail(error, "--tolerance, and a limit that starts with +, need --baseline FILE");
    }
    if (!relative && request->baselines->len) {
        return fail(error, "--baseline needs --tolerance 10%%, or a limit such as --max-peak +5%%");
    }
    return relative || request->budgets->len ||
           fail(error,
                "check needs a budget, such as --max-pause 5ms; see 'tickmark check --help'");
}

static bool parse(struct request *request, int count, char **arguments, GError **error) {
    enum { BUDGET_OPTIONS = BUDGET_TOLERANCE + 1 };
    struct option options[] = {
        [BUDGET_OPTIONS] = {"json", no_argument, NULL, 'j'},
        {"baseline", required_argument, NULL, 'b'},
        {0},
    };
    for (int kind = 0; kind < BUDGET_OPTIONS; kind++) {
        options[kind] = (struct option){budget_rule((enum budget_kind)kind)->option,
                                        required_argument, NULL, FIRST_BUDGET_OPTION + kind};
    }
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, request, &request->reading, error)) {
        return false;
    }
    return makes_sense(request, count - optind, error);
}

/* `baseline` may be NULL. */
static bool judge(struct request *request, const struct figures *run,
                  const struct figures *baseline, GError **error) {
    for (guint index = 0; index < request->budgets->len; index++) {
        struct budget *budget = budget_at(request->budgets, index);
        const struct figure *figure = budget->counter ? budget_figure(budget, run) : NULL;
        if (figure && !read_limit(budget, request->limits->pdata[index], figure->unit, error)) {
            return false;
        }
    }
    if (!isnan(request->tolerance)) {
        budgets_add_tolerance(request->budgets, run, baseline, request->tolerance);
    }
    for (guint index = 0; index < request->budgets->len; index++) {
        budget_judge(budget_at(request->budgets, index), run, baseline);
    }
    return true;
}

static struct figures *read_baseline(const struct request *request, GError **error) {
    struct summary *summary =
        summary_of_files((char *const *)request->baselines->pdata, request->baselines->len,
                         request->reading, &(struct summary_wishes){0}, error);
    if (!summary) {
        return NULL;
    }
    struct figures *figures = figures_new(summary, NULL);
    g_ptr_array_extend_and_steal(figures->warnings, warnings_of_summary(summary));
    summary_of_file_free(summary);
    return figures;
}

static int print_outcome(const struct request *request, const struct summary *summary,
                         const struct figures *baseline) {
    g_autoptr(GPtrArray) warnings = warnings_of_summary(summary);
    for (guint index = 0; baseline && index < baseline->warnings->len; index++) {
        g_ptr_array_add(warnings,
                        g_strconcat("In the baseline: ", baseline->warnings->pdata[index], NULL));
    }
    const struct check check = {summary, warnings, request->budgets};
    warn_if_redirected(warnings, stdout);
    (request->json ? check_print_json : check_print_text)(&check, stdout);
    g_autoptr(GError) error = NULL;
    if (!output_is_written(stdout, &error)) {
        return complain(error);
    }
    if (!budgets_count_failed(request->budgets)) {
        return STATUS_FINE;
    }
    if (!isatty(STDOUT_FILENO)) {
        check_print_failures(&check, stderr);
    }
    return STATUS_BUDGET_FAILED;
}

int check_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) budgets = budgets_new();
    g_autoptr(GPtrArray) limits = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) baselines = g_ptr_array_new();
    struct request request = {.arguments = arguments,
                              .budgets = budgets,
                              .limits = limits,
                              .baselines = baselines,
                              .tolerance = NAN};
    if (!parse(&request, count, arguments, &error)) {
        return status_after(error);
    }
    g_autoptr(owned_figures) baseline = baselines->len ? read_baseline(&request, &error) : NULL;
    struct summary *summary =
        error ? NULL
              : summary_of_files(arguments + optind, (size_t)(count - optind), request.reading,
                                 &(struct summary_wishes){0}, &error);
    if (!summary) {
        return complain(error);
    }
    g_autoptr(owned_figures) run = figures_new(summary, NULL);
    const int status = judge(&request, run, baseline, &error)
                           ? print_outcome(&request, summary, baseline)
                           : complain(error);
    summary_of_file_free(summary);
    return status;
}
