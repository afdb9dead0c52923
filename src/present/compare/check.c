#include "present/compare/check.h"

#include "present/compare/values.h"
#include "present/escape.h"
#include "present/text.h"

static char *name_of(const struct budget *budget) {
    g_autofree char *option = g_strconcat("--", budget_rule(budget->kind)->option, NULL);
    return g_strjoin(" ", option, budget->counter, NULL);
}

static enum unit unit_of(const struct budget *budget) {
    const struct figure *figure = budget->figure ? budget->figure : budget->baseline;
    return figure ? figure->unit : budget_rule(budget->kind)->unit;
}

static void append_figures(GString *line, const struct budget *budget) {
    const enum unit unit = unit_of(budget);
    const bool exceeded = budget->outcome == OUTCOME_EXCEEDED;
    struct quantity value = value_text(budget->figure->value, unit);
    struct quantity allowed = value_text(budget->allowed, unit);
    if (exceeded && strcmp(value.text, allowed.text) == 0) {
        value = exact_text(budget->figure->value, unit);
        allowed = exact_text(budget->allowed, unit);
    }
    if (!budget->counter) {
        g_string_append_printf(line, "%s ", budget->figure->label);
    }
    g_string_append_printf(line, "%s%s is %s %s", budget->figure->sampled ? "~" : "", value.text,
                           exceeded ? "over" : "within", allowed.text);
    if (budget->baseline) {
        const struct limit limit = budget->limit;
        const struct quantity margin = limit.form == LIMIT_ABOVE
                                           ? difference_text(limit.amount, unit)
                                           : units_format("+%Lg%%", limit.amount);
        g_string_append_printf(line, " (baseline %s %s)",
                               value_text(budget->baseline->value, unit).text, margin.text);
    }
    if (budget->reason) {
        g_string_append_printf(line, ", %s in doubt: ", exceeded ? "and" : "but");
    }
}

/* A budget is one line however long, for those who search a log. */
void check_print_text(const struct check *check, FILE *out) {
    print_title(check->summary, "", check->warnings, out);
    fputc('\n', out);
    for (guint index = 0; index < check->budgets->len; index++) {
        const struct budget *budget = budget_at(check->budgets, index);
        g_autofree char *name = name_of(budget);
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%-6s  %s: ", budget->outcome == OUTCOME_PASSED ? "ok" : "FAILED",
                        name);
        if (budget->outcome == OUTCOME_UNANSWERED) {
            g_string_append(line, "no answer: ");
        } else {
            append_figures(line, budget);
        }
        g_string_append(line, budget->reason ? budget->reason : "");
        g_autofree char *shown = escape_string(line->str, ESCAPE_BARE);
        fprintf(out, "%s\n", shown);
    }
    const guint failed = budgets_count_failed(check->budgets);
    print_heading(out, "%u of %u budget%s %s.", failed ? failed : check->budgets->len,
                  check->budgets->len, plural(check->budgets->len), failed ? "failed" : "passed");
}

void check_print_failures(const struct check *check, FILE *out) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint index = 0; index < check->budgets->len; index++) {
        const struct budget *budget = budget_at(check->budgets, index);
        if (budget->outcome != OUTCOME_PASSED) {
            g_autofree char *name = name_of(budget);
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
        }
    }
    g_autofree char *shown = escape_string(names->str, ESCAPE_BARE);
    fprintf(out, "tickmark: failed: %s\n", shown);
}

void check_print_json(const struct check *check, FILE *out) {
    static const char *const outcomes[] = {[OUTCOME_PASSED] = "passed",
                                           [OUTCOME_EXCEEDED] = "exceeded",
                                           [OUTCOME_UNANSWERED] = "unanswered",
                                           [OUTCOME_DOUBTFUL] = "doubtful"};
    json_object *document =
        new_document(check->summary->trace, check->summary->duration_ns, check->warnings);
    put(document, "passed", json_object_new_boolean(!budgets_count_failed(check->budgets)));
    json_object *list = json_object_new_array();
    for (guint index = 0; index < check->budgets->len; index++) {
        const struct budget *budget = budget_at(check->budgets, index);
        json_object *object = append_object(list);
        put(object, "budget", new_string(budget_rule(budget->kind)->option));
        put(object, "name", new_string(budget->figure ? budget->figure->name : budget->counter));
        put(object, "result", new_string(outcomes[budget->outcome]));
        put_unit(object, unit_of(budget));
        put(object, "value", budget->figure ? new_value(budget->figure->value) : NULL);
        put(object, "limit", new_value(budget->allowed));
        put(object, "baseline", budget->baseline ? new_value(budget->baseline->value) : NULL);
        put(object, "reason", new_string(budget->reason));
    }
    put(document, "budgets", list);
    finish_document(document, out);
}
