/* The inline half of counting. Each thread has a table of cells that covers every counter. */
#ifndef TICKMARK_DETAIL_CELLS_H
#define TICKMARK_DETAIL_CELLS_H

#include <tickmark/detail/site.h>

TMK_BEGIN_C_

/* Gives the calling thread its table, and adds to it. */
TMK_API_ __attribute__((cold)) void tmk_add_slowly_(uint32_t cell, uint64_t amount);

/* A signal handler's tick must not fall between the load and the store. */
TMK_INLINE_ void tmk_cell_add_(uint64_t *cell, uint64_t amount) {
#if defined(__x86_64__) && defined(__clang__) && !defined(__clang_analyzer__)
    /* Under -masm=intel, only GCC gives a memory operand its size. */
    __asm__("add{q %1, %0| qword ptr %0, %1}" : "+m"(*cell) : "er"(amount) : "cc");
#elif defined(__x86_64__) && !defined(__clang_analyzer__)
    __asm__("add{q %1, %0| %0, %1}" : "+m"(*cell) : "er"(amount) : "cc");
#else
    __atomic_fetch_add(cell, amount, __ATOMIC_RELAXED);
#endif
}

TMK_INLINE_ void tmk_add_(uint32_t cell, uint64_t amount) {
    uint64_t *cells = tmk_thread_.cells;
    if (TMK_LIKELY_(cells)) {
        tmk_cell_add_(cells + cell, amount);
    } else {
        tmk_add_slowly_(cell, amount);
    }
}

/* Skips an addition that the compiler knows to be of 0. */
TMK_INLINE_ void tmk_cell_add_any_(uint64_t *cell, uint64_t amount) {
    if (!__builtin_constant_p(amount) || amount) {
        tmk_cell_add_(cell, amount);
    }
}

/* The first cell is the sum, and `bin` picks among the counts after it. */
TMK_INLINE_ void tmk_observe_(uint32_t cell, uint64_t value, uint32_t bin) {
    uint64_t *cells = tmk_thread_.cells;
    if (TMK_LIKELY_(cells)) {
        tmk_cell_add_any_(cells + cell, value);
        tmk_cell_add_(cells + cell + 1 + bin, 1);
    } else {
        tmk_add_slowly_(cell, value);
        tmk_add_slowly_(cell + 1 + bin, 1);
    }
}

TMK_INLINE_ uint32_t tmk_at_most_(uint64_t value, uint32_t most) {
    return value < most ? (uint32_t)value : most;
}

TMK_INLINE_ uint32_t tmk_bit_length_(uint64_t value) {
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

TMK_INLINE_ void tmk_class_add_(uint32_t cell, uint64_t admin, uint64_t goods, uint64_t slop) {
    const uint64_t words = admin + goods + slop;
    const uint32_t bin = TMK_LIKELY_(words <= 16)
                             ? (uint32_t)words
                             : tmk_at_most_(12 + tmk_bit_length_(words - 1), 32);
    uint64_t *cells = tmk_thread_.cells;
    if (TMK_LIKELY_(cells)) {
        tmk_cell_add_any_(cells + cell, admin);
        tmk_cell_add_any_(cells + cell + 1, goods);
        tmk_cell_add_any_(cells + cell + 2, slop);
        tmk_cell_add_(cells + cell + 3 + bin, 1);
    } else {
        tmk_add_slowly_(cell, admin);
        tmk_add_slowly_(cell + 1, goods);
        tmk_add_slowly_(cell + 2, slop);
        tmk_add_slowly_(cell + 3 + bin, 1);
    }
}

TMK_END_C_

#define TMK_ADD_TO_(site, ...)                                                                     \
    do {                                                                                           \
        (void)site##_is_counter_;                                                                  \
        TMK_WHEN_ON_(1, site, tmk_add_(tmk_state_, __VA_ARGS__));                                  \
    } while (0)

#define TMK_DECLARE_CELLS_(site, class, name, group, identity, parameters, description)            \
    TMK_SITE_(site, class "." name "." group identity,                                             \
              class "\t" name "\tcounter\tgroup " group parameters "\n" description)

#define TMK_OBSERVER_(site, bin)                                                                   \
    TMK_INLINE_ void site##_observe_(uint32_t tmk_cell_, uint64_t tmk_value_) {                    \
        tmk_observe_(tmk_cell_, tmk_value_, bin);                                                  \
    }

#endif
