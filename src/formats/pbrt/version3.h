// What pbrt-v3 names differently. Only its commonest materials are carried over.
#pragma once

#include "formats/foreign/parameters.h"

namespace blitray {

// Renames a material of version 3 and its parameters, and returns whether it is one.
bool upgrade_material(std::string& type, Parameters& parameters);

}  // namespace blitray
