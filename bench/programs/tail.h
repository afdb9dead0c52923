/* The longest ten-thousandth of many durations, which gives their exact p99.99 and maximum. */
#pragma once

#include <err.h>
#include <stdint.h>
#include <stdlib.h>

struct tail {
    uint64_t *longest; /* in rising order */
    size_t length;
};

static inline struct tail tail_create(uint64_t count) {
    const size_t length = count / 10000 + 1;
    uint64_t *longest = calloc(length, sizeof *longest);
    if (!longest) {
        err(1, "calloc");
    }
    return (struct tail){longest, length};
}

static inline void tail_add(struct tail *tail, uint64_t duration) {
    if (duration <= tail->longest[0]) {
        return;
    }
    size_t index = 1;
    for (; index < tail->length && tail->longest[index] < duration; index++) {
        tail->longest[index - 1] = tail->longest[index];
    }
    tail->longest[index - 1] = duration;
}
