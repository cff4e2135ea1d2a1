#include "formats/mention.h"

namespace blitray {

struct Mention::Debt {
    Warnings& warnings;
    Location where;
    std::string what;
    bool is_used = false;
    int exceptions_before = std::uncaught_exceptions();

    Debt(Warnings& sink, Location place, std::string subject)
        : warnings(sink), where(std::move(place)), what(std::move(subject)) {}
    Debt(const Debt&) = delete;
    Debt& operator=(const Debt&) = delete;

    ~Debt() {
        constexpr size_t kMostListed = 100;
        if (is_used || std::uncaught_exceptions() > exceptions_before) return;
        try {
            warnings.add(where, what + " is ignored", {__FILE__, __LINE__, kMostListed});
        } catch (const std::exception&) {
            return;  // there is no memory even for that
        }
    }
};

Mention::Mention(Warnings& warnings, Location where, std::string what)
    : debt_(std::make_shared<Debt>(warnings, std::move(where), std::move(what))) {}

void Mention::use() const {
    if (debt_ != nullptr) debt_->is_used = true;
}

}  // namespace blitray
