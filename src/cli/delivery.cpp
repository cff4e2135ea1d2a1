#include "cli/delivery.h"

#include <algorithm>
#include <cstdlib>

#include "console/console.h"

namespace blitray {

size_t deliver(std::vector<Delivery> outputs, const GivesUp& gives_up) {
    std::stable_partition(outputs.begin(), outputs.end(), [](const Delivery& output) {
        std::error_code ignored;
        return !std::filesystem::is_fifo(output.file, ignored);
    });
    size_t written = 0;
    for (const Delivery& output : outputs) {
        try {
            replace_file(output.file, output.write, gives_up);
            print_line("wrote " + output.file.string());
            ++written;
        } catch (const std::exception&) {
            print_error(current_error_at({output.file.string()}));
        }
    }
    return written;
}

void rescue(const Delivery& output) {
    std::error_code error;
    std::string folder = std::filesystem::temp_directory_path(error) / "blitray-rescued-XXXXXX";
    if (error || mkdtemp(folder.data()) == nullptr) return;
    print_line("trying another place, so that the picture is not lost");
    if (deliver({{folder / output.file.filename(), output.write}}) == 0) std::filesystem::remove(folder, error);
}

}  // namespace blitray
