// The structs of kernels/layout.h as data: each field's name, type and offset.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace blitray {

struct LayoutField {
    std::string name;
    std::string type;  // "float", a fixed-width integer such as "uint32_t", or one of the structs
    size_t count;      // above 1 for an array
    size_t offset;
    size_t size;              // of the whole field
    std::string constants{};  // the type that names its values, if one does
};

struct StructLayout {
    std::string name;
    size_t size;
    std::vector<LayoutField> fields;
};

// A struct comes after those that it contains.
const std::vector<StructLayout>& struct_layouts();

// Null for a scalar type.
const StructLayout* find_layout(std::string_view name);

// The numbers of a field of scalars, in the struct that starts at `bytes`.
std::string field_values_text(const LayoutField& field, const void* bytes);

}  // namespace blitray
