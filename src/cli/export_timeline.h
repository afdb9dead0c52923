/* The exports that show a trace over time. */
#pragma once

#include "cli/export.h"

exporter export_perfetto, export_chrome, export_ctf;
