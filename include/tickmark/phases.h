/* Phases: named spans of a collector's work. */
#ifndef TICKMARK_PHASES_H
#define TICKMARK_PHASES_H

#include <tickmark/detail/site.h>

#define TMK_PAUSE 1      /* the program stands still during this phase */
#define TMK_CONCURRENT 2 /* it runs beside the program, nests in nothing, and may end anywhere */

/* Declares a phase; `flag` is TMK_PAUSE, TMK_CONCURRENT or 0. Its kind is `phase`. */
#define TMK_PHASE(name, flag, description)                                                         \
    TMK_DECLARE_PHASE_(tmk_site_##name, TMK_JOIN_(TMK_PHASE_CLASS_, flag), #name, description)

/* Phases nest within a thread. A concurrent one may be ended by another thread. */
#define TMK_BEGIN(name) TMK_PHASE_STEP_(tmk_site_##name, TMK_VARIANT_BEGIN_)
#define TMK_END(name) TMK_PHASE_STEP_(tmk_site_##name, TMK_VARIANT_END_)

/* For collectors that only announce milestones: begins a phase that lasts until the next TMK_NEXT
   beside it, its own TMK_END, or the end of the phase around it. */
#define TMK_NEXT(name) TMK_PHASE_STEP_(tmk_site_##name, TMK_VARIANT_NEXT_)

#define TMK_DECLARE_PHASE_(site, class, name, description)                                         \
    TMK_SITE_(site, class "." name, class "\t" name "\tphase\n" description)                       \
    enum { site##_is_phase_ };

#define TMK_PHASE_STEP_(site, variant)                                                             \
    do {                                                                                           \
        (void)site##_is_phase_;                                                                    \
        TMK_WHEN_ON_(1, site, tmk_phase_step_(tmk_state_ + (variant)));                            \
    } while (0)

TMK_BEGIN_C_
TMK_API_ void tmk_phase_step_(uint32_t header);
TMK_END_C_

#endif
