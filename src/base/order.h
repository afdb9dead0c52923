/* Comparisons for sorting. */
#pragma once

#include <stdint.h>

/* The smaller comes first. */
static inline int compare_numbers(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}
