// A field's value as a scene file spells it.
#pragma once

#include "scene/fields.h"

namespace blitray {

void append_utf8(std::string& text, uint32_t code);

// In quotes, valid as both TOML and JSON whatever the text holds. Bytes that are not UTF-8 are taken as Latin-1.
std::string quote(std::string_view text);

// Numbers take their shortest form that reads back the same. `scene` gives the names of what is referred to.
std::string field_text(const Field& field, const void* storage, const Scene& scene);

}  // namespace blitray
