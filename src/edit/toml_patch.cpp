#include "edit/toml_patch.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scene/field_text.h"

namespace blitray {
namespace {

std::string dotted(const KeyPath& path, size_t first) {
    std::vector<std::string> keys;
    for (size_t i = first; i < path.size(); ++i) {
        if (const auto* key = std::get_if<std::string>(&path[i])) keys.push_back(key_text(*key));
    }
    return fmt::format("{}", fmt::join(keys, "."));
}

std::string inline_table(const KeyValues& values) {
    std::string text;
    for (const auto& [key, value] : values) text += fmt::format("{} {} = {}", text.empty() ? "" : ",", key, value);
    return "{" + text + " }";
}

// Numbers are the same if they are the same float, however they are spelt.
bool same_scalar(std::string_view a, std::string_view b) {
    const auto number = [](std::string_view token) {
        std::string digits(token.substr(token.starts_with('+') ? 1 : 0));
        std::erase(digits, '_');
        double value = 0;
        const char* end = digits.data() + digits.size();
        return std::from_chars(digits.data(), end, value).ptr == end ? value : NAN;
    };
    const double x = number(a);
    const double y = number(b);
    // Large whole numbers may be meant as integers, which a float cannot tell apart.
    const bool whole = x == std::floor(x) && y == std::floor(y);
    return a == b || x == y || (!whole && static_cast<float>(x) == static_cast<float>(y));
}

}  // namespace

TomlPatch::TomlPatch(std::string_view text) : outline_(text), newline_(text.find("\r\n") == kNowhere ? "\n" : "\r\n") {}

Index TomlPatch::outermost(Index statement) const {
    while (at(statement).is_inline) statement = at(statement).container;
    return statement;
}

size_t TomlPatch::line_start(size_t position) const {
    return position == 0 ? 0 : outline_.text().rfind('\n', position - 1) + 1;
}

// Before the line ending.
size_t TomlPatch::line_end(size_t position) const {
    return std::min(outline_.text().find_first_of("\r\n", position), outline_.text().size());
}

std::optional<TextSpan> TomlPatch::spelling(Index statement, size_t part) const {
    const Statement& s = at(statement);
    const auto is_key = [](const KeyPath::value_type& p) { return std::holds_alternative<std::string>(p); };
    const auto from_end =
        static_cast<size_t>(std::count_if(s.path.begin() + std::ptrdiff_t(part), s.path.end(), is_key));
    return from_end <= s.parts.size() ? std::optional(s.parts[s.parts.size() - from_end]) : std::nullopt;
}

void TomlPatch::replace_value(Index pair, const std::string& value) {
    const TextSpan span = at(pair).value;
    std::string old_brackets;
    std::string new_brackets;
    const std::vector<TextSpan> before = scalars_of(outline_.text_of(span), old_brackets);
    const std::vector<TextSpan> after = scalars_of(value, new_brackets);
    if (old_brackets != new_brackets) return splices_.push_back({span, value, pair});
    for (size_t i = 0; i < before.size(); ++i) {
        const TextSpan scalar{span.begin + before[i].begin, span.begin + before[i].end};
        const std::string text = value.substr(after[i].begin, after[i].end - after[i].begin);
        if (!same_scalar(outline_.text_of(scalar), text)) splices_.push_back({scalar, text, pair});
    }
}

void TomlPatch::set_parts(const KeyPath& path, const std::string& table) {
    const std::string text = "table = " + table;
    const KeyValues parts = TomlPatch(text).values_of({"table"});
    for (const auto& [key, value] : parts) set(path / key, value);
    for (const auto& old : values_of(path)) {
        if (std::ranges::count(parts, old.first, &KeyValues::value_type::first) == 0) remove(path / old.first);
    }
}

void TomlPatch::set(const KeyPath& path, const std::string& value) {
    const Index found = outline_.find(path);
    const bool has_parts = outline_.under(path).size() > (found == kNone ? 0 : 1);
    if (has_parts && value.starts_with('{')) return set_parts(path, value);
    if (found != kNone && at(found).kind == Statement::Kind::pair) return replace_value(found, value);
    remove(path);
    insert(path, value);
}

void TomlPatch::insert_after(Index sibling, const KeyPath& path, const std::string& value) {
    const Statement& s = at(sibling);
    const Index container = s.kind == Statement::Kind::header ? sibling : s.container;
    const std::string pair = dotted(path, container == kNone ? 0 : at(container).path.size()) + " = " + value;
    if (s.is_inline) return inline_changes_[container].added.push_back(pair);
    const std::string indent(outline_.text_of({line_start(s.whole.begin), s.whole.begin}));
    const size_t end = line_end(s.whole.end);
    splices_.push_back({{end, end}, newline_ + indent + pair, sibling});
}

void TomlPatch::insert(const KeyPath& path, const std::string& value) {
    const KeyPath table(path.begin(), path.end() - 1);
    // A table in braces is closed, and so is all beneath it.
    for (KeyPath above = table; !above.empty(); above.pop_back()) {
        const Index found = outline_.find(above);
        if (found != kNone && at(found).kind != Statement::Kind::header)
            return inline_changes_[found].added.push_back(dotted(path, above.size()) + " = " + value);
    }
    if (const Index header = outline_.find(table); header != kNone) {
        const std::vector<Index> pairs = outline_.children(header);
        return insert_after(pairs.empty() ? header : pairs.back(), path, value);
    }
    Index last_dotted = kNone;
    for (const Index index : outline_.under(table)) {
        const Statement& s = at(index);
        if (s.kind == Statement::Kind::pair && s.path.size() - s.parts.size() < table.size()) last_dotted = index;
    }
    if (last_dotted != kNone) return insert_after(last_dotted, path, value);
    new_tables_[table].emplace_back(dotted(path, table.size()), value);
}

// A line goes with the line ending before it, so that what is added after it stays.
void TomlPatch::remove_statement(Index index) {
    const Statement& s = at(index);
    if (s.is_inline) {
        inline_changes_[s.container].removed.insert(index);
        return;
    }
    const std::string_view text = outline_.text();
    size_t begin = line_start(s.whole.begin);
    const size_t end = line_end(s.whole.end);
    const size_t comment = text.substr(0, end).find('#', s.whole.end);
    if (comment != kNowhere) return splices_.push_back({{s.whole.begin, comment}, "", index});
    if (outline_.text_of(s.whole).find('#') == kNowhere) {
        const auto take_line_ending = [&] { begin -= begin > 1 && text[begin - 2] == '\r' ? 2 : 1; };
        if (begin > 0) take_line_ending();
        if (s.kind == Statement::Kind::header && begin > 0 && text[begin - 1] == '\n') take_line_ending();
    }
    splices_.push_back({{begin, end}, "", index});
}

void TomlPatch::remove(const KeyPath& path) {
    const std::vector<Index> statements = outline_.under(path);
    for (const Index index : statements) {
        if (!at(index).is_inline || !std::ranges::binary_search(statements, at(index).container))
            remove_statement(index);
    }
}

void TomlPatch::rename(const KeyPath& path, const std::string& name) {
    for (const Index index : outline_.under(path)) {
        if (const std::optional<TextSpan> key = spelling(index, path.size() - 1))
            splices_.push_back({*key, key_text(name), index});
    }
}

void TomlPatch::nest(const std::string& section, const std::string& name) {
    if (!nested_.insert(section).second) return;
    for (const Index index : outline_.under({section})) {
        if (const std::optional<TextSpan> key = spelling(index, 0))
            splices_.push_back({{key->end, key->end}, "." + key_text(name), index});
    }
}

std::string TomlPatch::table_text(const std::string& header, const KeyValues& values) const {
    std::string text = newline_ + newline_ + header;
    for (const auto& [key, value] : values) text += fmt::format("{}{} = {}", newline_, key, value);
    return text;
}

void TomlPatch::add_named(const std::string& section, const std::string& name, KeyValues values, bool prefer_list) {
    const auto [known, is_new] = sections_.try_emplace(section);
    if (is_new) known->second = outline_.under({section});
    const std::vector<Index>& others = known->second;
    const Index whole = nested_.contains(section) ? kNone : outline_.find({section});
    const bool is_inline = whole != kNone && at(whole).kind == Statement::Kind::pair;
    const bool is_list = is_inline ? outline_.text_of(at(whole).value).starts_with('[')
                                   : (others.empty() ? prefer_list : outline_.find({section, size_t{0}}) != kNone);
    if (is_list) values.insert(values.begin(), {"name", quote(name)});
    if (is_inline)
        return inline_changes_[whole].added.push_back((is_list ? "" : key_text(name) + " = ") + inline_table(values));

    // Beside the others, unless they are among the keys before the first header.
    const Index last = others.empty() ? kNone : outermost(others.back());
    const bool beside = last != kNone && (at(last).kind == Statement::Kind::header || at(last).container != kNone);
    const size_t end = beside ? line_end(at(last).whole.end) : kNowhere;
    const std::string header =
        is_list ? fmt::format("[[{}]]", section) : fmt::format("[{}.{}]", section, key_text(name));
    new_named_.push_back({{end, end}, table_text(header, values), kNone});
}

KeyValues TomlPatch::values_of(const KeyPath& table) const {
    KeyValues values;
    size_t covered = 0;
    for (const Index index : outline_.under(table)) {
        const Statement& s = at(index);
        if (s.kind != Statement::Kind::pair || s.path == table || s.whole.begin < covered) continue;
        values.emplace_back(dotted(s.path, table.size()), outline_.text_of(s.value));
        covered = s.whole.end;
    }
    return values;
}

void TomlPatch::finish_inline(Index container, const InlineChanges& changes, std::vector<Splice>& splices) const {
    const std::string_view text = outline_.text();
    const auto erase_comma = [&](const Statement& s) {
        if (s.comma != kNowhere) splices.push_back({{s.comma, s.comma + 1}, "", container});
    };
    Index last = kNone;
    for (const Index child : outline_.children(container)) {
        if (!changes.removed.contains(child)) {
            last = child;
            continue;
        }
        const size_t begin = text.find_last_not_of(" \t", at(child).whole.begin - 1) + 1;
        splices.push_back({{begin, at(child).whole.end}, "", container});
        erase_comma(at(child));
    }
    const size_t opening = at(container).value.begin;
    const size_t end = last == kNone ? opening + 1 : at(last).whole.end;
    std::string added;
    for (const std::string& item : changes.added) added += (last == kNone && added.empty() ? " " : ", ") + item;
    splices.push_back({{end, end}, added, container});
    // Unlike a list, a table may not end in a comma.
    if (last != kNone && text[opening] == '{') erase_comma(at(last));
}

std::string TomlPatch::text() const {
    const std::string_view old = outline_.text();
    const size_t last_line_end = line_end(old.find_last_not_of(" \t\r\n") + 1);
    std::vector<Splice> splices = splices_;
    for (const auto& [container, changes] : inline_changes_) finish_inline(container, changes, splices);
    for (Splice table : new_named_) {
        if (table.span.begin == kNowhere) table.span = {last_line_end, last_line_end};
        splices.push_back(std::move(table));
    }
    for (const auto& [path, values] : new_tables_)
        splices.push_back({{last_line_end, last_line_end}, table_text("[" + dotted(path, 0) + "]", values), kNone});

    const std::vector<TextSpan>& comments = outline_.comments();
    for (size_t i = 0, count = splices.size(); i < count; ++i) {
        const TextSpan span = splices[i].span;
        auto comment = std::ranges::lower_bound(comments, span.begin, {}, &TextSpan::begin);
        for (; comment != comments.end() && comment->begin < span.end; ++comment) {
            const size_t above = line_start(at(outermost(splices[i].statement)).whole.begin);
            splices.push_back({{above, above}, std::string(outline_.text_of(*comment)) + newline_, kNone});
        }
    }

    std::ranges::stable_sort(splices, {}, [](const Splice& s) { return std::pair(s.span.begin, s.span.end); });
    std::string result;
    size_t done = 0;
    for (const Splice& splice : splices) {
        if (splice.span.begin < done) throw Error("two changes to the scene file overlap");
        result.append(old, done, splice.span.begin - done).append(splice.text);
        done = splice.span.end;
    }
    return result.append(old, done);
}

}  // namespace blitray
