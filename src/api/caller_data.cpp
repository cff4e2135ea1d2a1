#include "api/caller_data.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "abi/layouts.h"
#include "api/boundary.h"
#include "formats/images/image_file.h"
#include "scene/fields.h"

namespace blitray {
namespace {

bool is_ordinary(float number) { return fabsf(number) <= static_cast<float>(kLargestNumber); }

template <class T>
void expand_to_rgba(const CallerPixels& pixels, const RowLayout& rows, Image& image) {
    constexpr T kOpaque = std::is_floating_point_v<T> ? 1 : std::numeric_limits<T>::max();
    const size_t channels = pixels.channels;
    std::vector<T> row(image.width * channels);
    uint8_t* to = image.texels.data();
    for (size_t y = 0; y < image.height; ++y) {
        memcpy(row.data(), static_cast<const uint8_t*>(pixels.bytes) + rows.offset_of(y), rows.row_bytes);
        if constexpr (std::is_floating_point_v<T>) {
            for (size_t i = 0; i < row.size(); ++i) {
                if (!is_ordinary(row[i])) {
                    throw Error(fmt::format("channel {} of the pixel in row {}, column {} is {}", i % channels, y,
                                            i / channels, row[i]));
                }
                row[i] = std::max(row[i], 0.0f);  // as in a file, where filtering often leaves some below zero
            }
        }
        for (const T* p = row.data(); p != row.data() + row.size(); p += channels, to += 4 * sizeof(T)) {
            const T texel[4] = {p[0], p[channels < 3 ? 0 : 1], p[channels < 3 ? 0 : 2],
                                image.has_alpha ? p[channels - 1] : kOpaque};
            memcpy(to, texel, sizeof texel);
        }
    }
}

// Calls `visit` with each attribute and its field.
template <class AnyMesh, class Visit>
void for_each_attribute(AnyMesh& mesh, size_t vertex_size, Visit visit) {
    const StructLayout& layout = layout_named("blitray_vertex");
    require_known_size(layout, vertex_size);
    auto field = layout.fields.begin();
    const auto next = [&](auto& attribute) {
        if (field->offset < vertex_size) visit(attribute, *field);
        ++field;
    };
    next(mesh.positions);
    next(mesh.normals);
    next(mesh.uvs);
    next(mesh.colors);
    next(mesh.tangents);
    next(mesh.second_uvs);
}

}  // namespace

RowLayout::RowLayout(size_t byte_count, size_t bytes_of_row, size_t rows, int64_t given_stride)
    : stride(given_stride == 0 ? static_cast<int64_t>(bytes_of_row) : given_stride), row_bytes(bytes_of_row) {
    constexpr int64_t kLongest = int64_t{1} << 44;
    const auto step = static_cast<size_t>(std::abs(std::clamp(stride, -kLongest, kLongest)));
    if (step < row_bytes || step == kLongest)
        throw Error(fmt::format("row_stride is {}, but a row has {} bytes", given_stride, row_bytes));
    extent = step * (rows - 1) + row_bytes;
    top = stride < 0 ? extent - row_bytes : 0;
    if (byte_count < extent)
        throw Error(fmt::format("byte_count is {}, but {} rows take {}", byte_count, rows, extent));
}

std::shared_ptr<const Image> copy_image(const CallerPixels& pixels) {
    check_image_size(pixels.width, pixels.height, {"width and height"});
    if (pixels.channels < 1 || pixels.channels > 4)
        throw Error(fmt::format("channels is {}, and must be from 1 to 4", pixels.channels));
    if (pixels.type < BLITRAY_UINT8 || pixels.type > BLITRAY_FLOAT32)
        throw Error(fmt::format("type is {}, which is no blitray_pixel_type", pixels.type));
    require_host_array(pixels.bytes, 1, "pixels");
    const RowLayout rows(pixels.byte_count, (size_t{1} << pixels.type) * pixels.width * pixels.channels, pixels.height,
                         pixels.row_stride);

    const bool is_grey = pixels.type == BLITRAY_UINT8 && pixels.channels == 1;
    const auto image =
        std::make_shared<Image>(pixels.width, pixels.height, is_grey ? kTexelsGrey8 : kTexelsRgba8 + pixels.type);
    image->has_alpha = pixels.channels % 2 == 0;
    if (pixels.type == BLITRAY_UINT16) {
        expand_to_rgba<uint16_t>(pixels, rows, *image);
    } else if (pixels.type == BLITRAY_FLOAT32) {
        expand_to_rgba<float>(pixels, rows, *image);
    } else if (!is_grey) {
        expand_to_rgba<uint8_t>(pixels, rows, *image);
    } else {
        for (size_t y = 0; y < image->height; ++y) {
            memcpy(&image->texels[y * image->width], static_cast<const uint8_t*>(pixels.bytes) + rows.offset_of(y),
                   rows.row_bytes);
        }
    }
    return image;
}

CallerPixels export_image(const Image* image, Bytes& storage) {
    storage = {};
    if (image == nullptr) return {};
    const size_t texel = image->texels.size() / image->texel_count();
    const size_t number = std::max<size_t>(texel / 4, 1);
    const size_t channels = image->format == kTexelsGrey8 ? 1 : (image->has_alpha ? 4 : 3);
    storage.resize(image->texel_count() * channels * number);
    for (size_t i = 0; i < image->texel_count(); ++i)
        memcpy(&storage[i * channels * number], &image->texels[i * texel], channels * number);
    return {storage.data(),
            storage.size(),
            static_cast<int32_t>(image->width),
            static_cast<int32_t>(image->height),
            static_cast<int32_t>(channels),
            number == 1 ? BLITRAY_UINT8 : (number == 2 ? BLITRAY_UINT16 : BLITRAY_FLOAT32),
            0};
}

std::shared_ptr<const Mesh> copy_mesh(const void* vertices, int32_t vertex_count, size_t vertex_size,
                                      const void* indices, int32_t triangle_count) {
    if (vertex_count < 0 || triangle_count < 0 || static_cast<size_t>(triangle_count) > kMaxTriangles) {
        throw Error(fmt::format("a mesh cannot have {} vertices and {} triangles; the most triangles are {}",
                                vertex_count, triangle_count, kMaxTriangles));
    }
    require_host_array(vertices, vertex_count, "vertices");
    require_host_array(indices, triangle_count, "indices");
    const auto mesh = std::make_shared<Mesh>();
    for_each_attribute(*mesh, vertex_size, [&]<class T>(std::vector<T>& attribute, const LayoutField& field) {
        attribute.resize(vertex_count);
        bool is_present = field.offset == 0;
        for (size_t i = 0; i < attribute.size(); ++i) {
            memcpy(&attribute[i], static_cast<const uint8_t*>(vertices) + i * vertex_size + field.offset, sizeof(T));
            is_present |= attribute[i] != T(0);
            for (int c = 0; c < T::length(); ++c) {
                if (!is_ordinary(attribute[i][c]))
                    throw Error(fmt::format("vertices[{}].{}.{} is {}", i, field.name, "xyzw"[c], attribute[i][c]));
            }
        }
        if (!is_present) attribute = std::vector<T>();
    });
    mesh->triangles.resize(triangle_count);
    for (size_t i = 0; i < 3 * mesh->triangles.size(); ++i) {
        uint32_t& index = mesh->triangles[i / 3][static_cast<int>(i % 3)];
        memcpy(&index, static_cast<const uint8_t*>(indices) + i * sizeof index, sizeof index);
        if (index >= mesh->positions.size())
            throw Error(fmt::format("indices[{}] is {}, but the number of vertices is {}", i, index, vertex_count));
    }
    return mesh;
}

void export_mesh(const Mesh& mesh, void* vertices, int32_t vertex_count, size_t vertex_size, void* indices,
                 int32_t triangle_count) {
    if (vertex_count != std::ssize(mesh.positions) || triangle_count != std::ssize(mesh.triangles)) {
        throw Error(fmt::format("the mesh has {} vertices and {} triangles, not {} and {}", mesh.positions.size(),
                                mesh.triangles.size(), vertex_count, triangle_count));
    }
    require_host_array(vertices, vertex_count, "vertices");
    require_host_array(indices, triangle_count, "indices");
    for_each_attribute(mesh, vertex_size, [&]<class T>(const std::vector<T>& attribute, const LayoutField& field) {
        for (size_t i = 0; i < mesh.positions.size(); ++i) {
            const T value = attribute.empty() ? T(0) : attribute[i];
            memcpy(static_cast<uint8_t*>(vertices) + i * vertex_size + field.offset, &value, sizeof value);
        }
    });
    if (triangle_count > 0) memcpy(indices, mesh.triangles.data(), mesh.triangles.size() * sizeof(glm::uvec3));
}

}  // namespace blitray
