/* A count of the live objects that uses neither the collector nor tickmark, to check them by. */
#pragma once

#include "object.h"

/* Prints a line of JSON: the objects of each shape that the roots can reach. */
void census_print(const value *bottom, const value *top);
