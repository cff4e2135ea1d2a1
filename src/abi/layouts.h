// The structs and constants of blitray/structs.h as data, beside those of kernels/layout.h.
#pragma once

#include <cstdint>

#include "abi/layout_table.h"

namespace blitray {

struct Constant {
    std::string name;
    int32_t value;
};

struct ConstantGroup {
    std::string type;  // its typedef
    std::vector<Constant> constants;
};

// In the header's order.
const std::vector<StructLayout>& public_layouts();
const std::vector<ConstantGroup>& constant_groups();

// The public ones, and then the device's.
const std::vector<StructLayout>& all_layouts();

// Throws for an unknown name.
const StructLayout& layout_named(std::string_view name);

// Throws unless a struct of that size ends where one of the layout's fields does, as that of an older header would.
void require_known_size(const StructLayout& layout, size_t size);

}  // namespace blitray
