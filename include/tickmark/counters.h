/* Counters: exact totals that cost an addition and write no record. */
#ifndef TICKMARK_COUNTERS_H
#define TICKMARK_COUNTERS_H

#include <tickmark/detail/cells.h>

/* Declares a counter. Its kind is `counter`. Each thread adds to a copy of its own, and readers
   add the copies up. */
#define TMK_COUNTER(name, description)                                                             \
    TMK_SITE_(tmk_site_##name, "counter." #name, "counter\t" #name "\tcounter\n" description)      \
    enum { tmk_site_##name##_is_counter_ };

#define TMK_TICK(name) TMK_ADD_TO_(tmk_site_##name, 1)
#define TMK_ADD(name, ...) TMK_ADD_TO_(tmk_site_##name, __VA_ARGS__)

#define TMK_ADD_TO_(site, ...)                                                                     \
    do {                                                                                           \
        (void)site##_is_counter_;                                                                  \
        TMK_WHEN_ON_(1, site, tmk_add_(tmk_state_, __VA_ARGS__));                                  \
    } while (0)

#endif
