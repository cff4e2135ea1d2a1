// A JSON tree whose values know their line and column, and refuse by them when read as the wrong thing.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/math.h"
#include "scene/error.h"

namespace blitray {

class Json {
public:
    // A null counts as absent, with a warning.
    static Json parse(std::string_view text, const std::string& file, Warnings& warnings);

    // False for a member that is not there. Reading one gives the fallback.
    explicit operator bool() const { return type_ != Type::absent; }

    const Json& operator[](std::string_view key) const;
    const Json& required(std::string_view key) const;

    // The elements of an array, or the members of an object.
    const std::vector<Json>& items() const;
    const std::string& key() const { return key_; }

    // Takes this as an index into `list`.
    size_t index_into(const Json& list, std::string_view kind) const;
    const Json& element_of(const Json& list, std::string_view kind) const {
        return list.items()[index_into(list, kind)].chosen();
    }

    // Marks an element of a list as one that the picture is made of.
    const Json& chosen() const {
        if (*this) is_chosen_ = true;
        return *this;
    }

    // Of a member that changes no picture, with all that is in it.
    void pass_over() const {
        if (*this) is_passed_over_ = true;
    }

    // Calls `visit` with each member whose value has not been read, and its owner's key. Of a list, only the chosen
    // elements count.
    void for_each_unread(const std::function<void(const Json&, std::string_view owner)>& visit,
                         std::string_view owner = "the file") const;

    bool flag(bool fallback) const;
    float number(float fallback) const { return static_cast<float>(exact_number(fallback)); }
    double exact_number(double fallback) const;
    size_t count(size_t fallback = 0) const;
    std::string_view text(std::string_view fallback = "") const;

    template <int N, class T>
    glm::vec<N, T> numbers(glm::vec<N, T> fallback) const {
        if (!*this) return fallback;
        if (items().size() != N) refuse_as("a list of " + std::to_string(N) + " numbers");
        for (int i = 0; i < N; ++i) fallback[i] = static_cast<T>(items_[i].exact_number(fallback[i]));
        return fallback;
    }

    Location location() const { return {file_ != nullptr ? *file_ : "", line_, column_}; }
    [[noreturn]] void refuse(const std::string& cause) const { throw Error(location(), cause); }

private:
    friend class JsonBuilder;
    enum class Type { absent, flag, number, text, array, object };

    [[noreturn]] void refuse_as(const std::string& expected) const;
    bool is(Type type, const char* expected) const;

    Type type_ = Type::absent;
    mutable bool is_read_ = false;
    mutable bool is_chosen_ = false;
    mutable bool is_passed_over_ = false;
    int line_ = 0;
    int column_ = 0;
    double number_ = 0;
    std::string key_;
    std::string text_;
    std::vector<Json> items_;
    std::shared_ptr<const std::string> file_;
};

}  // namespace blitray
