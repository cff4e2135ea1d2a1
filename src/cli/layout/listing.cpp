#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "abi/layouts.h"
#include "cli/layout/declarations.h"

namespace blitray {
namespace {

const char* header_of(const StructLayout& layout) {
    return find_layout(layout.name) == nullptr ? "blitray/structs.h" : "kernels/layout.h";
}

}  // namespace

std::string layout_as_table() {
    std::string text;
    for (const StructLayout& layout : all_layouts()) {
        text += fmt::format("{}{}: {} bytes, in {}\n  offset  size  {:<24}  field\n", text.empty() ? "" : "\n",
                            layout.name, layout.size, header_of(layout), "type");
        for (const LayoutField& field : layout.fields) {
            const std::string type = field.count > 1 ? fmt::format("{}[{}]", field.type, field.count) : field.type;
            text += fmt::format("  {:6}  {:4}  {:<24}  {}{}\n", field.offset, field.size, type, field.name,
                                field.constants.empty() ? "" : " (" + field.constants + ")");
        }
    }
    return text;
}

std::string layout_as_json() {
    using Json = nlohmann::ordered_json;
    Json all = {{"version", BLITRAY_VERSION}, {"structs", Json::object()}, {"constants", Json::object()}};
    for (const StructLayout& layout : all_layouts()) {
        Json& entry = all["structs"][layout.name] = {{"header", header_of(layout)}, {"size", layout.size}};
        for (const LayoutField& field : layout.fields) {
            Json& described = entry["fields"][field.name] = {
                {"type", field.type}, {"count", field.count}, {"offset", field.offset}, {"size", field.size}};
            if (!field.constants.empty()) described["constants"] = field.constants;
        }
    }
    for (const ConstantGroup& group : constant_groups()) {
        for (const Constant& constant : group.constants) all["constants"][group.type][constant.name] = constant.value;
    }
    return all.dump(2) + "\n";
}

}  // namespace blitray
