// Takes the place of cuda_interop.cpp in a build without the CUDA Toolkit.
#include "scene/error.h"
#include "viewer/gl/interop.h"

namespace blitray {

std::unique_ptr<Interop> register_textures(int /*gpu*/, std::span<const unsigned> /*textures*/) {
    throw Error("this blitray was built without CUDA");
}

}  // namespace blitray
