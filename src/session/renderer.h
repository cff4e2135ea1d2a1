// Renders one scene on one device.
#pragma once

#include <functional>

#include "device/device_scene.h"
#include "film/auxiliary_buffers.h"
#include "film/denoise.h"
#include "film/film.h"
#include "film/frame_history.h"
#include "film/passes.h"
#include "film/picture.h"
#include "film/pixel_window.h"
#include "session/guide.h"
#include "session/photon_maps.h"

namespace blitray {

// What needs more device memory throws if there is too little, saying what takes it, and changes nothing.
class Renderer {
public:
    // Builds the best trees, and has a film of the scene's size.
    Renderer(Device& device, const PackedScene& packed);
    Renderer(Device& device, const BuiltScene& scene, glm::uvec2 size);

    // Takes a later state of the same packed scene or, without `changes`, another one. Call restart() next, unless
    // the picture is the same.
    void update(const BuiltScene& scene, const PackChanges* changes);

    // Empties the film, and renders every pixel again. If it keeps what it has learned of the scene, the picture
    // depends on the views before.
    void restart(const Camera& camera, glm::uvec2 size, bool keeps_guide = false);
    void clear() { restart(view_.camera, size()); }

    void limit_bounces(uint32_t most) { view_.settings.bounces = most; }

    // Renders only these pixels from now on; all, if there are none.
    void restrict_to(std::span<const uint32_t> pixels);

    // The film is the same however samples are divided among passes.
    PassResult render_pass(SampleRange samples, const Interruption& interrupted = {});

    // A small, quick picture of the same shape, which is the same for any seed. The film stays as it is.
    Picture probe(const Camera& camera, glm::uvec2 size);

    // As its caller last measured it, so that the next render need not start with a short pass. Zero at first, and
    // after a change that may make paths much longer.
    double& paths_per_second() { return paths_per_second_; }

    // These last until the film changes. Denoising leaves the film as it is.
    DeviceSpan<const DevelopedPixel> develop();
    DeviceSpan<const vec3> develop_sorted();

    // For a viewport: with each light group times its gain, if there are any; and denoised, with the help of the frame
    // that was denoised before the last restart.
    DeviceSpan<const DevelopedPixel> relight(std::span<const vec3> gains);
    DeviceSpan<const DevelopedPixel> denoise(DeviceSpan<const DevelopedPixel> noisy, uint32_t guide_samples,
                                             Denoiser denoiser = Denoiser::automatic);
    size_t denoising_bytes() const { return denoiser_.bytes() + history_.bytes(); }
    const PictureDenoiser& denoiser() const { return denoiser_; }
    // Not for a pass that is made on the host. Means are over `samples`, and may be zero outside the window.
    PassWords pass(const Pass& wanted, uint32_t samples, std::optional<PixelWindow> window = {},
                   const GivesUp& gives_up = {});
    Picture picture(DeviceSpan<const DevelopedPixel> pixels) const {
        return {size().x, size().y, device_.read(pixels)};
    }
    Picture picture() { return picture(develop()); }

    // Of a buffer that has an element for each pixel.
    template <class Pixel>
    WindowOnDevice<Pixel> window_of(DeviceSpan<const Pixel> pixels, PixelWindow window) const {
        return {&device_, pixels, size().x, window};
    }

    Device& device() const { return device_; }
    Film& film() { return film_; }
    AuxiliaryBuffers& auxiliary() { return auxiliary_; }
    const RenderView& view() const { return view_; }
    glm::uvec2 size() const { return {view_.film.width, view_.film.height}; }

private:
    void set_camera(RenderView& view, const Camera& camera);

    Device& device_;
    DeviceScene scene_;
    Film film_;
    AuxiliaryBuffers auxiliary_;
    PictureDenoiser denoiser_;
    FrameHistory history_;
    Guide guide_;
    PhotonMaps photons_;
    DeviceArray<uint32_t> pixels_;
    DeviceArray<SolidStack> camera_solids_;
    RenderView view_{};
    double paths_per_second_ = 0;
};

}  // namespace blitray
