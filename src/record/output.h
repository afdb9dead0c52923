/* Where the trace goes, and its status. */
#pragma once

#include "format/layout.h"

enum sink { SINK_NONE, SINK_FILE, SINK_PIPE, SINK_FUNCTION };

/* Begins the trace, and returns 0 or an errno value. `first` tries for the path itself, and gives
   EEXIST if an earlier recorder has it. */
int tmk_output_open(bool first, uint64_t process_flags);
/* Writes nothing, so it also suits a forked child. */
void tmk_output_close(void);

enum sink tmk_output_sink(void);
const char *tmk_output_name(void);

static inline bool output_is_sequential(void) { return tmk_output_sink() > SINK_FILE; }

/* Unlocked: takes the next bytes of the file, and writes whole chunks there. The write returns 0 or
   an errno value; the first failure also prints a warning. A sequential output takes one write at a
   time, and ignores the offset. */
uint64_t tmk_output_reserve(size_t size);
int tmk_output_write(const void *chunks, size_t size, uint64_t offset);

/* Copies whole pages to the file, after `prefix`, and maps them from there. False if they stay
   private memory. */
bool tmk_output_make_live(void *pages, size_t size, const void *prefix, size_t prefix_size);

struct status_chunk *tmk_status(void);
bool tmk_status_is_live(void);
/* Needs no section. */
void tmk_status_lose(uint64_t events);
/* Also notes whether memory has run short. */
struct clock_pair tmk_status_refresh_clock(void);
