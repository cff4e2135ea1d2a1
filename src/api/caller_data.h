// Images and meshes in the caller's memory, which may have any alignment.
#pragma once

#include <blitray/structs.h>

#include "scene/scene.h"

namespace blitray {

// Where the rows of a picture lie in a buffer.
struct RowLayout {
    size_t top;      // the offset of the top row
    int64_t stride;  // from there on down
    size_t row_bytes;
    size_t extent;  // of all rows

    // Throws unless they fit.
    RowLayout(size_t byte_count, size_t bytes_of_row, size_t rows, int64_t given_stride);

    size_t offset_of(size_t row) const { return top + row * stride; }
};

struct CallerPixels {
    const void* bytes;
    size_t byte_count;
    int32_t width, height, channels;
    blitray_pixel_type type;
    int64_t row_stride;
};

std::shared_ptr<const Image> copy_image(const CallerPixels& pixels);

// What copy_image makes the same image of. Its bytes are in `storage`. `image` may be null.
CallerPixels export_image(const Image* image, Bytes& storage);

std::shared_ptr<const Mesh> copy_mesh(const void* vertices, int32_t vertex_count, size_t vertex_size,
                                      const void* indices, int32_t triangle_count);

void export_mesh(const Mesh& mesh, void* vertices, int32_t vertex_count, size_t vertex_size, void* indices,
                 int32_t triangle_count);

}  // namespace blitray
