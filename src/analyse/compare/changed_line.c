/* Lines keep their order when they move. So the two sides are aligned as texts are, at the least
   cost in bytes unexplained, and the pair that differs most is the change. */
#include "analyse/compare/changed_line.h"

#include <math.h>

/* Of each side's lines, only the largest are aligned. */
enum { LINE_LIMIT = 256 };

/* Less than a byte, so it only settles ties. */
#define COST_OF_MOVING 1e-3

static int compare_places(const void *left_pointer, const void *right_pointer) {
    const struct site_line *left = ((const struct line_value *)left_pointer)->site;
    const struct site_line *right = ((const struct line_value *)right_pointer)->site;
    if (left->line != right->line) {
        return left->line < right->line ? -1 : 1;
    }
    return left->line ? 0 : strcmp(left->location, right->location);
}

static int compare_values(const void *left_pointer, const void *right_pointer) {
    const struct line_value *left = left_pointer;
    const struct line_value *right = right_pointer;
    return (left->value < right->value) - (left->value > right->value);
}

static void merge_lines(GArray *array) {
    g_array_sort(array, compare_places);
    struct line_value *lines = (void *)array->data;
    guint kept = 0;
    for (guint index = 0; index < array->len; index++) {
        if (kept && !compare_places(&lines[kept - 1], &lines[index])) {
            lines[kept - 1].value += lines[index].value;
        } else {
            lines[kept++] = lines[index];
        }
    }
    g_array_set_size(array, kept);
    if (kept > LINE_LIMIT) {
        g_array_sort(array, compare_values);
        g_array_sort(g_array_set_size(array, LINE_LIMIT), compare_places);
    }
}

static double total_of(const GArray *lines) {
    double total = 0;
    for (guint index = 0; index < lines->len; index++) {
        total += g_array_index(lines, struct line_value, index).value;
    }
    return total;
}

/* The cheapest alignment of two beginnings, and its largest change in the direction of the whole.
 */
struct alignment {
    double cost;
    double change;
    const struct line_value *line;
};

/* Either line may be NULL. */
static struct alignment extend(struct alignment alignment, const struct line_value *old,
                               const struct line_value *new, double direction) {
    const double change = (new ? new->value : 0) - (old ? old->value : 0);
    alignment.cost +=
        fabs(change) + (old && new && old->site->line == new->site->line ? 0 : COST_OF_MOVING);
    if (!alignment.line || change * direction > alignment.change) {
        alignment.change = change * direction;
        alignment.line = new ? new : old;
    }
    return alignment;
}

static struct alignment cheaper(struct alignment left, struct alignment right) {
    return right.cost < left.cost ? right : left;
}

const struct site_line *changed_line(GArray *old_lines, GArray *new_lines) {
    const double direction = total_of(new_lines) < total_of(old_lines) ? -1 : 1;
    merge_lines(old_lines);
    merge_lines(new_lines);
    const struct line_value *old = (void *)old_lines->data;
    const struct line_value *new = (void *)new_lines->data;
    struct alignment best[LINE_LIMIT + 1];
    best[0] = (struct alignment){0};
    for (guint right = 0; right < new_lines->len; right++) {
        best[right + 1] = extend(best[right], NULL, &new[right], direction);
    }
    for (guint left = 0; left < old_lines->len; left++) {
        struct alignment diagonal = best[0];
        best[0] = extend(best[0], &old[left], NULL, direction);
        for (guint right = 0; right < new_lines->len; right++) {
            const struct alignment paired = extend(diagonal, &old[left], &new[right], direction);
            diagonal = best[right + 1];
            best[right + 1] =
                cheaper(cheaper(paired, extend(diagonal, &old[left], NULL, direction)),
                        extend(best[right], NULL, &new[right], direction));
        }
    }
    const struct line_value *line = best[new_lines->len].line;
    g_assert(line);
    return line->site;
}
