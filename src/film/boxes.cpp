#include "film/boxes.h"

#include <map>

namespace blitray {

std::vector<InstanceBox> instance_boxes(const WindowOnDevice<PixelLabels>& labels) {
    const glm::uvec2 size = size_of(labels.window);
    std::map<int32_t, InstanceBox> found;
    for (const Rows rows : bands_of(size)) {
        const std::vector<PixelLabels> pixels = labels(rows);
        for (size_t i = 0; i < pixels.size(); ++i) {
            const int32_t id = pixels[i].instance_id;
            if (id == 0) continue;
            const glm::ivec2 at(labels.window.x + i % size.x, labels.window.y + rows.first + i / size.x);
            InstanceBox& box = found.try_emplace(id, InstanceBox{id, pixels[i].semantic_id, at, at, 0}).first->second;
            box.low = glm::min(box.low, at);
            box.high = glm::max(box.high, at + 1);
            ++box.pixels;
        }
    }
    std::vector<InstanceBox> boxes;
    boxes.reserve(found.size());
    for (const auto& entry : found) boxes.push_back(entry.second);
    return boxes;
}

}  // namespace blitray
