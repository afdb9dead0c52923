/* The abstract machine, which runs the instructions of program.h. */
#pragma once

#include "program.h"

/* Calls a function of one parameter, and gives its result, evaluated as far as its outermost
   constructor. */
value machine_run(const struct shape *function, value argument);
