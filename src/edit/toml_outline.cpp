#include "edit/toml_outline.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>

#include "scene/field_text.h"

namespace blitray {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

size_t string_end(std::string_view text, size_t at) {
    const char mark = text[at];
    const bool multiline = text.substr(at, 3) == std::string(3, mark);
    for (at += multiline ? 3 : 1; at < text.size(); ++at) {
        if (text[at] == '\\' && mark == '"') {
            ++at;
        } else if (text[at] == mark) {
            if (!multiline) return at + 1;
            const size_t end = std::min(text.find_first_not_of(mark, at), text.size());
            if (end - at >= 3) return end;
        }
    }
    return text.size();
}

size_t scalar_end(std::string_view text, size_t at) {
    return is_quote(text[at]) ? string_end(text, at) : std::min(text.find_first_of(" \t\r\n,]}#", at + 1), text.size());
}

// What a key or a string stands for.
std::string decoded(std::string_view token) {
    if (token.empty() || !is_quote(token[0])) return std::string(token);
    const char mark = token[0];
    const size_t marks = token.size() >= 6 && token[1] == mark && token[2] == mark ? 3 : 1;
    token = token.substr(marks, token.size() - 2 * marks);
    if (marks == 3 && (token.starts_with("\n") || token.starts_with("\r\n"))) token.remove_prefix(token.find('\n') + 1);
    std::string text;
    for (size_t i = 0; i < token.size(); ++i) {
        if (token[i] != '\\' || mark == '\'' || i + 1 == token.size()) {
            text += token[i];
        } else if (const char escape = token[++i]; escape == 'u' || escape == 'U') {
            const std::string_view digits = token.substr(i + 1, escape == 'u' ? 4 : 8);
            uint32_t code = 0;
            std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
            append_utf8(text, code);
            i += digits.size();
        } else if (const size_t known = std::string_view("btnfr\"\\").find(escape); known != kNowhere) {
            text += "\b\t\n\f\r\"\\"[known];
        } else {
            i = std::min(token.find_first_not_of(" \t\r\n", i), token.size()) - 1;
        }
    }
    return text;
}

class Scanner {
public:
    Scanner(std::string_view text, std::vector<Statement>& statements, std::vector<TextSpan>& comments)
        : text_(text), statements_(statements), comments_(comments) {}

    void scan() {
        Index header = kNone;
        while (next() != 0) {
            if (next() == '[') {
                header = scan_header();
            } else {
                scan_pair(header, false);
            }
        }
    }

private:
    // Skips space and comments. Zero at the end.
    char next() {
        while ((at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size())) < text_.size()) {
            if (text_[at_] != '#') return text_[at_];
            comments_.push_back({at_, std::min(text_.find_first_of("\r\n", at_), text_.size())});
            at_ = comments_.back().end;
        }
        return 0;
    }

    std::vector<TextSpan> scan_key() {
        std::vector<TextSpan> parts;
        for (; next() != 0; ++at_) {
            const size_t end = is_quote(text_[at_]) ? string_end(text_, at_) : text_.find_first_of(" \t.=]", at_ + 1);
            parts.push_back({at_, std::min(end, text_.size())});
            at_ = parts.back().end;
            if (next() != '.') break;
        }
        return parts;
    }

    std::string key_at(TextSpan part) const { return decoded(text_.substr(part.begin, part.end - part.begin)); }

    Index scan_header() {
        Statement header{Statement::Kind::header, {}, kNone, false, {}, {at_, 0}, {}};
        const size_t brackets = text_.substr(at_).starts_with("[[") ? 2 : 1;
        at_ += brackets;
        header.parts = scan_key();
        header.whole.end = at_ = std::min(at_ + brackets, text_.size());
        for (const TextSpan& part : header.parts) {
            header.path.emplace_back(key_at(part));
            if (brackets == 2 && &part == &header.parts.back()) ++array_lengths_[header.path];
            const auto array = array_lengths_.find(header.path);
            if (array != array_lengths_.end()) header.path.emplace_back(array->second - 1);
        }
        return append(statements_, std::move(header));
    }

    Index scan_pair(Index container, bool is_inline) {
        Statement pair{Statement::Kind::pair, {}, container, is_inline, {}, {at_, 0}, {}};
        if (container != kNone) pair.path = statements_[container].path;
        pair.parts = scan_key();
        for (const TextSpan& part : pair.parts) pair.path.emplace_back(key_at(part));
        ++at_;
        const Index index = append(statements_, std::move(pair));
        scan_value_of(index);
        return index;
    }

    void scan_value_of(Index statement) {
        next();
        statements_[statement].value.begin = at_;
        scan_value(statement);
        statements_[statement].whole.end = statements_[statement].value.end = at_;
    }

    void scan_value(Index owner) {
        const char opening = next();
        if (opening != '[' && opening != '{') {
            at_ = opening == 0 ? at_ : scalar_end(text_, at_);
            return;
        }
        ++at_;
        for (size_t position = 0; next() != 0 && next() != ']' && next() != '}'; ++position) {
            Index child = kNone;
            if (opening == '{') {
                child = scan_pair(owner, true);
            } else if (next() == '{') {
                child = append(statements_,
                               {Statement::Kind::element, statements_[owner].path, owner, true, {}, {at_, 0}, {}});
                statements_[child].path.emplace_back(position);
                scan_value_of(child);
            } else {
                scan_value(owner);
            }
            if (next() != ',') continue;
            if (child != kNone) statements_[child].comma = at_;
            ++at_;
        }
        at_ = std::min(at_ + 1, text_.size());
    }

    std::string_view text_;
    std::vector<Statement>& statements_;
    std::vector<TextSpan>& comments_;
    std::map<KeyPath, size_t> array_lengths_;
    size_t at_ = 0;
};

}  // namespace

TomlOutline::TomlOutline(std::string_view text) : text_(text) {
    Scanner(text, statements_, comments_).scan();
    by_path_.resize(statements_.size());
    std::iota(by_path_.begin(), by_path_.end(), 0);
    std::ranges::stable_sort(by_path_, {}, [&](Index i) -> const KeyPath& { return statements_[i].path; });
}

Index TomlOutline::find(const KeyPath& path) const {
    const auto found =
        std::ranges::lower_bound(by_path_, path, {}, [&](Index i) -> const KeyPath& { return statements_[i].path; });
    return found != by_path_.end() && statements_[*found].path == path ? *found : kNone;
}

std::vector<Index> TomlOutline::under(const KeyPath& path) const {
    const auto first =
        std::ranges::lower_bound(by_path_, path, {}, [&](Index i) -> const KeyPath& { return statements_[i].path; });
    std::vector<Index> found(first, std::partition_point(first, by_path_.end(), [&](Index i) {
                                 return std::ranges::mismatch(path, statements_[i].path).in1 == path.end();
                             }));
    std::ranges::sort(found);
    return found;
}

std::vector<Index> TomlOutline::children(Index container) const {
    std::vector<Index> found;
    for (Index i = container + 1; i < std::ssize(statements_) && statements_[i].container >= container; ++i) {
        if (statements_[i].container == container) found.push_back(i);
    }
    return found;
}

std::optional<std::string> TomlOutline::string_at(const KeyPath& path) const {
    const Index index = find(path);
    const std::string_view value = index == kNone ? "" : text_of(statements_[index].value);
    return !value.empty() && is_quote(value[0]) ? std::optional(decoded(value)) : std::nullopt;
}

std::vector<TextSpan> scalars_of(std::string_view value, std::string& brackets) {
    std::vector<TextSpan> scalars;
    for (size_t at = 0; (at = value.find_first_not_of(" \t\r\n,", at)) != kNowhere;) {
        if (value[at] == '#') {
            at = value.find('\n', at);
        } else if (std::string_view("[]{}").find(value[at]) != kNowhere) {
            brackets += value[at++];
        } else {
            scalars.push_back({at, scalar_end(value, at)});
            at = scalars.back().end;
            brackets += '.';
        }
    }
    return scalars;
}

std::string key_text(const std::string& name) {
    const bool bare = !name.empty() &&
                      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    return bare ? name : quote(name);
}

}  // namespace blitray
