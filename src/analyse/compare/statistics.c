#include "analyse/compare/statistics.h"

#include <math.h>

void sample_add(struct sample *sample, double value) {
    const double distance = value - sample->mean;
    sample->mean += distance / (double)++sample->count;
    sample->squares += distance * (value - sample->mean);
}

/* Both tails together are the incomplete beta function I(x; freedom / 2, 1 / 2). Its power series
   has only positive terms, so the smallest chances keep their precision. */
static double student_tails(double freedom, double size) {
    const double half = freedom / 2;
    const double x = freedom / (freedom + size * size);
    double sum = 0;
    double term = 1;
    for (unsigned index = 0; term > sum * 1e-14; index++) {
        sum += term;
        term *= x * (half + 0.5 + index) / (half + 1 + index);
    }
    return sum * pow(x, half) * sqrt(1 - x) * tgamma(half + 0.5) / tgamma(half + 1) / sqrt(M_PI);
}

double student_critical(double freedom, double chance) {
    double low = 0.5;
    double high = 1e18;
    while (high > low * (1 + 1e-10)) {
        const double middle = sqrt(low * high);
        *(student_tails(freedom, middle) > chance ? &low : &high) = middle;
    }
    return high;
}

/* Welch's interval is too narrow when the smaller sample is tight by chance, and Student's when it
   truly scatters more. This one holds both: the larger error, with Welch's degrees of freedom. */
double intervals_margin(struct intervals *intervals, const struct sample *left,
                        const struct sample *right) {
    const double counts[] = {(double)left->count, (double)right->count};
    double freedom = counts[0] + counts[1] - 2;
    double variance = (left->squares + right->squares) / freedom * (1 / counts[0] + 1 / counts[1]);
    if (!(variance > 0 && isfinite(variance))) {
        return variance > 0 ? INFINITY : 0;
    }
    if (left->count > 1 && right->count > 1) {
        const double parts[] = {left->squares / (counts[0] - 1) / counts[0],
                                right->squares / (counts[1] - 1) / counts[1]};
        const double share = parts[0] / (parts[0] + parts[1]);
        freedom = 1 / (share * share / (counts[0] - 1) + pow(1 - share, 2) / (counts[1] - 1));
        variance = fmax(variance, parts[0] + parts[1]);
    }
    /* Rounding down only widens the interval. */
    const size_t step = (size_t)(fmin(fmax(freedom + 1e-9, 1), FREEDOM_LIMIT) * FREEDOM_STEPS);
    if (intervals->critical[step] == 0) {
        intervals->critical[step] =
            student_critical((double)step / FREEDOM_STEPS, intervals->chance);
    }
    return intervals->critical[step] * sqrt(variance);
}
