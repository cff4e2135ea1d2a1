// Where each key, value and comment of a TOML text lies. The text has to be valid: toml++ has read it before.
#pragma once

#include <span>
#include <string_view>

#include "scene/scene.h"

namespace blitray {

constexpr size_t kNowhere = std::string_view::npos;

struct TextSpan {
    size_t begin = 0;
    size_t end = 0;
};

struct Statement {
    // An element is an inline table in an array.
    enum class Kind { header, pair, element };

    Kind kind;
    KeyPath path;
    Index container = kNone;      // the header, inline table or array that it is in
    bool is_inline = false;       // in braces or brackets, and not on a line of its own
    std::vector<TextSpan> parts;  // of its own key, which spells the end of the path
    TextSpan whole;
    TextSpan value;
    size_t comma = kNowhere;  // that follows it
};

class TomlOutline {
public:
    // The text has to outlive this.
    explicit TomlOutline(std::string_view text);

    std::string_view text() const { return text_; }
    std::string_view text_of(TextSpan span) const { return text_.substr(span.begin, span.end - span.begin); }

    // In the order of the text.
    const std::vector<Statement>& statements() const { return statements_; }
    const std::vector<TextSpan>& comments() const { return comments_; }

    Index find(const KeyPath& path) const;

    // Those at or beneath a path, in the order of the text.
    std::vector<Index> under(const KeyPath& path) const;

    // Those directly in a header's block, an inline table or an array.
    std::vector<Index> children(Index container) const;

    // Nothing unless the path leads to a string.
    std::optional<std::string> string_at(const KeyPath& path) const;

private:
    std::string_view text_;
    std::vector<Statement> statements_;
    std::vector<TextSpan> comments_;
    std::vector<Index> by_path_;
};

// The numbers, strings and flags of a value, and in `brackets` how they are nested.
std::vector<TextSpan> scalars_of(std::string_view value, std::string& brackets);

// Bare if it can be, and otherwise in quotes.
std::string key_text(const std::string& name);

inline KeyPath operator/(KeyPath path, std::string key) {
    path.emplace_back(std::move(key));
    return path;
}

}  // namespace blitray
