/* Counters: exact totals that cost an addition and write no record. Each thread adds to a copy of
   its own, and readers add the copies up. Their kind is `counter`. */
#ifndef TICKMARK_COUNTERS_H
#define TICKMARK_COUNTERS_H

#include <tickmark/detail/cells.h>
#include <tickmark/places.h>

/* Declares a counter, alone or in a group. Reports give each member's share of its group. */
#define TMK_COUNTER(name, description)                                                             \
    TMK_SITE_(tmk_site_##name, "counter." #name, "counter\t" #name "\tcounter\n" description)      \
    enum { tmk_site_##name##_is_counter_ };

#define TMK_COUNTER_IN(name, group, description)                                                   \
    TMK_DECLARE_CELLS_(tmk_site_##name, "counter", #name, #group, "", "", description)             \
    enum { tmk_site_##name##_is_counter_ };

#define TMK_TICK(name) TMK_ADD_TO_(tmk_site_##name, 1)
#define TMK_ADD(name, ...) TMK_ADD_TO_(tmk_site_##name, __VA_ARGS__)

/* Declares a total: the count and sum of some values, and so their average. */
#define TMK_TOTAL(name, group, description)                                                        \
    TMK_DECLARE_CELLS_(tmk_site_##name, "total", #name, #group, "", "", description)               \
    TMK_OBSERVER_(tmk_site_##name, 0)

/* Declares a total that also counts its values in `bins` bins of equal `width`, from 0 up, and a
   last bin for all greater ones. Both are integer literals, and `bins` is at most 1,024. */
#define TMK_HISTOGRAM(name, group, description, bins, width)                                       \
    TMK_STATIC_ASSERT_(TMK_JOIN_(bins, u) - 1 < 1024 && TMK_JOIN_(width, u) > 0,                   \
                       #name " needs 1 to 1024 bins, of a width above 0");                         \
    TMK_DECLARE_CELLS_(tmk_site_##name, "histogram", #name, #group,                                \
                       "." TMK_QUOTE_(bins) "." TMK_QUOTE_(width),                                 \
                       "\tbins " TMK_QUOTE_(bins) "\twidth " TMK_QUOTE_(width), description)       \
    TMK_OBSERVER_(tmk_site_##name, tmk_at_most_(tmk_value_ / (width), bins))

/* The same with bins of 0, 1, 2 to 3, 4 to 7, and so on. */
#define TMK_LOG_HISTOGRAM(name, group, description)                                                \
    TMK_DECLARE_CELLS_(tmk_site_##name, "log_histogram", #name, #group, "", "", description)       \
    TMK_OBSERVER_(tmk_site_##name, tmk_bit_length_(tmk_value_))

/* Adds one unsigned value to a total or histogram. */
#define TMK_OBSERVE(name, ...)                                                                     \
    TMK_WHEN_ON_(1, tmk_site_##name, tmk_site_##name##_observe_(tmk_state_, __VA_ARGS__))

/* Declares a class of objects, such as thunks. */
#define TMK_ALLOCATION_CLASS(name, description)                                                    \
    TMK_SITE_(tmk_site_##name, "class." #name, "class\t" #name "\tcounter\n" description)          \
    enum { tmk_site_##name##_is_class_ };

/* Counts one object of a class, its words of header, payload and padding, and its size. */
#define TMK_CLASS_ALLOCATE(name, admin, goods, slop)                                               \
    do {                                                                                           \
        (void)tmk_site_##name##_is_class_;                                                         \
        TMK_WHEN_ON_(1, tmk_site_##name, tmk_class_add_(tmk_state_, admin, goods, slop));          \
    } while (0)

TMK_BEGIN_C_

/* The counters of one piece of code that is known only at run time. */
struct tmk_code {
    uint32_t cell_;
};

/* Equal places give equal results, which stay valid for the life of the process and its forks.
   Works before tmk_start too. Past about 130,000, further ones share one entry. */
TMK_API_ struct tmk_code tmk_code_register(tmk_place function);

TMK_SITE_(tmk_site_tmk_code, "code", "code\tcode_objects\tcounter\nCounters by code object")

TMK_END_C_

#define TMK_CODE_ENTER(code) TMK_WHEN_ON_(1, tmk_site_tmk_code, tmk_add_((code).cell_, 1))
#define TMK_CODE_ALLOCATE(code, bytes)                                                             \
    TMK_WHEN_ON_(1, tmk_site_tmk_code, tmk_add_((code).cell_ + 1, bytes))

#if TMK_LEVEL == 0
#define tmk_code_register(function) TMK_NEVER_VALUE_(struct tmk_code, tmk_code_register(function))
#endif

#endif
