/* The names of C++ and Rust functions, as their programmers wrote them. */
#pragma once

/* Returns a new string without parameters or hash, or NULL if `name` is not a mangled one. */
char *demangle(const char *name);
