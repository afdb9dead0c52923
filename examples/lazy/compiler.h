/* Turns syntax into the shapes and instructions of program.h. */
#pragma once

#include "program.h"
#include "syntax.h"

/* Gives the program's `main`. */
const struct shape *compile_program(const struct syntax *file);
