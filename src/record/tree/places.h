/* Places, object types and code objects. They are kept, because each new trace needs them. */
#pragma once

#include "format/tree.h"

/* Needs no section: whether a host can have been given this number. */
bool tmk_place_exists(uint32_t number);

void tmk_places_announce(void);
