// Edits the scene that the input is the text of. The input also seeds which edits. The patched text has to be TOML
// still, and to have every comment.
#include <algorithm>
#include <iostream>
#include <random>

#include <toml++/toml.h>

#include "edit/draft.h"
#include "formats/checksum.h"
#include "formats/load.h"
#include "scene/field_text.h"
#include "tests/fuzz/target.h"

namespace blitray {
namespace {

std::multiset<std::string> comments_of(std::string_view text) {
    const TomlOutline outline(text);
    std::multiset<std::string> comments;
    for (const TextSpan span : outline.comments()) comments.emplace(outline.text_of(span));
    return comments;
}

void make_any_edit(Draft& draft, std::mt19937& random) {
    const Scene& scene = draft.scene();
    std::vector<Item> items;
    for_each_item(scene, [&](Item item) { items.push_back(item); });
    const auto any_of = [&](const auto& list) -> decltype(auto) { return list[random() % list.size()]; };
    const Item item = any_of(items);
    const std::string name = any_of(std::vector<std::string>{"a", "b.c", "\"'#]", "\xc3\xa9 \n", "color"});
    switch (is_single(item.section) ? 0 : random() % 6) {
        case 2: return draft.rename(item, name);
        case 3: return draft.remove(item);
        case 4: draft.duplicate(item); return;
        case 5: draft.add(item.section, name, {}); return;
        default: break;
    }
    const Field& field = any_of(fields_in(item.section));
    if (!field.storage) return;
    // Another item's value, so that it is of the right kind.
    std::erase_if(items, [&](Item other) { return other.section != item.section; });
    FieldValue value = get_field(scene, any_of(items), field);
    if (auto* number = std::get_if<float>(&value)) *number += 0.25f;
    if (auto* vector = std::get_if<vec3>(&value)) vector->y += 0.25f;
    if (auto* flag = std::get_if<bool>(&value)) *flag = !*flag;
    draft.set({item, &field, value});
}

[[noreturn]] void fail(std::string_view fault, std::string_view before, std::string_view after) {
    std::cerr << fault << "\n---- before\n" << before << "\n---- after\n" << after << "\n";
    abort();
}

}  // namespace

void take_input(std::string_view input) {
    static const std::filesystem::path file = write_input("scene.toml", "");
    std::mt19937 random(checksum(0, std::as_bytes(std::span(input))));
    std::string text(input);
    for (int step = 0; step < 4; ++step) {
        Warnings ignored;
        const Scene scene = load_scene_text(text, file, {}, ignored);
        Draft draft(text, scene, file.parent_path());
        make_any_edit(draft, random);
        const std::string patched = rebase_paths(draft.finish(), file.parent_path(), file.parent_path() / "other");
        try {
            static_cast<void>(toml::parse(patched));
        } catch (const toml::parse_error& error) {
            fail(error.description(), text, patched);
        }
        if (!std::ranges::includes(comments_of(patched), comments_of(text))) fail("a comment is lost", text, patched);
        text = patched;
    }
}

}  // namespace blitray
