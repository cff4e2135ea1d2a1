// How library code reports: it throws Error, and passes warnings to a callback. It never prints or exits.
#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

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
    Error(Location location, const std::string& cause);
    explicit Error(const std::string& cause, Fault fault = Fault::input) : Error({}, cause) { fault_ = fault; }

    Fault fault() const { return fault_; }
    const Location& location() const { return location_; }
    const std::string& cause() const { return cause_; }

private:
    Location location_;
    std::string cause_;
    Fault fault_ = Fault::input;
};

// Whatever is being handled, as an Error. For catch (...).
Error current_error();

struct Warning {
    Location location;
    std::string message;
    bool asset_missing = false;  // the picture lacks something that the scene asks for
};

// Passes each distinct message on once, and tells which files a load depends on. Safe to share between threads.
class Warnings {
public:
    using AssetReceiver = std::function<void(const std::filesystem::path&)>;

    explicit Warnings(std::function<void(const Warning&)> receiver = {}, AssetReceiver asset_receiver = {})
        : receiver_(std::move(receiver)), asset_receiver_(std::move(asset_receiver)) {}

    // Before it is read, or if it is missing.
    void note_asset(const std::filesystem::path& file);

    void add(const Location& location, const std::string& message) { pass_on({location, message, false}); }
    void add_missing(const Location& location, const std::string& message) { pass_on({location, message, true}); }
    void pass_on(const Warning& warning);

private:
    std::function<void(const Warning&)> receiver_;
    AssetReceiver asset_receiver_;
    std::set<std::string> seen_;
    std::mutex mutex_;
};

// "; did you mean 'x'?" for a likely misspelling, otherwise a short list of the candidates, or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates);

// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace blitray
