// Merges the input as a part, and writes the result.
#include "formats/output_file.h"
#include "session/parts.h"
#include "tests/fuzz/target.h"

namespace blitray {

void take_input(std::string_view input) {
    static const std::unique_ptr<Device> cpu = open_cpu_device({});
    Warnings ignored;
    OutputOptions options;
    if (input.size() % 2 == 0) options.denoiser = Denoiser::wavelet;
    const FinishedPicture merged = merge_parts({write_input("input.exr", input)}, options, *cpu, ignored);
    for (const ImageFormat format : {ImageFormat::exr, ImageFormat::png, ImageFormat::jpeg, ImageFormat::hdr})
        contents_of([&](std::ostream& out) { write_picture(out, merged, format); });
}

}  // namespace blitray
