/* Families of figures, as bits, by which a warning says what it puts in doubt. */
#pragma once

enum warning_scope {
    SCOPE_NONE = 0,
    SCOPE_PAUSES = 1 << 0, /* and the collector's share and utilisation */
    SCOPE_PHASES = 1 << 1,
    SCOPE_DURATION = 1 << 2,
    SCOPE_COLLECTIONS = 1 << 3,
    SCOPE_MEMORY = 1 << 4, /* totals of what was allocated and live */
    SCOPE_SITES = 1 << 5,  /* how those are divided */
    SCOPE_CALLS = 1 << 6,
    SCOPE_COUNTERS = 1 << 7,
    SCOPE_GAUGES = 1 << 8,
    SCOPE_EVENTS = 1 << 9,
    SCOPE_ALL = (1 << 10) - 1,
};
