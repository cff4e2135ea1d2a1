// Seeded edits of every kind, each with the scene that it should lead to.
#pragma once

#include "formats/open_scene.h"
#include "tests/support/support.h"

namespace blitray::testing {

// A line for each field of each item, by name and sorted, so that the order of items does not count.
std::vector<std::string> describe(const Scene& scene);

// Writes a scene file with comments, tables in each of TOML's forms, and a model of two parts that is used twice.
fs::path write_edited_scene(const Scratch& files, int style);

class RandomEdits {
public:
    RandomEdits(OpenScene& open, uint32_t seed) : open_(open), random_(seed) {}

    // Makes one, and checks it against the same change made to the structs. Returns what it was.
    std::string next();

    // If the last edit copied a collider. Which of two in one place is seen depends on how they are packed.
    void move_copy_aside();

private:
    Item any_item();
    std::optional<FieldEdit> any_change(Item item);
    std::string change_field(Item item);
    std::string rename(Item item);
    std::string remove(Item item);
    std::string duplicate(Item item);
    std::string add();
    const Scene& scene() const { return open_.document().scene(); }

    OpenScene& open_;
    Random random_;
    int names_ = 0;
    std::optional<Item> copy_;
};

}  // namespace blitray::testing
