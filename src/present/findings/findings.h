/* Findings in a report. */
#pragma once

#include "analyse/findings/findings.h"
#include "present/json.h"

/* A section, or nothing if there are none. */
void print_findings(const struct findings *findings, FILE *out);

/* The key `findings`, whose list may be empty. */
void put_findings(json_object *report, const struct findings *findings);
