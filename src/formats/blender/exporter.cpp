#include "formats/blender/exporter.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include <fmt/format.h>

#include "formats/child_process.h"
#include "formats/output_file.h"
#include "formats/text_cursor.h"
#include "scene/installation.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// As background.py has it.
constexpr int kUnfit = 3;

double patience_in_seconds() {
    const char* given = getenv("BLITRAY_BLENDER_TIMEOUT");
    const std::optional<double> seconds = given != nullptr ? parse_number(given) : 600;
    if (!seconds || !(*seconds > 0)) throw Error({"BLITRAY_BLENDER_TIMEOUT"}, "it must be a number of seconds");
    return *seconds;
}

std::vector<std::string> command_for(const fs::path& program, const fs::path& script) {
    if (program.filename().native().find("python") != std::string::npos) return {program, "-B", script, "--"};
    return {program,
            "--background",
            "--factory-startup",
            "--disable-autoexec",
            "--python-exit-code",
            "1",
            "--python",
            script,
            "--"};
}

// Returns its status, as waitpid gives it. Throws std::system_error if it cannot be started.
int run_logged(std::vector<std::string> command, const fs::path& log, const fs::path& file) {
    const double patience = patience_in_seconds();
    const Descriptor output(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!output.is_open()) throw Error({log.string()}, "it cannot be written: " + last_system_error());
    if (const std::optional<int> status = run_child(std::move(command), output.number(), patience)) return *status;
    throw Error({file.string()}, fmt::format("Blender has not finished reading it after {} s, and was stopped; "
                                             "BLITRAY_BLENDER_TIMEOUT gives it longer",
                                             patience));
}

// The last line that tells of an error, from that word on.
std::string complaint_in(const fs::path& log) {
    constexpr std::string_view kMark = "Error: ";
    std::string complaint = "it gave no reason";
    std::istringstream lines(read_text(log));
    for (std::string line; std::getline(lines, line);) {
        const size_t at = line.rfind(kMark);
        if (at != std::string::npos && line.find("script failed") == std::string::npos)
            complaint = line.substr(at + kMark.size());
    }
    return shortened(complaint, 300);
}

}  // namespace

void run_exporter(const fs::path& file, const fs::path& folder, const std::vector<std::string>& arguments) {
    for (const auto& [name, text] : exporter_files()) replace_file(folder / "export" / name, text);
    const fs::path log = folder / "blender.log";
    const char* named = getenv("BLITRAY_BLENDER");
    const bool is_named = named != nullptr && *named != 0;
    std::string refusals;
    for (const fs::path& program :
         is_named ? std::vector<fs::path>{named}
                  : std::vector<fs::path>{user_folder("XDG_DATA_HOME", ".local/share") / "blender/bin/python",
                                          "blender", "python3"}) {
        std::vector<std::string> command = command_for(program, folder / "export/background.py");
        command.insert(command.end(), arguments.begin(), arguments.end());
        int status = 0;
        try {
            status = run_logged(std::move(command), log, file);
        } catch (const std::system_error& error) {
            if (is_named) refusals = fmt::format(" ('{}': {})", program.string(), lower_case(error.code().message()));
            continue;
        }
        if (WIFSIGNALED(status))
            throw Error({file.string()}, fmt::format("Blender crashed while reading it ({}); see {}",
                                                     lower_case(strsignal(WTERMSIG(status))), log.string()));
        if (WEXITSTATUS(status) == 0) return;
        if (WEXITSTATUS(status) != kUnfit)
            throw Error({file.string()},
                        fmt::format("Blender could not read it: {}; see {}", complaint_in(log), log.string()));
        refusals += fmt::format(" ('{}': {})", program.string(), complaint_in(log));
    }
    throw Error(
        {file.string()},
        fmt::format(
            "reading it takes Blender 4.5 or later, and none was found{}. {}, or name one in BLITRAY_BLENDER: the "
            "program from blender.org, or a Python that has bpy",
            refusals, is_packaged() ? "Run 'pip install bpy' in Python 3.11" : "Run './run blender'"));
}

}  // namespace blitray
