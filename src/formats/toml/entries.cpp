#include "formats/toml/entries.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "scene/key_advice.h"
#include "scene/scene.h"

namespace blitray {
namespace {

const std::vector<std::string_view> kSections(kSectionNames.begin(), kSectionNames.end());

std::optional<Section> find_section(std::string_view name) {
    const auto found = std::find(kSections.begin(), kSections.end(), name);
    return found == kSections.end() ? std::nullopt : std::optional(static_cast<Section>(found - kSections.begin()));
}

// Without `positions`, everything is placed at `file` alone.
Value to_value(const toml::node& node, const std::string& file, bool positions) {
    const auto place = [&](const toml::source_region& region) {
        return positions ? Location{file, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)}
                         : Location{file};
    };
    Value value{false, place(node.source())};
    if (const toml::table* table = node.as_table()) {
        Value::Table assignments;
        for (const auto& [key, member] : *table)
            assignments.push_back({std::string(key.str()), place(key.source()), to_value(member, file, positions)});
        std::stable_sort(assignments.begin(), assignments.end(), [](const Assignment& a, const Assignment& b) {
            return std::tie(a.location.line, a.location.column) < std::tie(b.location.line, b.location.column);
        });
        value.data = std::move(assignments);
    } else if (const toml::array* array = node.as_array()) {
        Value::List items;
        for (const toml::node& item : *array) items.push_back(to_value(item, file, positions));
        value.data = std::move(items);
    } else if (node.is_boolean()) {
        value.data = node.as_boolean()->get();
    } else if (node.is_integer()) {
        value.data = static_cast<double>(node.as_integer()->get());
    } else if (node.is_floating_point()) {
        value.data = node.as_floating_point()->get();
    } else if (node.is_string()) {
        value.data = node.as_string()->get();
    } else {
        throw Error(value.location, "no scene key takes a date or a time");
    }
    return value;
}

// Names the slips that the parser's own message does not.
std::string syntax_hint(std::string_view text, const toml::parse_error& error) {
    for (size_t line = 1; line < error.source().begin.line; ++line) text.remove_prefix(text.find('\n') + 1);
    text = text.substr(0, text.find('\n'));
    const auto is_digit = [&](size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
    const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
    const size_t comma = text.find(',');
    if (has("\u201c") || has("\u201d")) return " (use straight quotes, not curly ones)";
    if (has("\\") && has("\"")) return " (write a Windows path with / or in 'single quotes')";
    if (has(",") && !has("[") && is_digit(comma - 1) && is_digit(comma + 1))
        return " (write decimals with a point, not a comma)";
    for (size_t dot = 1; dot < text.size(); ++dot) {
        if (text[dot] == '.' && is_digit(dot + 1) &&
            std::string_view(" [,=-").find(text[dot - 1]) != std::string_view::npos)
            return " (write 0.5, not .5)";
    }
    if (error.description().find("utf-8") != std::string_view::npos) return " (save the file as UTF-8)";
    return "";
}

// The parser recurses once for each part of a dotted key.
void check_key_depth(std::string_view text, const std::string& file, bool positions) {
    constexpr int kMostDots = 4096;
    int line = 1;
    int dots = 0;
    for (const char c : text) {
        line += c == '\n' ? 1 : 0;
        dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
        if (dots > kMostDots)
            throw Error({file, positions ? line : 0},
                        fmt::format("a key is nested too deeply, past the limit of {} parts", kMostDots));
    }
}

void check_version(const Value& value) {
    const double* version = value.as<double>();
    if (version == nullptr || !(*version >= 1) || *version != std::floor(*version))
        throw Error(value.location, "'version' must be a whole number from 1");
    if (*version > kSceneFormatVersion) {
        throw Error(value.location, fmt::format("the file has version {}, and this blitray reads up to {}: update it",
                                                *version, kSceneFormatVersion));
    }
}

Entry to_entry(Section section, const KeyPath& below, Value value) {
    auto* table = std::get_if<Value::Table>(&value.data);
    const std::string_view kind = kSections[static_cast<size_t>(section)];
    if (table == nullptr) {
        const std::string header =
            is_single(section) ? fmt::format("[{}]", kind) : fmt::format("[{0}.NAME] or [[{0}]]", kind);
        throw Error(value.location, fmt::format("the keys of a {} go in a table that starts with {}", kind, header));
    }
    Entry entry{section, "", value.location, std::move(*table), {std::string(kind)}};
    for (const auto& part : below) {
        entry.table.push_back(part);
        if (const auto* name = std::get_if<std::string>(&part)) entry.name = *name;
    }
    if (const Assignment* given = entry.find("name"); given != nullptr && !is_single(section)) {
        if (given->value.as<std::string>() == nullptr)
            throw Error(given->value.location, "'name' must be text in quotes");
        entry.name = *given->value.as<std::string>();
        std::erase_if(entry.assignments, [](const Assignment& a) { return a.key == "name"; });
    }
    return entry;
}

// Any kind of item may be written as [kind.NAME] or as [[kind]] with a name. A lone [kind] does for one.
void add_entries(Section section, Value value, std::vector<Entry>& entries) {
    auto* table = std::get_if<Value::Table>(&value.data);
    const auto is_table = [](const Assignment& a) { return a.value.as<Value::Table>() != nullptr; };
    const bool needs_name = section == Section::texture || section == Section::material;
    if (auto* list = std::get_if<Value::List>(&value.data); list != nullptr && !is_single(section)) {
        for (size_t i = 0; i < list->size(); ++i) entries.push_back(to_entry(section, {i}, std::move((*list)[i])));
    } else if (table != nullptr && !is_single(section) &&
               (needs_name || std::any_of(table->begin(), table->end(), is_table))) {
        for (Assignment& named : *table) entries.push_back(to_entry(section, {named.key}, std::move(named.value)));
    } else {
        entries.push_back(to_entry(section, {}, std::move(value)));
    }
}

Value parse_override_value(const std::string& text, const std::string& flag) {
    check_key_depth(text, flag, false);
    for (const std::string& form : {text, "[" + text + "]"}) {
        try {
            const toml::table parsed = toml::parse("value = " + form);
            if (!text.empty() && !parsed["value"].is_date()) return to_value(*parsed["value"].node(), flag, false);
        } catch (const toml::parse_error&) {
            continue;
        }
    }
    return {text, {flag}};
}

}  // namespace

const Assignment* Entry::find(std::string_view key) const {
    const auto found =
        std::find_if(assignments.begin(), assignments.end(), [&](const Assignment& a) { return a.key == key; });
    return found == assignments.end() ? nullptr : &*found;
}

std::vector<Entry> parse_scene_file(const std::string& text, const std::string& file, Warnings& warnings) {
    check_key_depth(text, file, true);
    Value root;
    try {
        root = to_value(toml::parse(text), file, true);
    } catch (const toml::parse_error& error) {
        const toml::source_position at = error.source().begin;
        throw Error({file, static_cast<int>(at.line), static_cast<int>(at.column)},
                    std::string(error.description()) + syntax_hint(text, error));
    }
    std::vector<Entry> entries;
    for (Assignment& top : std::get<Value::Table>(root.data)) {
        if (top.key == "version") {
            check_version(top.value);
        } else if (const std::optional<Section> section = find_section(top.key)) {
            add_entries(*section, std::move(top.value), entries);
        } else {
            std::vector<std::string_view> known = kSections;
            known.emplace_back("version");
            warnings.add(top.location, fmt::format("unknown key '{}'{}", top.key, suggest_section(top.key, known)));
        }
    }
    return entries;
}

Entry parse_override(const std::string& setting, const std::string& flag) {
    const size_t opening = setting.find(".\"");  // of a name in quotes, which may hold an equals sign
    const size_t closing = opening < setting.find('=') ? setting.find("\".", opening) : std::string::npos;
    const size_t equals = setting.find('=', closing == std::string::npos ? 0 : closing);
    std::string path = setting.substr(0, equals);
    const size_t first_dot = path.find('.');
    if (equals == std::string::npos || first_dot == std::string::npos) {
        throw Error({flag}, "expected SECTION.KEY=VALUE or SECTION.NAME.KEY=VALUE, as in material.floor.roughness=0.2");
    }
    const std::string kind = path.substr(0, first_dot);
    const std::optional<Section> section = find_section(kind);
    if (!section) throw Error({flag}, fmt::format("unknown section '{}'{}", kind, suggest_section(kind, kSections)));
    if (section == Section::import) throw Error({flag}, "what a scene file imports can only be changed in the file");

    // Names may hold dots, so keys are taken from the right.
    const auto take_key = [&](Value value) {
        const size_t dot = path.rfind('.');
        Assignment assignment{path.substr(dot + 1), {flag}, std::move(value)};
        path.erase(dot);
        return assignment;
    };
    Assignment assignment = take_key(parse_override_value(setting.substr(equals + 1), flag));
    const bool is_part = assignment.key == "factor" || assignment.key == "texture" || assignment.key == "channel";
    if (is_part && path.size() > first_dot) assignment = take_key({Value::Table{assignment}, {flag}});
    std::string name = path.substr(std::min(first_dot + 1, path.size()));
    if (name.size() >= 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
    if (is_single(*section) && !name.empty())
        throw Error({flag}, fmt::format("there is one {0}, so write {0}.KEY=VALUE", kind));
    return {*section, name, {flag}, {assignment}};
}

}  // namespace blitray
