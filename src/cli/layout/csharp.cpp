// Sequential structs of numbers only, so that the runtime pins an array of them in place of marshalling it.
#include <map>

#include <fmt/format.h>

#include "abi/spelling.h"
#include "cli/layout/declarations.h"
#include "scene/error.h"

namespace blitray {
namespace {

std::string csharp_type(const std::string& type) {
    static const std::map<std::string, std::string> kNames = {
        {"float", "float"},
        {"int32_t", "int"},
        {"uint32_t", "uint"},
        {"uint64_t", "ulong"},
        {"uint8_t", "byte"},
        {"uint16_t", "ushort"},
        {"blitray_environment", "SceneEnvironment"}};  // System has an Environment
    return kNames.contains(type) ? kNames.at(type) : class_name(type);
}

// A fixed buffer would need `unsafe`, and an array is a reference. So the elements are fields.
std::string csharp_array(const std::string& name, const std::string& element, size_t count) {
    std::string fields, getters, setters;
    for (size_t i = 0; i < count; ++i) {
        fields += fmt::format("        public {} E{};\n", element, i);
        getters += fmt::format("                    case {0}: return E{0};\n", i);
        setters += fmt::format("                    case {0}: E{0} = value; return;\n", i);
    }
    const auto accessor = [](std::string_view kind, const std::string& cases) {
        return fmt::format(
            "            {} {{\n                switch (index) {{\n{}"
            "                    default: throw new IndexOutOfRangeException();\n                }}\n            }}\n",
            kind, cases);
    };
    return fmt::format(
        "    [StructLayout(LayoutKind.Sequential)]\n    public struct {} {{\n{}\n"
        "        public {} this[int index] {{\n{}{}        }}\n    }}\n\n",
        name, fields, element, accessor("get", getters), accessor("set", setters));
}

std::string csharp_constructor(const StructLayout& vector) {
    std::string parameters, body;
    for (const LayoutField& field : vector.fields) {
        parameters += (parameters.empty() ? "float " : ", float ") + field.name;
        body += fmt::format(" {} = {};", pascal_case(field.name), field.name);
    }
    return fmt::format("\n        public {}({}) {{{} }}\n", csharp_type(vector.name), parameters, body);
}

std::string csharp_structs(const std::vector<StructLayout>& layouts) {
    std::string text;
    std::map<std::string, std::string> arrays;
    for (const StructLayout& layout : layouts) {
        text += fmt::format("    [StructLayout(LayoutKind.Sequential), NativeName(\"{}\")]\n    public struct {} {{\n",
                            layout.name, csharp_type(layout.name));
        for (const LayoutField& field : layout.fields) {
            std::string type = csharp_type(field.constants.empty() ? field.type : field.constants);
            if (field.count > 1) {
                const std::string name = fmt::format("{}Array{}", pascal_case(type), field.count);
                arrays[name] = csharp_array(name, type, field.count);
                type = name;
            }
            text += fmt::format("        public {} {};\n", type, pascal_case(field.name));
        }
        text += (layout.name.starts_with("blitray_vec") ? csharp_constructor(layout) : "") + "    }\n\n";
    }
    for (const auto& array : arrays) text += array.second;
    text.pop_back();
    return text;
}

}  // namespace

std::string layout_as_csharp() {
    std::string enums;
    for (const ConstantGroup& group : constant_groups()) {
        enums += fmt::format("{}    public enum {} {{\n", group.type.ends_with("_flags") ? "    [Flags]\n" : "",
                             class_name(group.type));
        for (const Constant& constant : group.constants)
            enums += fmt::format("        {} = {},\n", pascal_case(lower_case(member_name(constant, group))),
                                 constant.value);
        enums += "    }\n\n";
    }
    return fmt::format(R"(// Written by `blitray layout --format csharp`, version {}.
using System;
using System.Runtime.InteropServices;

// blitray/structs.h
namespace Blitray {{
    [AttributeUsage(AttributeTargets.Struct)]
    public sealed class NativeNameAttribute : Attribute {{
        public NativeNameAttribute(string name) {{ Name = name; }}
        public string Name {{ get; }}
    }}

{}{}}}

// kernels/layout.h
namespace Blitray.Device {{
{}}}
)",
                       BLITRAY_VERSION, enums, csharp_structs(public_layouts()), csharp_structs(struct_layouts()));
}

}  // namespace blitray
