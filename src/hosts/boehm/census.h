/* What the heap profiler adds to a collection. The adapter that records only pauses lacks it. */
#pragma once

#include <stdint.h>

/* Notes the survivors of the collection that has just ended, and returns their bytes or
   TMK_UNKNOWN. Call it under the allocator's lock, with the threads running, outside the pause. */
__attribute__((weak, visibility("hidden"))) uint64_t census_take(void);
