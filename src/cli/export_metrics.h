/* Metrics for Prometheus and its like, written once or kept fresh while a program runs. */
#pragma once

#include "cli/export.h"

exporter export_openmetrics;
exporter export_prometheus;
