/* Places in a program, which name functions, call points and allocation points. */
#ifndef TICKMARK_PLACES_H
#define TICKMARK_PLACES_H

#include <tickmark/detail/compiler.h>

TMK_BEGIN_C_

/* 0 is an unknown place. Equal arguments give equal places, which stay valid for the life of the
   process and its forks, so make each once and keep it. They can be made before tmk_start. Past
   524,285 places and types, further ones share one. */
typedef uint32_t tmk_place;

/* A line of `function`, or the function itself by its first line. Either text may be NULL. */
TMK_API_ tmk_place tmk_place_in_source(const char *function, const char *file, uint32_t line);

/* An instruction of native code, which readers look up in its executable or shared object. For a
   call point, pass the return address less 1. Before glibc 2.35, takes the dynamic linker's lock.
 */
TMK_API_ tmk_place tmk_place_in_code(uintptr_t address);

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_place_in_source(...) TMK_NEVER_VALUE_(tmk_place, tmk_place_in_source(__VA_ARGS__))
#define tmk_place_in_code(address) TMK_NEVER_VALUE_(tmk_place, tmk_place_in_code(address))
#endif

#endif
