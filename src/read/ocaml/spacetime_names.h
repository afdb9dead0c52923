/* Function names for a Spacetime profile, which holds only addresses. */
#pragma once

#include "read/ocaml/spacetime_code.h"

/* Names every place of the profile that lies in a function of the executable. Fails if that is not
   the program that wrote the profile. */
bool spacetime_name_functions(const struct spacetime_code *code, const char *executable,
                              GError **error);
