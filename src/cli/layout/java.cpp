// Java has no structs, so each is a view of a ByteBuffer that knows the offsets.
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "abi/spelling.h"
#include "cli/layout/declarations.h"

namespace blitray {
namespace {

constexpr std::string_view kJavaView = R"java(    /** One struct in a buffer. Unsigned numbers keep their bits. */
    public abstract static class View {
        public final ByteBuffer buffer;
        public final int offset;

        View(ByteBuffer buffer, int offset) {
            // A new ByteBuffer is big-endian on every machine.
            if (buffer.order() != ByteOrder.nativeOrder()) {
                throw new IllegalArgumentException("the buffer needs order(ByteOrder.nativeOrder())");
            }
            this.buffer = buffer;
            this.offset = offset;
        }
    }

    public record Field(String name, int offset, int size) {}

    public record Layout(String name, int size, List<Field> fields) {}

    /** Zeroed, and in the machine's byte order. */
    public static ByteBuffer allocate(int count, int size) {
        return ByteBuffer.allocateDirect(Math.multiplyExact(count, size)).order(ByteOrder.nativeOrder());
    }
)java";

std::string java_accessors(const std::string& owner, const LayoutField& field) {
    // Java's type, and what ByteBuffer calls it.
    static const std::map<std::string, std::pair<std::string, std::string>> kScalars = {
        {"float", {"float", "Float"}},  {"int32_t", {"int", "Int"}}, {"uint32_t", {"int", "Int"}},
        {"uint64_t", {"long", "Long"}}, {"uint8_t", {"byte", ""}},   {"uint16_t", {"short", "Short"}}};
    std::string name = pascal_case(field.name);
    name[0] = field.name[0];
    const bool is_array = field.count > 1;
    const std::string place =
        fmt::format("offset + {}", field.offset) +
        (is_array ? fmt::format(" + {} * Objects.checkIndex(index, {})", field.size / field.count, field.count) : "");
    const std::string index = is_array ? "int index" : "";
    if (kScalars.contains(field.type)) {
        const auto& [type, access] = kScalars.at(field.type);
        return fmt::format(
            "public {0} {1}({2}) {{ return buffer.get{3}({4}); }}\n"
            "public {5} {1}({2}{6}{0} value) {{ buffer.put{3}({4}, value); return this; }}\n",
            type, name, index, access, place, owner, is_array ? ", " : "");
    }
    std::string text = fmt::format("public {0} {1}({2}) {{ return new {0}(buffer, {3}); }}\n", class_name(field.type),
                                   name, index, place);
    if (!field.type.starts_with("blitray_vec")) return text;
    std::string parameters, calls;
    for (const LayoutField& part : layout_named(field.type).fields) {
        parameters += (parameters.empty() ? "float " : ", float ") + part.name;
        calls += fmt::format(".{0}({0})", part.name);
    }
    return text + fmt::format("public {0} {1}({2}) {{ {1}(){3}; return this; }}\n", owner, name, parameters, calls);
}

std::string indented(std::string_view lines) {
    std::string text;
    for (size_t end = 0; (end = lines.find('\n')) != std::string_view::npos; lines.remove_prefix(end + 1))
        text += fmt::format("{}{}", end == 0 ? "" : "    ", lines.substr(0, end + 1));
    return text;
}

std::string java_classes(const std::vector<StructLayout>& layouts) {
    std::string text;
    for (const StructLayout& layout : layouts) {
        const std::string name = class_name(layout.name);
        std::vector<std::string> fields;
        std::string accessors;
        for (const LayoutField& field : layout.fields) {
            fields.push_back(fmt::format("    new Field(\"{}\", {}, {})", field.name, field.offset, field.size));
            accessors += java_accessors(name, field);
        }
        const std::string body = fmt::format(
            "public static final int SIZE = {1};\n"
            "public static final Layout LAYOUT = new Layout(\"{2}\", SIZE, List.of(\n{3}));\n\n"
            "{0}(ByteBuffer buffer, int offset) {{ super(buffer, offset); }}\n"
            "public static {0} at(ByteBuffer buffer, int index) {{ return new {0}(buffer, index * SIZE); }}\n\n{4}",
            name, layout.size, layout.name, fmt::join(fields, ",\n"), accessors);
        text += fmt::format("\npublic static final class {} extends View {{\n{}}}\n", name, indented(body));
    }
    return text;
}

}  // namespace

std::string layout_as_java() {
    std::string constants = "public static final int NONE = -1;\n";
    for (const ConstantGroup& group : constant_groups()) {
        constants += "\n// " + group.type + "\n";
        for (const Constant& constant : group.constants) {
            constants += fmt::format("public static final int {} = {};\n",
                                     constant.name.substr(constant.name.find('_') + 1), constant.value);
        }
    }
    std::vector<std::string> layouts;
    for (const StructLayout& layout : all_layouts()) {
        layouts.push_back(fmt::format("        {}{}.LAYOUT", find_layout(layout.name) == nullptr ? "" : "Device.",
                                      class_name(layout.name)));
    }
    return fmt::format(R"(// Written by `blitray layout --format java`, version {}. Save it as blitray/Structs.java.
package blitray;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;

/** The structs and constants of blitray/structs.h. */
public final class Structs {{
    private Structs() {{}}

{}
{}{}
    /** The structs of kernels/layout.h. */
    public static final class Device {{
        private Device() {{}}
{}    }}

    public static final List<Layout> LAYOUTS = List.of(
{});
}}
)",
                       BLITRAY_VERSION, kJavaView, indented(constants), indented(java_classes(public_layouts())),
                       indented(indented(java_classes(struct_layouts()))), fmt::join(layouts, ",\n"));
}

}  // namespace blitray
