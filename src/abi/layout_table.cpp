#include "abi/layout_table.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "kernels/layout.h"

namespace blitray {
namespace {

template <class T>
constexpr const char* kTypeName = nullptr;

#define BLITRAY_NAME_TYPE(Type, size) \
    template <>                       \
    [[maybe_unused]] constexpr const char* kTypeName<Type> = #Type;
BLITRAY_FOR_EACH_STRUCT(BLITRAY_NAME_TYPE)
BLITRAY_NAME_TYPE(float, 4)
BLITRAY_NAME_TYPE(int32_t, 4)
BLITRAY_NAME_TYPE(uint32_t, 4)
BLITRAY_NAME_TYPE(uint16_t, 2)
BLITRAY_NAME_TYPE(uint8_t, 1)

template <class Member>
LayoutField field_of(const char* name, size_t offset) {
    return {name, kTypeName<std::remove_extent_t<Member>>, std::max<size_t>(std::extent_v<Member>, 1), offset,
            sizeof(Member)};
}

template <class T>
std::string scalar_text(const std::byte* bytes) {
    T value;
    memcpy(&value, bytes, sizeof value);
    return fmt::format("{}", value + T{0});
}

}  // namespace

const std::vector<StructLayout>& struct_layouts() {
    static const std::vector<StructLayout> layouts = [] {
#define BLITRAY_LIST_STRUCT(Type, size) {#Type, sizeof(Type), {}},
        std::vector<StructLayout> all = {BLITRAY_FOR_EACH_STRUCT(BLITRAY_LIST_STRUCT)};
#define BLITRAY_LIST_FIELD(Type, field, offset)        \
    std::ranges::find(all, #Type, &StructLayout::name) \
        ->fields.push_back(field_of<decltype(Type::field)>(#field, offsetof(Type, field)));
        BLITRAY_FOR_EACH_FIELD(BLITRAY_LIST_FIELD)
        return all;
    }();
    return layouts;
}

const StructLayout* find_layout(std::string_view name) {
    const auto found = std::ranges::find(struct_layouts(), name, &StructLayout::name);
    return found == struct_layouts().end() ? nullptr : &*found;
}

std::string field_values_text(const LayoutField& field, const void* bytes) {
    const size_t size = field.size / field.count;
    auto text_of = size == 1 ? scalar_text<uint8_t> : (size == 2 ? scalar_text<uint16_t> : scalar_text<uint32_t>);
    if (field.type == "float") text_of = scalar_text<float>;
    if (field.type == "int32_t") text_of = scalar_text<int32_t>;
    std::string text;
    for (size_t i = 0; i < field.count; ++i)
        text += (i == 0 ? "" : ", ") + text_of(static_cast<const std::byte*>(bytes) + field.offset + i * size);
    return text;
}

}  // namespace blitray
