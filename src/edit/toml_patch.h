// Changes to a TOML text that leave all else as it was typed. No comment is ever lost.
#pragma once

#include <map>
#include <set>

#include "edit/toml_outline.h"

namespace blitray {

// Keys, and the TOML text of their values.
using KeyValues = std::vector<std::pair<std::string, std::string>>;

// Paths are those of the text as it was given, however many changes have been asked for since.
class TomlPatch {
public:
    explicit TomlPatch(std::string_view text);

    const TomlOutline& outline() const { return outline_; }

    // Within a list or a table, only the parts that differ are replaced. A missing table is added.
    void set(const KeyPath& path, const std::string& value);

    void remove(const KeyPath& path);

    // Gives the last key of the path another name, wherever it is spelt.
    void rename(const KeyPath& path, const std::string& name);

    // Turns [section] into [section.NAME].
    void nest(const std::string& section, const std::string& name);

    // In the form that the section's other tables have: [section.NAME] or [[section]]. The first may be either.
    void add_named(const std::string& section, const std::string& name, KeyValues values, bool prefer_list);

    // A table's own keys and their values, as typed.
    KeyValues values_of(const KeyPath& table) const;

    std::string text() const;

private:
    struct Splice {
        TextSpan span;
        std::string text;
        Index statement;  // above whose line the comments in the span are kept
    };
    struct InlineChanges {
        std::set<Index> removed;
        std::vector<std::string> added;
    };

    const Statement& at(Index index) const { return outline_.statements()[index]; }
    Index outermost(Index statement) const;
    size_t line_start(size_t position) const;
    size_t line_end(size_t position) const;
    std::optional<TextSpan> spelling(Index statement, size_t part) const;

    void replace_value(Index pair, const std::string& value);
    void set_parts(const KeyPath& path, const std::string& table);
    void insert(const KeyPath& path, const std::string& value);
    void insert_after(Index sibling, const KeyPath& path, const std::string& value);
    void remove_statement(Index index);
    std::string table_text(const std::string& header, const KeyValues& values) const;
    void finish_inline(Index container, const InlineChanges& changes, std::vector<Splice>& splices) const;

    TomlOutline outline_;
    std::string newline_;
    std::vector<Splice> splices_;
    std::map<Index, InlineChanges> inline_changes_;
    std::map<KeyPath, KeyValues> new_tables_;
    std::vector<Splice> new_named_;
    std::map<std::string, std::vector<Index>> sections_;
    std::set<std::string> nested_;
};

}  // namespace blitray
