// The program's commands. Each returns the exit status, or throws Error.
#pragma once

#include "cli/render_flags.h"
#include "cli/views_flags.h"

namespace blitray {

// An error on one rank ends them all.
int run_in_team(bool uses_mpi, double rank_timeout, const std::function<int(Team&)>& command);

int run_views(const ViewsRequest& request);
int run_render(const RenderRequest& request);
int run_merge(const std::vector<std::filesystem::path>& parts, const OutputRequest& output);
int run_check(const SceneRequest& request, bool list_names);
int run_convert(const SceneRequest& request, const std::filesystem::path& output);
int run_devices();
int run_layout(const std::string& format);

}  // namespace blitray
