/* One step from a frame to its caller, by any row that a table can hold. It reads the table each
   time, so it is for the few frames that have no simple rule. */
#pragma once

#include "bounds.h"
#include "table.h"

struct registers {
    uintptr_t values[REGISTER_COUNT];
    uint32_t known; /* a bit for each */
};

/* Returns false if the caller cannot be found. The pc of an interrupted frame is given plus 1, as
   if it were a return address. */
bool step_out(struct registers *registers, struct bounds *bounds);
