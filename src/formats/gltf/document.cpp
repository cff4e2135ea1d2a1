#include "formats/gltf/document.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/gltf/meshopt.h"

namespace blitray {
namespace {

using ByteSpan = std::span<const uint8_t>;

template <class T>
T load(const uint8_t* bytes) {
    T value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

// Where the elements of an accessor, or of a part of a sparse one, lie.
struct Layout {
    const Json& described_by;  // has the byte offset
    ByteSpan view;
    size_t stride;  // zero: packed
    size_t count;
    size_t width;
    size_t component_type;
    bool normalized;
};

template <class Stored, class T>
std::vector<T> unpack_as(const Layout& layout) {
    const size_t offset = layout.described_by["byteOffset"].count();
    const size_t size = layout.width * sizeof(Stored);
    const size_t stride = layout.stride == 0 ? size : layout.stride;
    const bool fits = layout.count == 0 || (offset + size <= layout.view.size() &&
                                            layout.count - 1 <= (layout.view.size() - offset - size) / stride);
    if (!fits || stride < size) {
        layout.described_by.refuse(
            fmt::format("{} elements of {} bytes, {} apart from byte {}, do not fit in a buffer view of {} bytes",
                        layout.count, size, stride, offset, layout.view.size()));
    }
    std::vector<T> values(layout.count * layout.width);
    for (size_t i = 0; i < layout.count; ++i) {
        for (size_t c = 0; c < layout.width; ++c) {
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): these bytes are numbers.
            auto value = static_cast<T>(load<Stored>(&layout.view[offset + i * stride + c * sizeof(Stored)]));
            if constexpr (std::is_floating_point_v<T> && std::is_integral_v<Stored>) {
                if (layout.normalized) value = max(value / static_cast<float>(std::numeric_limits<Stored>::max()), -1);
            }
            values[i * layout.width + c] = value;
        }
    }
    return values;
}

template <class T>
std::vector<T> unpack(const Layout& layout) {
    switch (layout.component_type) {
        case 5120: return unpack_as<int8_t, T>(layout);
        case 5121: return unpack_as<uint8_t, T>(layout);
        case 5122: return unpack_as<int16_t, T>(layout);
        case 5123: return unpack_as<uint16_t, T>(layout);
        case 5124:
        case 5125: return unpack_as<uint32_t, T>(layout);
        case 5126:
            if constexpr (std::is_floating_point_v<T>) return unpack_as<float, T>(layout);
            [[fallthrough]];
        default:
            layout.described_by.refuse(fmt::format("component type {} cannot be used here", layout.component_type));
    }
}

size_t width_of(const Json& type) {
    static const std::map<std::string_view, size_t> widths = {
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const auto found = widths.find(type.text());
    if (found == widths.end()) type.refuse(fmt::format("an accessor of type '{}' cannot be used here", type.text()));
    return found->second;
}

}  // namespace

Bytes decode_data_uri(const Json& uri) {
    const std::string_view text = uri.text();
    const size_t comma = text.find(',');
    if (comma == std::string_view::npos || !text.substr(0, comma).ends_with(";base64"))
        uri.refuse("a data URI must be in base64");
    Bytes bytes;
    bytes.reserve(text.size() / 4 * 3);
    uint32_t pending = 0;
    int pending_bits = 0;
    for (const char c : text.substr(comma + 1)) {
        if (c == '=' || static_cast<unsigned char>(c) <= ' ') continue;
        int digit = -1;
        if (c >= 'A' && c <= 'Z') digit = c - 'A';
        if (c >= 'a' && c <= 'z') digit = c - 'a' + 26;
        if (c >= '0' && c <= '9') digit = c - '0' + 52;
        if (c == '+' || c == '-') digit = 62;
        if (c == '/' || c == '_') digit = 63;
        if (digit < 0) uri.refuse("the data URI holds a character that is not base64");
        pending = pending << 6 | digit;
        pending_bits += 6;
        if (pending_bits >= 8) bytes.push_back(pending >> (pending_bits -= 8));
    }
    return bytes;
}

std::string uri_to_path(std::string_view uri) {
    if (uri.starts_with("file://")) uri.remove_prefix(7);
    std::string path;
    for (size_t i = 0; i < uri.size(); ++i) {
        uint8_t code = 0;
        const char* digits = uri.data() + i + 1;
        const bool escaped =
            uri[i] == '%' && i + 2 < uri.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        path += escaped ? static_cast<char>(code) : uri[i];
        if (escaped) i += 2;
    }
    return path;
}

GltfDocument::GltfDocument(const std::filesystem::path& file, Loading& loading)
    : file_(file), loading_(&loading), contents_(loading.read_bytes(file)) {
    root_ = Json::parse(as_text(contents_).starts_with("glTF") ? split_glb() : decode_text(contents_), file.string(),
                        loading.warnings);
    const Json& version = root_.required("asset").required("version");
    if (!version.text().starts_with("2"))
        version.refuse(fmt::format("this is glTF {}, and only 2.0 is read", version.text()));
    if (const Json& least = root_["asset"]["minVersion"]; least && least.text() != "2.0")
        least.refuse(fmt::format("the file needs glTF {}, and only 2.0 is read", least.text()));
    for (const char* list : {"buffers", "images"}) {
        for (const Json& item : root_[list].items()) {
            if (item["uri"] && !is_data_uri(item["uri"]))
                loading.note_asset(file.parent_path(), uri_to_path(item["uri"].text()));
        }
    }
}

// Returns the JSON chunk.
std::string GltfDocument::split_glb() {
    constexpr size_t kHeaderSize = 12;
    constexpr size_t kChunkHeaderSize = 8;
    const Location source{file_.string()};
    if (contents_.size() < kHeaderSize + kChunkHeaderSize) throw Error(source, "the GLB file is cut short");
    if (load<uint32_t>(&contents_[4]) != 2) throw Error(source, "only version 2 of GLB is read");
    const size_t end = load<uint32_t>(&contents_[8]);
    std::string json;
    for (size_t at = kHeaderSize; at + kChunkHeaderSize <= std::min(end, contents_.size());) {
        const size_t length = load<uint32_t>(&contents_[at]);
        const std::string_view type = as_text(contents_).substr(at + 4, 4);
        at += kChunkHeaderSize;
        if (length > contents_.size() - at)
            throw Error(source,
                        fmt::format("the GLB file is cut short: it has {} bytes of {}", contents_.size(), at + length));
        if (type == "JSON") json = as_text(contents_).substr(at, length);
        if (type.starts_with("BIN")) glb_binary_ = ByteSpan(contents_).subspan(at, length);
        at += length;
    }
    return json;
}

// `range` has a buffer, an offset and a length.
ByteSpan GltfDocument::buffer_range(const Json& range) {
    const Json& buffer = range.required("buffer").element_of(root_["buffers"], "buffer");
    ByteSpan bytes = glb_binary_;
    if (const Json& uri = buffer["uri"]) {
        if (!loaded_.contains(&buffer)) {
            loaded_[&buffer] =
                is_data_uri(uri)
                    ? decode_data_uri(uri)
                    : loading_->read_bytes(
                          loading_->require_asset(file_.parent_path(), uri_to_path(uri.text()), uri.location()),
                          uri.location());
        }
        bytes = loaded_[&buffer];
    }
    const size_t offset = range["byteOffset"].count();
    const size_t length = range.required("byteLength").count();
    if (offset + length > bytes.size()) {
        range.refuse(fmt::format("bytes {} to {} are out of range: the buffer has {}; is its file cut short?", offset,
                                 offset + length, bytes.size()));
    }
    return bytes.subspan(offset, length);
}

ByteSpan GltfDocument::view_bytes(const Json& buffer_view) {
    const Json& view = buffer_view.element_of(root_["bufferViews"], "buffer view");
    for (const char* name : {"KHR_meshopt_compression", "EXT_meshopt_compression"}) {
        const Json& meshopt = view["extensions"][name];
        if (!meshopt) continue;
        if (!loaded_.contains(&meshopt))
            loaded_.emplace(&meshopt, decode_meshopt(meshopt, buffer_range(meshopt), budget()));
        return loaded_[&meshopt];
    }
    return buffer_range(view);
}

size_t GltfDocument::element_count(const Json& index) const {
    if (!index) return 0;
    const Json& accessor = index.element_of(root_["accessors"], "accessor");
    const size_t count = accessor.required("count").count();
    const Json& view = accessor["bufferView"];
    return view ? std::min(count, view.element_of(root_["bufferViews"], "buffer view")["byteLength"].count()) : count;
}

template <class T>
Elements<T> GltfDocument::read_accessor(const Json& index) {
    const Json& accessor = index.element_of(root_["accessors"], "accessor");
    const size_t count = accessor.required("count").count();
    const size_t type = accessor.required("componentType").count();
    const bool normalized = accessor["normalized"].flag(false);
    Elements<T> elements{{}, width_of(accessor.required("type"))};
    const size_t width = elements.width;
    budget().spend(Cost::of_bytes(width * sizeof(T)) * element_count(index), accessor.location());
    if (const Json& view = accessor["bufferView"]) {
        const size_t stride = view.element_of(root_["bufferViews"], "buffer view")["byteStride"].count();
        elements.values = unpack<T>({accessor, view_bytes(view), stride, count, width, type, normalized});
    } else {
        elements.values.resize(count * width);
    }
    if (const Json& sparse = accessor["sparse"]) {
        const size_t changes = sparse.required("count").count();
        const Json& where = sparse.required("indices");
        const Json& what = sparse.required("values");
        const auto targets = unpack<uint32_t>({where, view_bytes(where.required("bufferView")), 0, changes, 1,
                                               where.required("componentType").count(), false});
        const auto values =
            unpack<T>({what, view_bytes(what.required("bufferView")), 0, changes, width, type, normalized});
        for (size_t i = 0; i < changes; ++i) {
            if (targets[i] >= count)
                where.refuse(fmt::format("sparse index {} is out of range: there are {} elements", targets[i], count));
            std::copy_n(&values[i * width], width, &elements.values[targets[i] * width]);
        }
    }
    return elements;
}

Elements<float> GltfDocument::floats(const Json& accessor) { return read_accessor<float>(accessor); }

Elements<uint32_t> GltfDocument::integers(const Json& accessor) { return read_accessor<uint32_t>(accessor); }

}  // namespace blitray
