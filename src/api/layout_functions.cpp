// The C functions that describe and check the structs.
#include <algorithm>

#include <fmt/format.h>

#include "abi/layouts.h"
#include "api/boundary.h"

using namespace blitray;

int32_t blitray_struct_count() { return static_cast<int32_t>(all_layouts().size()); }

blitray_status blitray_describe_struct(int32_t index, const char** name, size_t* size, int32_t* field_count) {
    return guarded(__func__, [&](Warnings&) {
        require_index(index, std::ssize(all_layouts()), "structs");
        const StructLayout& layout = all_layouts()[index];
        put_if_wanted(name, layout.name.c_str());
        put_if_wanted(size, layout.size);
        put_if_wanted<int32_t>(field_count, layout.fields.size());
    });
}

blitray_status blitray_describe_field(const char* struct_name, int32_t index, const char** name, const char** type,
                                      int32_t* count, size_t* offset, size_t* size) {
    return guarded(__func__, [&](Warnings&) {
        const StructLayout& layout = layout_named(non_null(struct_name, "struct_name"));
        require_index(index, std::ssize(layout.fields), "fields");
        const LayoutField& field = layout.fields[index];
        put_if_wanted(name, field.name.c_str());
        put_if_wanted(type, field.type.c_str());
        put_if_wanted<int32_t>(count, field.count);
        put_if_wanted(offset, field.offset);
        put_if_wanted(size, field.size);
    });
}

blitray_status blitray_check_struct(const char* struct_name, size_t size) {
    return guarded(__func__,
                   [&](Warnings&) { require_known_size(layout_named(non_null(struct_name, "struct_name")), size); });
}

blitray_status blitray_check_field(const char* struct_name, const char* field, size_t offset, size_t size) {
    return guarded(__func__, [&](Warnings&) {
        const StructLayout& layout = layout_named(non_null(struct_name, "struct_name"));
        const std::string name = non_null(field, "field");
        // An older binding's spare room may have been put to use since.
        if (name.starts_with("reserved") || name.starts_with("padding")) {
            if (std::ranges::count(layout.fields, offset, &LayoutField::offset) > 0) return;
        }
        const auto found = std::ranges::find(layout.fields, name, &LayoutField::name);
        if (found == layout.fields.end())
            throw Error(fmt::format("in blitray {}, {} has no field '{}'", BLITRAY_VERSION, layout.name, name));
        if (found->offset != offset || found->size != size) {
            throw Error(fmt::format("{}.{} has {} bytes at offset {}, but the binding has {} at {}", layout.name, name,
                                    found->size, found->offset, size, offset));
        }
    });
}
