// Prints bindings/python/blitray/structs.py: the header's constants as enums, and its structs as dataclasses.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "abi/spelling.h"
#include "abi/struct_map.h"

namespace blitray {
namespace {

constexpr Section kMappedSections[] = {Section::node,   Section::material, Section::texture, Section::light,
                                       Section::camera, Section::render,   Section::fog,     Section::environment};

std::string float_text(const std::byte* bytes) {
    float number = 0;
    memcpy(&number, bytes, sizeof number);
    const std::string text = fmt::format("{}", number);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

// "Type = default".
std::string declaration(const LayoutField& field, const Field* key, const std::byte* bytes) {
    int32_t whole = 0;
    memcpy(&whole, bytes, sizeof whole);
    if (!field.constants.empty()) {
        const ConstantGroup& group = *std::ranges::find(constant_groups(), field.constants, &ConstantGroup::type);
        return fmt::format("{0} = {0}.{1}", class_name(group.type), member_name(group.constants.at(whole), group));
    }
    if (key != nullptr && key->kind == FieldKind::flag) return whole != 0 ? "bool = True" : "bool = False";
    if (field.type == "int32_t") return whole == kNone ? "int = NONE" : fmt::format("int = {}", whole);
    if (field.type == "uint64_t") return "UInt64 = 0";
    if (field.type == "uint32_t") return field.count == 1 ? "UInt32 = 0" : "Reserved = (0, 0, 0)";
    if (field.size == sizeof(float)) return "float = " + float_text(bytes);
    std::vector<std::string> numbers;
    for (size_t i = 0; i < field.size; i += sizeof(float)) numbers.push_back(float_text(bytes + i));
    if (field.count == 1) return fmt::format("{} = ({})", class_name(field.type), fmt::join(numbers, ", "));
    if (key != nullptr && key->kind == FieldKind::distortion) return "Coefficients = ()";
    const auto row = [&](size_t i) {
        return fmt::format("({})", fmt::join(&numbers[4 * i], &numbers[4 * i] + 4, ", "));
    };
    return fmt::format("Matrix = ({}, {}, {})", row(0), row(1), row(2));
}

// Where an editor shows it: in a string beneath the field.
void print_help(const Field& key) {
    constexpr size_t kLongestLine = 106;
    std::string help = fmt::format("{}{}", key.help, key.unit.empty() ? "" : fmt::format(" In {}.", key.unit));
    if (help.size() > kLongestLine) help.replace(help.rfind(' ', kLongestLine), 1, "\n    ");
    fmt::print("    \"\"\"{}\"\"\"\n", help);
}

void print_struct(const StructLayout& layout) {
    std::vector<std::byte> defaults(layout.size);
    const FieldTable* keys = nullptr;
    for (const Section section : kMappedSections) {
        if (StructMap::of(section).layout().name != layout.name) continue;
        StructMap::of(section).write_default(defaults.data(), defaults.size());
        keys = &fields_in(section);
    }
    fmt::print("\n\n@dataclass(frozen=True, kw_only=True)\nclass {}({}):\n    c_name = \"{}\"\n",
               class_name(layout.name), layout.name == "blitray_camera" ? "Calibratable" : "Struct", layout.name);
    for (const LayoutField& field : layout.fields) {
        const Field* key = keys == nullptr ? nullptr : find_field(*keys, field.name);
        fmt::print("    {}: {}\n", field.name, declaration(field, key, &defaults[field.offset]));
        if (key != nullptr) print_help(*key);
    }
}

}  // namespace
}  // namespace blitray

int main() {
    using namespace blitray;
    fmt::print(R"("""The constants and structs of blitray/structs.h. Written by tools/python_structs.cpp."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag

from .calibration import Calibratable
from .layout import Coefficients, Matrix, Reserved, Struct, UInt32, UInt64, Vec2, Vec3, Vec4

NONE = -1
)");
    for (const ConstantGroup& group : constant_groups()) {
        fmt::print("\n\nclass {}({}):\n", class_name(group.type),
                   group.type.ends_with("_flags") ? "IntFlag" : "IntEnum");
        for (const Constant& constant : group.constants)
            fmt::print("    {} = {}\n", member_name(constant, group), constant.value);
    }
    for (const StructLayout& layout : public_layouts()) {
        if (!layout.name.starts_with("blitray_vec")) print_struct(layout);
    }
}
