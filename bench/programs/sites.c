/* One function for each event, with nothing in it but the site, to be disassembled. */
#include "recorders/tickmark_events.h"

void site_allocate(uintptr_t pool, uintptr_t base, uint64_t size) {
    TMK_EMIT(allocate, pool, base, size);
}

void site_release(uintptr_t pool, uintptr_t base) { TMK_EMIT(release, pool, base); }

void site_copy(uintptr_t from, uintptr_t to, uint64_t size, uint32_t age, bool promoted) {
    TMK_EMIT(copy, from, to, size, age, promoted);
}

void site_safepoint(void) { TMK_EMIT(safepoint); }

void site_occupancy(uint32_t pool, double share) { TMK_EMIT(occupancy, pool, share); }

void site_resize(const char *reason, int64_t change) { TMK_EMIT(resize, reason, change); }
