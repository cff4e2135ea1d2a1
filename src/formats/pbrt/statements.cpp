#include "formats/pbrt/statements.h"

#include <utility>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/inflate.h"

namespace blitray {
namespace {

std::string read_maybe_gzipped(const std::filesystem::path& file, const Location& wanted_at, Loading& loading) {
    const Bytes bytes = loading.read_bytes(file, wanted_at);
    return is_gzipped(bytes) ? decode_text(inflate_bytes(bytes, {file.string()}, loading.budget)) : decode_text(bytes);
}

bool is_space(char c) { return static_cast<unsigned char>(c) <= ' '; }

// Backslashes stay unless they escape a quote or each other, since exporters write Windows paths as they are.
std::string unquote(std::string_view token) {
    std::string text;
    for (size_t i = 1; i + 1 < token.size(); ++i) {
        if (token[i] == '\\' && (token[i + 1] == '"' || token[i + 1] == '\\')) ++i;
        text += token[i];
    }
    return text;
}

}  // namespace

PbrtReader::PbrtReader(const std::filesystem::path& file, const Location& wanted_at, Loading& loading)
    : warnings_(loading.warnings), text_(read_maybe_gzipped(file, wanted_at, loading)), cursor_(file.string(), text_) {}

std::string_view PbrtReader::next() {
    const std::string_view text = text_;
    while (position_ < text.size() && (is_space(text[position_]) || text[position_] == '#')) {
        position_ =
            text[position_] == '#' ? std::min(text.find_first_of("\r\n", position_), text.size()) : position_ + 1;
    }
    const size_t start = position_;
    if (start == text.size()) return text.substr(start);
    const auto stands_alone = [](char c) { return c == '[' || c == ']'; };
    ++position_;
    if (text[start] == '"') {
        while (position_ < text.size() && text[position_] != '"' && text[position_] != '\n')
            position_ += text[position_] == '\\' ? 2 : 1;
        if (position_ >= text.size() || text[position_++] != '"')
            cursor_.refuse(text.substr(start), "this string has no closing quote");
    } else if (!stands_alone(text[start])) {
        while (position_ < text.size() && !is_space(text[position_]) && !stands_alone(text[position_]) &&
               text[position_] != '"' && text[position_] != '#')
            ++position_;
    }
    return text.substr(start, position_ - start);
}

std::string_view PbrtReader::peek() {
    const size_t start = position_;
    const std::string_view token = next();
    position_ = start;
    return token;
}

std::string_view PbrtReader::keyword() {
    const std::string_view token = next();
    where_ = cursor_.location_of(token);
    return token;
}

std::string PbrtReader::string() {
    const std::string_view token = next();
    if (!token.starts_with('"'))
        cursor_.refuse(token, token.empty() ? "the file is cut short" : "a name in quotes is missing here");
    return unquote(token);
}

std::vector<double> PbrtReader::numbers(size_t count) {
    const bool bracketed = peek() == "[";
    if (bracketed) next();
    std::vector<double> values(count);
    for (double& value : values) value = cursor_.number(next());
    if (bracketed && peek() != "]") cursor_.refuse(next(), fmt::format("']' is missing after {} numbers", count));
    if (bracketed) next();
    return values;
}

void PbrtReader::read_value(std::string_view token, Parameter& parameter) const {
    if (token.empty()) cursor_.refuse(token, fmt::format("the file is cut short in '{}'", parameter.name));
    if (token.starts_with('"') || token == "true" || token == "false") {
        parameter.texts.push_back(token.starts_with('"') ? unquote(token) : std::string(token));
    } else {
        parameter.numbers.push_back(cursor_.number(token));
    }
}

Parameters PbrtReader::option() {
    if (peek().find_first_of(" \t") != std::string_view::npos) return parameters("Option");
    Parameters parameters{{{lower_case(string()), "", where_, {}, {}}}};
    read_value(next(), parameters.all[0]);
    parameters.mention_all("Option", warnings_);
    return parameters;
}

Parameters PbrtReader::parameters(std::string_view owner) {
    Parameters parameters;
    while (string_follows()) {
        const std::string_view token = next();
        const std::string declaration = unquote(token);
        TextCursor words("", declaration);
        Parameter& parameter = parameters.all.emplace_back();
        parameter.type = words.word();
        parameter.name = words.word();
        parameter.location = cursor_.location_of(token);
        if (parameter.name.empty())
            cursor_.refuse(token, "a parameter needs a type and a name, as in \"float radius\"");
        const std::string_view first = next();
        if (first != "[") read_value(first, parameter);
        for (std::string_view value; first == "[" && (value = next()) != "]";) read_value(value, parameter);
    }
    parameters.mention_all(owner, warnings_);
    return parameters;
}

FileOutline PbrtReader::skim(const std::filesystem::path& folder, Loading& loading) {
    FileOutline outline;
    for (std::string_view token = next(); !token.empty(); token = next()) {
        outline.nodes += token == "Shape" || token == "ObjectInstance" || token == "LightSource" ? 1 : 0;
        if (token != "Include" && token != "Import") continue;
        if (const auto file = loading.note_asset(folder, string())) outline.includes.push_back(*file);
    }
    return outline;
}

}  // namespace blitray
