/* The exports of heap profiles and call counts. */
#pragma once

#include "cli/export.h"

exporter export_pprof, export_folded;
