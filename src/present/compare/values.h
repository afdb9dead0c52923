/* A figure of any unit, for people and for JSON. */
#pragma once

#include "analyse/compare/figures.h"
#include "present/json.h"
#include "present/units.h"

struct quantity value_text(long double value, enum unit unit);

/* With its sign. Fractions differ by points. */
struct quantity difference_text(long double difference, enum unit unit);

/* Every digit, in the unit of JSON. */
struct quantity exact_text(long double value, enum unit unit);

/* An integer if it is one. NULL if it is not finite. */
json_object *new_value(long double value);

void put_unit(json_object *object, enum unit unit);
