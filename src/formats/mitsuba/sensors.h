// Mitsuba's sensors, with their films and samplers.
#pragma once

#include "formats/mitsuba/plugins.h"

namespace blitray {

// The first one also gives the picture's size, filter and samples.
void add_mitsuba_sensor(const Plugin& sensor, Assembly& assembly);

}  // namespace blitray
