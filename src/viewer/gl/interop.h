// Copies from a GPU's memory into GL textures, without the host.
#pragma once

#include <memory>
#include <span>

namespace blitray {

// Every call needs the GL context, and throws Error with the cause if CUDA and GL cannot share memory.
class Interop {
public:
    struct Source {
        const void* rows;
        size_t row_bytes;
    };

    virtual ~Interop() = default;

    // A source for each of the first textures.
    virtual void copy(std::span<const Source> sources, size_t rows) = 0;
};

// Has to be made again whenever a texture is resized.
std::unique_ptr<Interop> register_textures(int gpu, std::span<const unsigned> textures);

}  // namespace blitray
