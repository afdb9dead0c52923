/* One executable or shared object, with all that this machine knows of its symbols. */
#pragma once

#include "model/profile.h"
#include "read/symbols/scopes.h"

struct module;

struct module *module_open(const char *path, const char *identity);
void module_free(struct module *module);

/* Why it cannot be used, as a phrase, or NULL. */
const char *module_problem(const struct module *module);

/* Gives each query's place at least one frame, which is empty if nothing is known. */
void module_resolve(struct module *module, struct profile *profile, struct query *queries,
                    size_t count);
