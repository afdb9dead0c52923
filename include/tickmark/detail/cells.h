/* The inline half of counting. Each thread has a table of cells that covers every counter. */
#ifndef TICKMARK_DETAIL_CELLS_H
#define TICKMARK_DETAIL_CELLS_H

#include <tickmark/detail/site.h>

TMK_BEGIN_C_

/* Gives the calling thread its table, and adds to it. */
TMK_API_ __attribute__((cold)) void tmk_add_slowly_(uint32_t cell, uint64_t amount);

TMK_INLINE_ void tmk_cell_add_(uint64_t *cell, uint64_t amount) {
#if defined(__x86_64__) && !defined(__clang_analyzer__)
    /* One instruction, so that a signal handler's tick cannot fall inside it. */
    __asm__("add{q %1, %0| %0, %1}" : "+m"(*cell) : "er"(amount) : "cc");
#else
    __atomic_store_n(cell, __atomic_load_n(cell, __ATOMIC_RELAXED) + amount, __ATOMIC_RELAXED);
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

TMK_END_C_

#endif
