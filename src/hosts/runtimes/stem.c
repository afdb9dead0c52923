#include "stem.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static char stem[PATH_MAX];

/* A copy, since the host may clear its environment. It is made before the folder's other
   constructors run. */
__attribute__((constructor(101))) static void find_stem(void) {
    const char *given = secure_getenv("TICKMARK_STEM");
    if (given && strlen(given) < sizeof stem)
        memcpy(stem, given, strlen(given) + 1);
}

const char *stem_path(void) { return stem; }

const char *stem_name(void) {
    const char *slash = strrchr(stem, '/');
    return slash ? slash + 1 : NULL;
}
