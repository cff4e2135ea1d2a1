// Edits to a scene, written as changes to the text that it was loaded from.
#pragma once

#include "edit/toml_patch.h"
#include "scene/items.h"

namespace blitray {

// Items are those of the scene as it was loaded, whatever has been asked for since.
class Draft {
public:
    // `folder` is what the text's relative paths start from.
    Draft(std::string_view text, const Scene& scene, std::filesystem::path folder);

    const Scene& scene() const { return scene_; }

    void set(const FieldEdit& edit);
    void set(Item item, const std::string& key, const std::string& value_text);

    void unset(Item item, const std::string& key);
    // Also takes out the keys that would override it.
    void set_shorthand(Item item, const Field& field, const std::string& choice);

    // These return the name that the new item gets, which is distinct.
    std::string add(Section section, const std::string& wanted_name, KeyValues values);
    std::string duplicate(Item item);

    // A node goes with all that is beneath it.
    void remove(Item item) { remove(std::vector{item}); }
    void remove(const std::vector<Item>& wanted);
    void rename(Item item, const std::string& name);

    // The keys of its table as they are typed, but for its name.
    KeyValues copied_values(const Named& item) const;

    // In quotes, and relative if it is near.
    std::string path_text(const std::filesystem::path& file) const;

    // The keys that have been set, for whoever overrides them.
    const std::vector<std::pair<Item, std::string>>& keys_set() const { return keys_set_; }

    // Ends the draft.
    std::string finish();

private:
    bool set_keyed(const FieldEdit& edit);
    bool has_key(const KeyPath& table, const std::string& key) const;
    bool has_key(Item item, const std::string& key) const;
    KeyValues& new_table(Item item);

    std::string distinct_name(Section section, const std::string& wanted);
    void add_table(Section section, const std::string& name, KeyValues values);
    void rename_table(const Named& item, const std::string& name);
    void pin_names_of_parents(const std::set<Item>& except);
    std::set<Item> with_unused_imports(std::set<Item> items) const;
    void refuse_orphaned_copies(const std::set<Item>& removed) const;
    void rewrite_references(const Scene& after, const std::set<Item>& targets, const std::set<Item>& removed);

    const Scene& scene_;
    std::filesystem::path folder_;
    TomlPatch patch_;
    std::map<Item, KeyValues> new_tables_;  // for items that have none
    std::map<Item, std::string> new_table_names_;
    std::map<Item, Keyframes> keyframes_;  // that edits have changed
    std::map<Section, std::set<std::string>> taken_names_;
    std::map<Section, std::optional<std::string>> lone_names_;
    std::vector<std::pair<Item, std::string>> keys_set_;
};

// The same scene file, for another folder.
std::string rebase_paths(std::string_view text, const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace blitray
