/* Switches sites on and off, by module, kind and pause. */
#pragma once

#include "record/state.h"

/* The library's own declarations. */
enum { SITE_COLLECTION, SITE_MARK, OWN_SITE_COUNT };
extern struct tmk_site_ tmk_own_sites[OWN_SITE_COUNT];

/* Sets every kind from a list such as "all,-a". */
void tmk_kinds_choose(const char *list);

/* Brings every site in line with the session. */
void tmk_sites_update(void);

/* Those of `enum process_flag` that say what is being recorded now. */
uint64_t tmk_sites_process_flags(void);
