// What `blitray layout` prints.
#pragma once

#include <string>

namespace blitray {

std::string layout_as_table();
std::string layout_as_json();
std::string layout_as_csharp();
std::string layout_as_java();

}  // namespace blitray
