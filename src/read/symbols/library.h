/* Tells the standard libraries of C, C++ and Rust from the program that calls them. */
#pragma once

#include "model/profile.h"

/* Sets `library_frames` and `passed_over` in native places, by the rule in docs/symbols.md. */
void library_mark_places(struct profile *profile);
