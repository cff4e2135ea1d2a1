// Runs the add-on's exporter in a Blender without a window.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace blitray {

struct ExporterFile {
    const char* name;
    const char* text;
};

// Those of integrations/blender/blitray_engine/export, as they were when this was built.
std::span<const ExporterFile> exporter_files();

// Works in `folder`. Throws at `file` if there is no Blender, or if that fails, crashes or hangs.
void run_exporter(const std::filesystem::path& file, const std::filesystem::path& folder,
                  const std::vector<std::string>& arguments);

}  // namespace blitray
