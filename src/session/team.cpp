#include "session/team.h"

#include <dlfcn.h>

#include <filesystem>

#include <fmt/format.h>

#include "scene/error.h"
#include "scene/installation.h"

namespace blitray {
namespace {

// As Open MPI, MPICH's launcher or Slurm says.
int launched_processes() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const char* count = getenv(name)) return atoi(count);
    }
    return 1;
}

}  // namespace

std::unique_ptr<Team> join_team(double patience) {
    const int processes = launched_processes();
    if (processes <= 1) return std::make_unique<Team>();
    const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    std::filesystem::path module = programs / "blitray-mpi.so";
    if (!exists(module)) module = programs.parent_path() / "lib/blitray/blitray-mpi.so";
    // Global, since Open MPI's own plug-ins look for its symbols there.
    void* handle = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (handle == nullptr)
        throw Error(fmt::format("this is one of {} processes, but MPI does not load ({}): {}; or give --no-mpi",
                                processes, dlerror(), how_to_run("mpi")));
    std::unique_ptr<Team> team(reinterpret_cast<Team* (*)(double)>(dlsym(handle, "blitray_join_mpi"))(patience));
    if (team->size() != processes)
        throw Error(fmt::format("MPI knows {} of the {} processes that were started: try 'srun --mpi=pmix'",
                                team->size(), processes));
    return team;
}

}  // namespace blitray
