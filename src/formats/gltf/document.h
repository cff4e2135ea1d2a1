// A glTF file's JSON and the binary data that it refers to.
#pragma once

#include <filesystem>
#include <map>
#include <span>

#include "formats/gltf/json.h"
#include "formats/loading.h"

namespace blitray {

// An accessor's elements, with `width` numbers each.
template <class T>
struct Elements {
    std::vector<T> values;
    size_t width = 1;

    size_t count() const { return values.size() / width; }
};

class GltfDocument {
public:
    GltfDocument(const std::filesystem::path& file, Loading& loading);

    // A document outlives its load, for the frames of an animation.
    void move_to(Loading& loading) { loading_ = &loading; }

    const Json& root() const { return root_; }
    const std::filesystem::path& file() const { return file_; }
    Warnings& warnings() const { return loading_->warnings; }
    Budget& budget() const { return loading_->budget; }

    // The arguments are indices, as they stand in the file.
    std::span<const uint8_t> view_bytes(const Json& buffer_view);
    Elements<float> floats(const Json& accessor);
    Elements<uint32_t> integers(const Json& accessor);

    // As the accessor claims, unless its view is plainly too short for that. Zero if it is absent.
    size_t element_count(const Json& accessor) const;

private:
    std::string split_glb();
    std::span<const uint8_t> buffer_range(const Json& range);

    template <class T>
    Elements<T> read_accessor(const Json& index);

    std::filesystem::path file_;
    Loading* loading_;
    Bytes contents_;
    std::span<const uint8_t> glb_binary_;
    Json root_;
    std::map<const Json*, Bytes> loaded_;  // buffers and compressed views
};

inline bool is_data_uri(const Json& uri) { return uri.text().starts_with("data:"); }
Bytes decode_data_uri(const Json& uri);

// Percent-decodes once. A plus sign stays.
std::string uri_to_path(std::string_view uri);

}  // namespace blitray
