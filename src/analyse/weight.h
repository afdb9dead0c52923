/* Two figures that add up over sites, such as bytes and blocks. The first decides the order. */
#pragma once

#include "model/profile.h"

/* Signed, since growth is a difference. Figures stick at INT64_MAX either way. */
struct weight {
    int64_t first;
    int64_t second;
};

/* A weight at the end of one path of calls. */
struct load {
    uint32_t node;
    uint32_t point;
    uint32_t target; /* the type that is allocated there, or the function that is called */
    struct weight weight;
};

static inline int64_t signed_add(int64_t left, int64_t right) {
    int64_t sum = 0;
    if (__builtin_add_overflow(left, right, &sum) || sum == INT64_MIN) {
        return left < 0 ? -INT64_MAX : INT64_MAX;
    }
    return sum;
}

static inline uint64_t magnitude(int64_t figure) { return (uint64_t)ABS(figure); }

static inline struct weight weight_of(uint64_t first, uint64_t second) {
    return (struct weight){(int64_t)MIN(first, INT64_MAX), (int64_t)MIN(second, INT64_MAX)};
}

static inline void weight_add(struct weight *sum, struct weight part) {
    *sum =
        (struct weight){signed_add(sum->first, part.first), signed_add(sum->second, part.second)};
}

static inline struct weight weight_negated(struct weight weight) {
    return (struct weight){-weight.first, -weight.second};
}

static inline bool weight_is_zero(struct weight weight) { return !weight.first && !weight.second; }
