/* Interned strings, labels and thread names. They are kept, because each new trace needs them. */
#pragma once

#include "format/declaration.h"
#include "record/state.h"

void tmk_names_announce(void);
/* Gives the trace the calling thread's name, unless it has it. */
void tmk_names_announce_thread(void);

/* These need no section. The text's bytes are NULL for 0, and a cut text is one byte too long. */
struct slice tmk_string_text(uint64_t string);
tmk_string tmk_label_of(uint64_t address);
