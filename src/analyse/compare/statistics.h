/* Whether two sets of runs differ by more than they scatter. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* All zero is empty. */
struct sample {
    size_t count;
    double mean;
    double squares; /* of the distances from the mean */
};

void sample_add(struct sample *sample, double value);

/* The size that Student's t exceeds, either way, with this chance. */
double student_critical(double freedom, double chance);

enum { FREEDOM_LIMIT = 100, FREEDOM_STEPS = 10 };

/* Makes intervals that each miss with one chance. All else starts as zero. */
struct intervals {
    double chance;
    double critical[FREEDOM_LIMIT * FREEDOM_STEPS + 1]; /* by degrees of freedom, or 0 */
};

/* Half the width of the interval for the difference of two means. Neither sample is empty, and one
   has at least two values. */
double intervals_margin(struct intervals *intervals, const struct sample *left,
                        const struct sample *right);
