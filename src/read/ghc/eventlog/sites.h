/* The sites of an eventlog's heap profile: bands, info tables and stacks of cost centres. */
#pragma once

#include "read/ghc/eventlog/log.h"

struct ghc_sites *ghc_sites_new(void);
void ghc_sites_free(struct ghc_sites *sites);

/* The site that a sample of a heap profile is for, which is added if need be. */
uint32_t ghc_sites_find(struct eventlog *log, const struct event *sample);

/* Fails if they are past a limit. */
bool ghc_sites_check(const struct eventlog *log, GError **error);

/* Names all the sites found so far. A program defines far more than its samples use. */
void ghc_sites_define(struct eventlog *log);
