#include "cli/run_mps.h"

/* Every figure of a report needs only these. The other two kinds have an event for each reference
   and each object. */
#define KINDS "Arena Pool Trace Seg User"

void *run_mps_prepare(struct foreign_run *run) {
    char **environment = g_environ_setenv(*run->environment, "MPS_TELEMETRY_CONTROL", KINDS, FALSE);
    const char *chosen = g_environ_getenv(environment, "MPS_TELEMETRY_FILENAME");
    if (chosen) {
        foreign_run_adopt(run, chosen);
    } else {
        g_autofree char *path = g_strconcat(run->stem, ".mps", NULL);
        environment = g_environ_setenv(environment, "MPS_TELEMETRY_FILENAME", path, TRUE);
    }
    *run->environment = environment;
    return NULL;
}
