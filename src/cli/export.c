/* tickmark export */
#include "cli/commands.h"

#include <stdio.h>

int export_command(int count, char **arguments) {
    (void)count;
    fprintf(stderr, "tickmark: '%s' is not built yet\n", arguments[0]);
    return STATUS_UNUSABLE;
}
