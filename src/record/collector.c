/* The record of a finished collection. */
#include "record/counters.h"
#include "record/sites.h"

void tmk_collection_record(const struct tmk_collection *collection) {
    const uint32_t header = LOAD(tmk_own_sites[SITE_COLLECTION].state);
    tmk_survivors_flush();
    if (!header || !collection) {
        return;
    }
    const struct tmk_value_ values[] = {
        tmk_from_string_(collection->reason),
        tmk_from_unsigned_(collection->generation),
        tmk_from_unsigned_(collection->heap_bytes),
        tmk_from_unsigned_(collection->live_bytes),
        tmk_from_unsigned_(collection->allocated_bytes),
        tmk_from_unsigned_(collection->copied_bytes),
        tmk_from_unsigned_(collection->promoted_bytes),
    };
    tmk_emit_with_strings_(header, values);
    tmk_counters_sample();
}
