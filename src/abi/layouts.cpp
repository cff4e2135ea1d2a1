#include "abi/layouts.h"

#include <algorithm>

#include <blitray/structs.h>
#include <fmt/format.h>

#include "scene/error.h"

namespace blitray {
namespace {

struct HeaderContents {
    std::vector<StructLayout> layouts;
    std::vector<ConstantGroup> groups;

    HeaderContents() {
#define BLITRAY_PUBLIC_STRUCT(Struct) add_struct(#Struct, sizeof(Struct));
#define BLITRAY_PUBLIC_FIELD(Struct, Type, field) \
    add_field(#field, #Type, sizeof(Type), offsetof(Struct, field), sizeof(Struct::field));
#define BLITRAY_PUBLIC_ENUM(Type) add_group(#Type);
#define BLITRAY_PUBLIC_CONSTANT(name) add_constant(#name, name);
#include "public_structs.inc"
    }

    void add_struct(const char* name, size_t size) { layouts.push_back({name, size, {}}); }
    void add_group(const char* type) { groups.push_back({type, {}}); }
    void add_constant(const char* name, int32_t value) { groups.back().constants.push_back({name, value}); }
    void add_field(const char* name, const char* type, size_t type_size, size_t offset, size_t size) {
        const bool is_choice = std::ranges::count(groups, type, &ConstantGroup::type) > 0;
        layouts.back().fields.push_back(
            {name, is_choice ? "int32_t" : type, size / type_size, offset, size, is_choice ? type : ""});
    }
};

const HeaderContents& header_contents() {
    static const HeaderContents contents;
    return contents;
}

}  // namespace

const std::vector<StructLayout>& public_layouts() { return header_contents().layouts; }
const std::vector<ConstantGroup>& constant_groups() { return header_contents().groups; }

const std::vector<StructLayout>& all_layouts() {
    static const std::vector<StructLayout> layouts = [] {
        std::vector<StructLayout> all = public_layouts();
        all.insert(all.end(), struct_layouts().begin(), struct_layouts().end());
        return all;
    }();
    return layouts;
}

const StructLayout& layout_named(std::string_view name) {
    const auto found = std::ranges::find(all_layouts(), name, &StructLayout::name);
    if (found != all_layouts().end()) return *found;
    std::vector<std::string_view> names;
    for (const StructLayout& layout : all_layouts()) names.emplace_back(layout.name);
    throw Error(fmt::format("no struct is named '{}'{}", name, suggestion(name, names)));
}

void require_known_size(const StructLayout& layout, size_t size) {
    if (size > layout.size) {
        throw Error(fmt::format("the size is {}, but a {} has {} bytes: it is another struct, or from a newer blitray",
                                size, layout.name, layout.size));
    }
    for (const LayoutField& field : layout.fields) {
        if (size == field.offset + field.size) return;
        if (size < field.offset + field.size) {
            throw Error(fmt::format("the size is {}, which cuts off the field '{}'; a {} has {} bytes", size,
                                    field.name, layout.name, layout.size));
        }
    }
}

}  // namespace blitray
