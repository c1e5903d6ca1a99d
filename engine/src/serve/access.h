#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::serving {

/// Decides which HTTP requests are answered. The token keeps out other users, the check of Host stops DNS rebinding,
/// and the check of Origin stops other sites' pages. There is no cookie, since every port of a host would get it.
class Access {
public:
    struct Refusal {
        int status;
        std::string reason;
        bool had_token = true;
    };

    explicit Access(std::vector<std::string> allowed_hosts);

    [[nodiscard]] const std::string& token() const { return token_; }
    /// Only a browser sends an `origin`.
    [[nodiscard]] std::optional<Refusal> check(std::string_view target, std::string_view host,
                                               std::optional<std::string_view> origin) const;

private:
    [[nodiscard]] bool has_token(std::string_view query) const;

    std::string token_;
    std::vector<std::string> allowed_hosts_;
};

/// This machine's.
std::string host_name();

}  // namespace heddle::serving
