/* One thread's cache of what is known of each return address: its place, and how to step out. */
#pragma once

#include <tickmark.h>

#if defined(__x86_64__) && defined(__LP64__) && !defined(UNWIND_PORTABLY)
#define UNWIND_BY_RULES 1
#else
#define UNWIND_BY_RULES 0
#endif

/* In the first two, the return address is just below the CFA. */
enum rule_form {
    RULE_FROM_SP,   /* the CFA is sp plus `cfa_offset` */
    RULE_FROM_BP,   /* or bp plus it */
    RULE_GENERAL,   /* only the table's row can say */
    RULE_OUTERMOST, /* it has no caller */
    RULE_MISSING,   /* it has a caller, which no table leads to */
};

#define RULE_LEAST_BP_OFFSET (-512)

/* Four fit in a line of the cache. */
struct rule {
    uintptr_t pc; /* 0 in an empty slot */
    int32_t cfa_offset;
    unsigned form : 3;
    unsigned place : 19;
    signed
        bp_offset : 10; /* the caller's bp is saved this far from the CFA; 0 if it is unchanged */
};

struct rules {
    struct rule *slots;
    size_t mask;
    size_t count;
    struct rule uncached;
};

/* Empties it, or sets up one that is zeroed. False if memory has run out. */
bool rules_reset(struct rules *rules);

const struct rule *rules_learn(struct rules *rules, uintptr_t pc);

static inline struct rule *rules_slot(const struct rules *rules, uintptr_t pc) {
    size_t index = (size_t)(pc * UINT64_C(0x9e3779b97f4a7c15) >> 40) & rules->mask;
    while (__builtin_expect(rules->slots[index].pc != pc, 0) && rules->slots[index].pc)
        index = (index + 1) & rules->mask;
    return &rules->slots[index];
}

/* `pc` is not 0. The result lasts until the next call. */
static inline const struct rule *rules_find(struct rules *rules, uintptr_t pc) {
    const struct rule *rule = rules_slot(rules, pc);
    return __builtin_expect(rule->pc == pc, 1) ? rule : rules_learn(rules, pc);
}
