// A field's value as a scene file spells it.
#pragma once

#include "scene/fields.h"

namespace blitray {

// Numbers take their shortest form that reads back the same. `scene` gives the names of what is referred to.
std::string field_text(const Field& field, const void* storage, const Scene& scene);

}  // namespace blitray
