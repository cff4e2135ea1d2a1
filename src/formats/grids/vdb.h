// OpenVDB and NanoVDB files. The program blitray-vdb reads them, since those libraries are large, and trust their
// input.
#pragma once

#include "formats/loading.h"

namespace blitray {

// Of those that hold numbers or colours.
std::vector<std::string> vdb_grid_names(const std::filesystem::path& file, Loading& loading);

// As the bytes of a .bricks file.
Bytes vdb_bricks(const std::filesystem::path& file, const std::string& name, Loading& loading);

}  // namespace blitray
