#include "formats/gltf/json.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/line_counter.h"

namespace blitray {
namespace {

constexpr size_t kMaxNesting = 256;

// Lets the builder see how far the parser has read.
struct WatchedIterator {
    using iterator_category = std::input_iterator_tag;  // NOLINT(readability-identifier-naming)
    using value_type = char;                            // NOLINT(readability-identifier-naming)
    using difference_type = std::ptrdiff_t;             // NOLINT(readability-identifier-naming)
    using pointer = const char*;                        // NOLINT(readability-identifier-naming)
    using reference = const char&;                      // NOLINT(readability-identifier-naming)

    const char* position;
    const char** furthest;

    reference operator*() const { return *position; }
    WatchedIterator& operator++() {
        *furthest = ++position;
        return *this;
    }
    bool operator==(const WatchedIterator& other) const { return position == other.position; }
};

}  // namespace

// Receives the events of nlohmann-json's parser.
class JsonBuilder {
public:
    JsonBuilder(std::string_view text, const std::string& file, Warnings& warnings)
        : text_(text),
          file_(std::make_shared<std::string>(file)),
          warnings_(warnings),
          lines_("", text),
          read_to_(text.data()),
          token_end_(text.data()) {}

    Json build() {
        nlohmann::json::sax_parse(WatchedIterator{text_.data(), &read_to_},
                                  WatchedIterator{text_.data() + text_.size(), &read_to_}, this);
        return std::move(root_);
    }

    // Exporters write it for NaN.
    bool null() {
        const Json& value = *add(Json::Type::absent);
        const auto is_unread = [](const Json* json) {
            return json->key_ == "extras" || json->key_ == "min" || json->key_ == "max";
        };
        const std::string& key = value.key_.empty() && !open_.empty() ? open_.back()->key_ : value.key_;
        if (!is_unread(&value) && std::ranges::none_of(open_, is_unread))
            warnings_.add(value.location(), fmt::format("a null in '{}' is taken as its default", key));
        return true;
    }
    bool boolean(bool value) { return add_number(Json::Type::flag, value ? 1 : 0); }
    bool number_integer(int64_t value) { return add_number(Json::Type::number, static_cast<double>(value)); }
    bool number_unsigned(uint64_t value) { return add_number(Json::Type::number, static_cast<double>(value)); }
    bool number_float(double value, const std::string& /*text*/) { return add_number(Json::Type::number, value); }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
    bool string(std::string& value) {
        add(Json::Type::text)->text_ = std::move(value);
        return true;
    }
    bool key(std::string& value) {
        key_ = std::move(value);
        token_end_ = read_to_;
        return true;
    }
    bool start_object(size_t /*size*/) { return open(Json::Type::object); }
    bool start_array(size_t /*size*/) { return open(Json::Type::array); }
    bool end_object() { return end_array(); }
    bool end_array() {
        open_.pop_back();
        token_end_ = read_to_;
        return true;
    }
    bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& error) {
        std::string cause = error.what();
        cause.erase(0, cause.find(" - ") == std::string::npos ? cause.find(']') + 2 : cause.find(" - ") + 3);
        throw Error(LineCounter(*file_, text_).locate(position - 1), "invalid JSON: " + shortened(cause, 160));
    }

private:
    Json* add(Json::Type type) {
        // The value starts after the last token and what separates them.
        const size_t start = text_.find_first_not_of(" \t\r\n,:", token_end_ - text_.data());
        const Location place = lines_.locate(start);
        token_end_ = read_to_;
        Json& value = open_.empty() ? root_ : open_.back()->items_.emplace_back();
        value.type_ = type;
        value.line_ = place.line;
        value.column_ = place.column;
        value.file_ = file_;
        value.key_ = std::exchange(key_, "");
        return &value;
    }
    bool add_number(Json::Type type, double number) {
        add(type)->number_ = number;
        return true;
    }
    bool open(Json::Type type) {
        open_.push_back(add(type));
        if (open_.size() > kMaxNesting)
            open_.back()->refuse(fmt::format("JSON is nested more than {} deep", kMaxNesting));
        return true;
    }

    std::string_view text_;
    std::shared_ptr<const std::string> file_;
    Warnings& warnings_;
    LineCounter lines_;
    const char* read_to_;
    const char* token_end_;
    Json root_;
    std::vector<Json*> open_;
    std::string key_;
};

Json Json::parse(std::string_view text, const std::string& file, Warnings& warnings) {
    return JsonBuilder(text, file, warnings).build();
}

void Json::refuse_as(const std::string& expected) const {
    refuse(key_.empty() ? "this must be " + expected : fmt::format("'{}' must be {}", key_, expected));
}

bool Json::is(Type type, const char* expected) const {
    if (type_ != type && type_ != Type::absent) refuse_as(expected);
    if (type_ == type) is_read_ = true;
    return type_ == type;
}

const Json& Json::operator[](std::string_view key) const {
    static const Json absent;
    is(Type::object, "an object");
    const auto found = std::find_if(items_.begin(), items_.end(), [&](const Json& item) { return item.key_ == key; });
    return found == items_.end() ? absent : *found;
}

const Json& Json::required(std::string_view key) const {
    const Json& member = (*this)[key];
    if (!member) refuse(fmt::format("'{}' is missing", key));
    return member;
}

const std::vector<Json>& Json::items() const {
    is(type_ == Type::object ? Type::object : Type::array, "a list");
    return items_;
}

void Json::for_each_unread(const std::function<void(const Json&, std::string_view)>& visit,
                           std::string_view owner) const {
    for (const Json& item : items_) {
        if (!item || item.is_passed_over_ || item.key_ == "extras" || (type_ == Type::array && !item.is_chosen_))
            continue;
        if (type_ == Type::object && !item.is_read_) {
            visit(item, owner);
        } else {
            item.for_each_unread(visit, item.key_.empty() ? owner : item.key_);
        }
    }
}

size_t Json::index_into(const Json& list, std::string_view kind) const {
    if (!*this) refuse_as("an index");
    const size_t index = count();
    if (index >= list.items().size())
        refuse(fmt::format("{} index {} is out of range: there are {}", kind, index, list.items().size()));
    return index;
}

bool Json::flag(bool fallback) const { return is(Type::flag, "true or false") ? number_ != 0 : fallback; }

double Json::exact_number(double fallback) const {
    if (!is(Type::number, "a number")) return fallback;
    return std::clamp(number_, -1e30, 1e30);  // exporters write the largest float for "infinite"
}

size_t Json::count(size_t fallback) const {
    if (!is(Type::number, "a number")) return fallback;
    if (number_ < 0 || number_ > 0x1p40 || number_ != std::floor(number_)) refuse_as("a whole number from 0 to 2^40");
    return static_cast<size_t>(number_);
}

std::string_view Json::text(std::string_view fallback) const { return is(Type::text, "text") ? text_ : fallback; }

}  // namespace blitray
