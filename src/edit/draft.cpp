#include "edit/draft.h"

#include <algorithm>

#include <fmt/format.h>

#include "scene/field_text.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

void put_value(KeyValues& values, const std::string& key, const std::string& value) {
    const auto found = std::ranges::find(values, key, &KeyValues::value_type::first);
    (found == values.end() ? values.emplace_back(key, "") : *found).second = value;
}

// Through the folders' real places, since ".." does not lead back out of a link.
fs::path relative_path(const fs::path& file, const fs::path& folder) {
    std::error_code error;
    const fs::path whole = fs::absolute(file);
    const fs::path from = fs::relative(whole.parent_path(), fs::absolute(folder), error);
    return error || from.empty() ? whole : (from / whole.filename()).lexically_normal();
}

// An imported item's name begins with that of the collider that brought it in.
std::string under_importer(const Named& item, const std::string& old_importer, const std::string& new_importer) {
    return new_importer + item.imported_as.substr(old_importer.size());
}

// As [kind.NAME] is, unlike [[kind]] and a lone [kind].
bool is_named_by_key(const KeyPath& table) {
    return table.size() == 2 && std::holds_alternative<std::string>(table[1]);
}

// Each collider of a model has its own nodes and lights, but they all share its materials and textures.
bool is_placed(Section section) { return section == Section::node || section == Section::light; }

bool same_model(const Node& a, const Node& b) {
    return a.file.lexically_normal() == b.file.lexically_normal() && a.scene == b.scene && a.variant == b.variant;
}

}  // namespace

Draft::Draft(std::string_view text, const Scene& scene, fs::path folder)
    : scene_(scene), folder_(std::move(folder)), patch_(text) {}

std::string Draft::path_text(const fs::path& file) const {
    constexpr int kFarthestUp = 3;
    if (file.empty()) return quote("");
    const fs::path near = relative_path(file, folder_);
    return quote((std::count(near.begin(), near.end(), "..") > kFarthestUp ? fs::absolute(file) : near).string());
}

bool Draft::has_key(const KeyPath& table, const std::string& key) const {
    return !patch_.outline().under(table / key).empty();
}

bool Draft::has_key(Item item, const std::string& key) const {
    if (is_single(item.section)) return has_key(KeyPath{section_name(item.section)}, key);
    return named(scene_, item).table != nullptr && has_key(*named(scene_, item).table, key);
}

// The camera that the loader adds has no file to come from, so its table spells it out.
KeyValues& Draft::new_table(Item item) {
    const auto [table, is_new] = new_tables_.try_emplace(item);
    if (!is_new || !named(scene_, item).imported_as.empty()) return table->second;
    for (const char* key : {"position", "target"}) {
        const Field& field = *find_field(fields_in(item.section), key);
        put_value(table->second, key, field_text(field, storage_of(scene_, item, field), scene_));
    }
    return table->second;
}

// An edit to a field that has keyframes keys it at the frame that is shown.
bool Draft::set_keyed(const FieldEdit& edit) {
    const Keyframes* given = keyframes_of(scene_, edit.item);
    if (given == nullptr || std::ranges::count(*given, edit.field, &Track::field) == 0) return false;
    Keyframes& keyframes = keyframes_.try_emplace(edit.item, *given).first->second;
    std::visit([&](const auto& value) { set_key(keyframes, *edit.field, scene_.render.frame, &value); },
               checked_value(*edit.field, edit.value));
    return true;
}

void Draft::set(const FieldEdit& edit) {
    if (set_keyed(edit)) return;
    const auto* file = std::get_if<fs::path>(&edit.value);
    const std::string key(edit.field->key);
    set(edit.item, key, file != nullptr ? path_text(*file) : value_text(*edit.field, edit.value, scene_));
    if (edit.item.section == Section::node && (key == "shape" || key == "file")) pin_names_of_parents({});
}

void Draft::set(Item item, const std::string& key, const std::string& value_text) {
    if (std::ranges::count(keys_set_, std::pair(item, key)) > 0) return;
    keys_set_.emplace_back(item, key);
    if (is_single(item.section)) return patch_.set({section_name(item.section), key}, value_text);
    const Named& target = named(scene_, item);
    if (target.table == nullptr) return put_value(new_table(item), key, value_text);
    patch_.set(*target.table / key, value_text);
}

void Draft::unset(Item item, const std::string& key) {
    if (has_key(item, key))
        patch_.remove((is_single(item.section) ? KeyPath{section_name(item.section)} : *named(scene_, item).table) /
                      key);
}

void Draft::set_shorthand(Item item, const Field& field, const std::string& choice) {
    Scene after = scene_;
    field.implies(object_of(after, item),
                  static_cast<float>(std::ranges::find(field.choices, choice) - field.choices.begin()));
    for (const Field& other : fields_in(item.section)) {
        const std::string key(other.key);
        if (other.storage && get_field(after, item, other) != get_field(scene_, item, other)) unset(item, key);
    }
    set(item, std::string(field.key), quote(choice));
}

std::string Draft::distinct_name(Section section, const std::string& wanted) {
    const auto [names, is_new] = taken_names_.try_emplace(section);
    std::set<std::string>& taken = names->second;
    for (Item item{section, 0}; is_new && item.index < count_in(scene_, section); ++item.index)
        taken.insert({named(scene_, item).name, named(scene_, item).imported_as});
    for (const RemovedItem& removed : scene_.removed) taken.insert(removed.imported_as);
    // A slash would mark the name as that of an imported item.
    std::string name = wanted.substr(wanted.rfind('/') + 1);
    if (name.empty()) name = section_name(section);
    const size_t mark = name.find_last_not_of("0123456789");
    const bool numbered = mark != std::string::npos && mark > 0 && mark + 1 < name.size() && name[mark] == '_';
    const std::string stem = numbered ? name.substr(0, mark) : name;
    for (size_t number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
    return name;
}

void Draft::add_table(Section section, const std::string& name, KeyValues values) {
    const KeyPath lone_path{section_name(section)};
    const auto [lone, is_new] = lone_names_.try_emplace(section);
    const Section list = section == Section::collider ? Section::node : section;
    for (Item item{list, 0}; is_new && item.index < count_in(scene_, list); ++item.index) {
        const Named& other = named(scene_, item);
        if (other.table != nullptr && *other.table == lone_path)
            lone->second = other.imported_as.empty() ? other.name : other.imported_as;
    }
    if (lone->second) patch_.nest(section_name(section), *lone->second);
    patch_.add_named(section_name(section), name, std::move(values),
                     section == Section::collider || section == Section::light);
}

std::string Draft::add(Section section, const std::string& wanted_name, KeyValues values) {
    std::string name = distinct_name(section == Section::collider ? Section::node : section, wanted_name);
    add_table(section, name, std::move(values));
    return name;
}

KeyValues Draft::copied_values(const Named& item) const {
    KeyValues values = item.table == nullptr ? KeyValues() : patch_.values_of(*item.table);
    std::erase_if(values, [](const auto& value) { return value.first == "name" || value.first == "rename"; });
    return values;
}

std::string Draft::duplicate(Item item) {
    const std::set<Item> items = with_descendants(scene_, {item});
    std::map<Item, std::string> names;
    // The parts of a model come with its collider.
    const auto comes_along = [&](const Named& n) { return items.contains({Section::node, n.importer}); };
    const auto name_along = [&](const Named& n) {
        return under_importer(n, scene_.nodes[n.importer].name, names.at({Section::node, n.importer}));
    };
    for (const Item each : items) {
        if (!comes_along(named(scene_, each))) names[each] = distinct_name(each.section, named(scene_, each).name);
    }
    for (const Item each : items) {
        if (comes_along(named(scene_, each))) names[each] = name_along(named(scene_, each));
    }
    for (const Item each : items) {
        const Named& source = named(scene_, each);
        const bool along = comes_along(source);
        if (along && source.table == nullptr) continue;
        KeyValues values = copied_values(source);
        if (source.table == nullptr && source.imported_as.empty()) values = new_table(each);
        if (!along && !source.imported_as.empty()) values.insert(values.begin(), {"copy", quote(source.imported_as)});
        const auto parent = names.find({Section::node, parent_of(scene_, each)});
        if (parent != names.end() && (!along || has_key(each, "parent")))
            put_value(values, "parent", quote(parent->second));
        const bool is_collider =
            source.imported_as.empty() && source.table != nullptr && source.table->front() == KeyPath{"collider"}[0];
        add_table(is_collider ? Section::collider : each.section, names[each], std::move(values));
    }
    for (const RemovedItem& removed : scene_.removed) {
        if (comes_along(removed) && is_placed(removed.section))
            add_table(removed.section, name_along(removed), {{"remove", "true"}});
    }
    return names[item];
}

// A collider without a name is numbered among its like, so its name can shift when another comes or goes.
void Draft::pin_names_of_parents(const std::set<Item>& except) {
    std::set<Item> parents;
    for_each_item(scene_, [&](Item item) {
        if (is_single(item.section)) return;
        if (has_key(item, "parent")) parents.insert({Section::node, parent_of(scene_, item)});
        if (named(scene_, item).table != nullptr) parents.insert({Section::node, named(scene_, item).importer});
    });
    for (const RemovedItem& removed : scene_.removed) parents.insert({Section::node, removed.importer});
    if (const auto camera = find_item(scene_, Section::camera, scene_.render.camera)) parents.insert(*camera);
    for (const Item item : parents) {
        if (item.index == kNone || except.contains(item)) continue;
        const Named& parent = named(scene_, item);
        if (parent.table != nullptr && !is_named_by_key(*parent.table) && !has_key(item, "name"))
            set(item, "name", quote(parent.name));
    }
}

// A model's parts go with its collider wherever they have been moved, and its materials with its last collider.
std::set<Item> Draft::with_unused_imports(std::set<Item> items) const {
    for (size_t before = 0; before != items.size();) {
        before = items.size();
        std::map<Index, bool> is_last;
        for_each_item(scene_, [&](Item item) {
            const Index importer = is_single(item.section) ? kNone : named(scene_, item).importer;
            if (!items.contains({Section::node, importer})) return;
            const auto [last, is_new] = is_last.try_emplace(importer, true);
            for (Index i = 0; is_new && i < std::ssize(scene_.nodes); ++i)
                last->second &=
                    !same_model(scene_.nodes[i], scene_.nodes[importer]) || items.contains({Section::node, i});
            if (last->second || is_placed(item.section)) items.insert(item);
        });
        items = with_descendants(scene_, std::move(items));
    }
    return items;
}

// `after` gives the targets' new names.
void Draft::rewrite_references(const Scene& after, const std::set<Item>& targets, const std::set<Item>& removed) {
    for_each_item(scene_, [&](Item item) {
        const bool is_one = is_single(item.section);
        if (!is_one && (named(scene_, item).table == nullptr || removed.contains(item))) return;
        for (const Field& field : fields_of(scene_, item)) {
            const std::optional<Item> target = reference_in(scene_, item, field);
            const std::string key(field.key);
            if (!target || !targets.contains(*target) || !has_key(item, key) ||
                std::ranges::count(keys_set_, std::pair(item, key)) > 0)
                continue;
            FieldValue value = get_field(scene_, item, field);
            if (removed.contains(*target)) {
                if (std::holds_alternative<int>(value)) value = kNone;
                if (auto* input = std::get_if<ColorInput>(&value)) input->texture = kNone;
                if (auto* input = std::get_if<ScalarInput>(&value)) input->texture = kNone;
            }
            if (is_one) {
                set(item, key, value_text(field, value, after));
            } else if (value == FieldValue(kNone) && named(scene_, item).imported_as.empty() &&
                       !has_key(item, "copy")) {
                patch_.remove(*named(scene_, item).table / key);
            } else {
                patch_.set(*named(scene_, item).table / key, value_text(field, value, after));
            }
        }
    });
    const std::optional<Item> camera = find_item(scene_, Section::camera, scene_.render.camera);
    if (camera && targets.contains(*camera))
        set({Section::render, 0}, "camera", quote(removed.contains(*camera) ? "" : named(after, *camera).name));
}

void Draft::refuse_orphaned_copies(const std::set<Item>& removed) const {
    std::set<std::pair<Section, std::string>> lost;
    const auto note = [&](const Named& item, Section section) {
        if (removed.contains({Section::node, item.importer})) lost.emplace(section, item.imported_as);
    };
    for (const Item item : removed) note(named(scene_, item), item.section);
    for (const RemovedItem& item : scene_.removed) note(item, item.section);
    for_each_item(scene_, [&](Item item) {
        if (lost.empty() || removed.contains(item) || !has_key(item, "copy")) return;
        const Named& copy = named(scene_, item);
        if (lost.contains({item.section, *patch_.outline().string_at(*copy.table / "copy")}))
            throw Error(fmt::format("the {} '{}' is a copy from this model, so it has to go first",
                                    section_name(item.section), copy.name));
    });
}

void Draft::remove(const std::vector<Item>& wanted) {
    const std::vector<Item> tops = topmost(scene_, wanted);
    const std::set<Item> firsts(tops.begin(), tops.end());
    for (const Item item : firsts) {
        if (named(scene_, item).table == nullptr && named(scene_, item).imported_as.empty())
            throw Error("a scene needs a camera");
    }
    if (firsts.empty()) return;
    const std::set<Item> items = with_unused_imports(firsts);
    const auto has_lost_importer = [&](const Named& n) { return items.contains({Section::node, n.importer}); };
    refuse_orphaned_copies(items);
    for (const Item each : items) {
        const Named& source = named(scene_, each);
        if (source.imported_as.empty() || has_lost_importer(source)) {
            if (source.table != nullptr) patch_.remove(*source.table);
        } else if (firsts.contains(each) || source.table != nullptr) {
            set(each, "remove", "true");
        }
    }
    for (const RemovedItem& removed : scene_.removed) {
        const auto stays = [&](const Node& node) {
            return same_model(node, scene_.nodes[removed.importer]) &&
                   !items.contains({Section::node, static_cast<Index>(&node - scene_.nodes.data())});
        };
        if (has_lost_importer(removed) && (is_placed(removed.section) || std::ranges::none_of(scene_.nodes, stays)))
            patch_.remove(*removed.table);
    }
    rewrite_references(scene_, items, items);
    pin_names_of_parents(items);
}

void Draft::rename_table(const Named& item, const std::string& name) {
    const KeyPath& table = *item.table;
    if (is_named_by_key(table) && !has_key(table, "name")) return patch_.rename(table, name);
    patch_.set(table / "name", quote(name));
}

void Draft::rename(Item item, const std::string& name) {
    const Named& old = named(scene_, item);
    if (name == old.name) return;
    if (name.empty()) throw Error("a name cannot be empty");
    if (name != old.imported_as && distinct_name(item.section, name) != name) {
        throw Error(name.find('/') != std::string::npos ? "only imported items have a / in their names"
                                                        : fmt::format("the name '{}' is taken", name));
    }
    if (name == old.imported_as) {
        patch_.remove(*old.table / "rename");
    } else if (!old.imported_as.empty()) {
        set(item, "rename", quote(name));
    } else if (old.table != nullptr) {
        rename_table(old, name);
    } else {
        new_table(item);
        new_table_names_[item] = name;
    }

    Scene after = scene_;
    named(after, item).name = name;
    std::set<Item> renamed = {item};
    std::map<std::pair<Section, std::string>, std::string> parts;
    const auto rename_part = [&](const Named& part, Section section) {
        const std::string& now = parts[{section, part.imported_as}] = under_importer(part, old.name, name);
        if (part.table != nullptr) rename_table(part, now);
        return now;
    };
    for_each_item(scene_, [&](Item each) {
        if (!is_placed(each.section) || Item{Section::node, named(scene_, each).importer} != item) return;
        const std::string now = rename_part(named(scene_, each), each.section);
        if (has_key(each, "rename")) return;
        named(after, each).name = now;
        renamed.insert(each);
    });
    for (const RemovedItem& removed : scene_.removed) {
        if (is_placed(removed.section) && Item{Section::node, removed.importer} == item)
            rename_part(removed, removed.section);
    }
    for_each_item(scene_, [&](Item each) {
        if (parts.empty() || !has_key(each, "copy")) return;
        const auto part = parts.find({each.section, *patch_.outline().string_at(*named(scene_, each).table / "copy")});
        if (part != parts.end()) set(each, "copy", quote(part->second));
    });
    rewrite_references(after, renamed, {});
    pin_names_of_parents({item});
}

std::string Draft::finish() {
    for (const auto& [item, keyframes] : keyframes_)
        set(item, "keyframes", value_text(*find_field(fields_of(scene_, item), "keyframes"), keyframes, scene_));

    // A table for the environment would otherwise make it a plain colour.
    const Item environment{Section::environment, 0};
    const auto is_set = [&](const Field& f) {
        return std::ranges::count(keys_set_, std::pair(environment, std::string(f.key))) > 0;
    };
    const FieldTable& fields = fields_in(Section::environment);
    const bool implies_type = std::ranges::any_of(fields, [&](const Field& f) { return f.implies && is_set(f); });
    const EnvironmentType type = scene_.environment.type;
    if (std::ranges::any_of(fields, is_set) && !implies_type && patch_.outline().under({"environment"}).empty() &&
        (type == EnvironmentType::studio || type == EnvironmentType::none))
        set({environment, find_field(fields, "type"), static_cast<int>(type)});

    for (auto& [item, values] : new_tables_) {
        const Named& target = named(scene_, item);
        const std::string& name = target.imported_as.empty() ? target.name : target.imported_as;
        add_table(item.section, new_table_names_.contains(item) ? new_table_names_[item] : name, std::move(values));
    }
    return patch_.text();
}

std::string rebase_paths(std::string_view text, const fs::path& from, const fs::path& to) {
    std::error_code absent;
    if (fs::equivalent(from, to, absent)) return std::string(text);
    TomlPatch patch(text);
    for (const Statement& statement : patch.outline().statements()) {
        if (statement.path.back() != KeyPath{"file"}[0]) continue;
        std::string file = patch.outline().string_at(statement.path).value_or("");
        if (file.empty() || fs::path(file).is_absolute()) continue;
        if (!fs::exists(from / file, absent)) std::ranges::replace(file, '\\', '/');
        patch.set(statement.path, quote(relative_path(from / file, to).string()));
    }
    return patch.text();
}

}  // namespace blitray
