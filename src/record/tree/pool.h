/* Memory for the regions' tables. Free neighbours join, or else regions that grow side by side
   would leave behind as much in outgrown tables as they use. */
#pragma once

#include <stdint.h>

/* A table has 2 to the power of its order words, and is aligned to its size. */
enum { LEAST_ORDER = 1, ORDER_LIMIT = 16 };

/* Gives zeros, or NULL. */
uint64_t *tmk_pool_take(unsigned order);
void tmk_pool_give_back(uint64_t *table, unsigned order);

/* The most that has been in use at once, since none goes back to the system. */
uint64_t tmk_pool_bytes(void);

void tmk_pool_forked(void);
