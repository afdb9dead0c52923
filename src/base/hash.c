#include "base/hash.h"

#include <glib.h>
#include <pthread.h>

uint64_t hash_multiplier;

static void choose_multiplier(void) {
    hash_multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
}

void hash_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_multiplier);
}
