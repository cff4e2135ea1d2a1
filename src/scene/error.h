// How library code reports: it throws Error, and passes warnings to a callback. It never prints or exits.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "scene/text.h"

namespace blitray {

struct Location {
    std::string file;  // or the flag that a value came from; may be empty
    int line = 0;      // from 1; zero if unknown
    int column = 0;
};

// "file:line:column: ", or as much of it as is known.
std::string location_prefix(const Location& location);

enum class Fault { input, memory, device, other };

class Error : public std::runtime_error {
public:
    Error(Location location, const std::string& cause, Fault fault = Fault::input);
    explicit Error(const std::string& cause, Fault fault = Fault::input) : Error({}, cause, fault) {}

    Fault fault() const { return fault_; }
    const Location& location() const { return location_; }
    const std::string& cause() const { return cause_; }

private:
    Location location_;
    std::string cause_;
    Fault fault_;
};

// Long work that was given up, because its caller said so.
class Interrupted : public Error {
public:
    Interrupted() : Error("it was interrupted", Fault::other) {}
};

// Asked again and again during long work, from any thread. It may be empty.
using GivesUp = std::function<bool()>;

// Whatever is being handled, as an Error. For catch (...).
Error current_error();

// The same, placed at `where` unless it has a place of its own.
Error current_error_at(const Location& where);

// Warnings are of one kind if the same line of code gives them.
struct WarningKind {
    std::string_view file;
    int line = 0;
    size_t most = 8;  // that are passed on

    static WarningKind of_caller(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, line};
    }
    auto operator<=>(const WarningKind&) const = default;
};

struct Warning {
    Location location;
    std::string message;
    bool asset_missing = false;  // the picture lacks something that the scene asks for
    WarningKind kind{};
    size_t left_out = 0;  // if not zero, this only tells how many more of its kind there are

    size_t count() const { return left_out == 0 ? 1 : left_out; }
};

// Passes each distinct message on once. Of one kind it passes the first few, and counts the rest. Safe to share
// between threads.
class Warnings {
public:
    explicit Warnings(std::function<void(const Warning&)> receiver = {}) : receiver_(std::move(receiver)) {}

    void add(const Location& location, const std::string& message, WarningKind kind = WarningKind::of_caller()) {
        pass_on({location, message, false, kind});
    }
    void add_missing(const Location& location, const std::string& message,
                     WarningKind kind = WarningKind::of_caller()) {
        pass_on({location, message, true, kind});
    }

    // For a message whose ending is slow to work out. `hint` is only called if the warning is passed on.
    void add_with_hint(const Location& location, const std::string& message, const std::function<std::string()>& hint,
                       WarningKind kind = WarningKind::of_caller()) {
        pass_on({location, message, false, kind}, hint);
    }

    void pass_on(Warning warning, const std::function<std::string()>& hint = {});

    // Passes on the counts of those that were left out since the last call.
    void sum_up();

private:
    struct Tally {
        size_t passed = 0;
        Warning last;  // that was passed
        size_t left_out = 0;
    };

    std::function<void(const Warning&)> receiver_;
    std::set<std::string> seen_;
    std::map<WarningKind, Tally> tallies_;
    std::mutex mutex_;
};

// "; did you mean 'x'?" for a likely misspelling, otherwise a short list of the candidates, or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace blitray
