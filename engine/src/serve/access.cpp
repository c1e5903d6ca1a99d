#include "access.h"

#include <arpa/inet.h>
#include <heddle/error.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

namespace heddle::serving {
namespace {

std::string random_token() {
    std::array<unsigned char, 16> bytes{};
    if (::getentropy(bytes.data(), bytes.size()) != 0)
        throw Error(Blame::system, "make a token", "the system gives no random bytes");
    constexpr std::string_view digits = "0123456789abcdef";
    std::string token;
    for (const unsigned byte : bytes) token += {digits[byte >> 4U], digits[byte & 15U]};
    return token;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

std::string without_port(const std::string& authority) {
    return authority.starts_with('[') ? authority.substr(1, authority.find(']') - 1)
                                      : authority.substr(0, authority.find(':'));
}

bool is_ip_address(const std::string& name) {
    in6_addr ignored{};
    return ::inet_pton(AF_INET, name.c_str(), &ignored) == 1 || ::inet_pton(AF_INET6, name.c_str(), &ignored) == 1;
}

}  // namespace

std::string host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

Access::Access(std::vector<std::string> allowed_hosts)
    : token_(random_token()), allowed_hosts_(std::move(allowed_hosts)) {
    for (std::string& host : allowed_hosts_) {
        if (host.empty() || host.find_first_of("/* ") != std::string::npos)
            throw Error(Blame::input, "allow the host '" + host + "'", "that is not NAME or NAME:PORT",
                        "Give it as in the browser's address bar, without http:// or a path.");
        host = lower_case(host);
    }
}

// The time that it takes says nothing of how much of a guess was right.
bool Access::has_token(std::string_view query) const {
    const std::string fields = '&' + std::string(query) + '&';
    const std::size_t start = fields.find("&token=");
    if (start == std::string::npos) return false;
    const std::string given = fields.substr(start + 7, fields.find('&', start + 1) - start - 7);
    if (given.size() != token_.size()) return false;
    int difference = 0;
    for (std::size_t i = 0; i < given.size(); ++i) difference |= given[i] ^ token_[i];
    return difference == 0;
}

std::optional<Access::Refusal> Access::check(std::string_view target, std::string_view host,
                                             std::optional<std::string_view> origin) const {
    const std::size_t mark = target.find('?');
    if (mark == std::string_view::npos || !has_token(target.substr(mark + 1)))
        return Refusal{403, "The token is missing or wrong. Open the whole address that Heddle printed in this run.",
                       false};
    // A proxy may leave its prefix in the path.
    if (!target.substr(0, mark).ends_with('/')) return Refusal{404, "There is only one page, and its path ends in /."};

    const auto is_allowed = [&](const std::string& name) { return std::ranges::count(allowed_hosts_, name) > 0; };
    const std::string remedy = " If that is your proxy, give it to --allow-host, or ServeOptions::allowed_hosts.";
    const std::string authority = lower_case(host), name = without_port(authority);
    if (name != "localhost" && !is_ip_address(name) && name != lower_case(host_name()) && !is_allowed(name) &&
        !is_allowed(authority))
        return Refusal{403, "The request is for the host '" + authority + "'." + remedy};
    if (!origin) return std::nullopt;
    const std::string site = lower_case(*origin);
    const std::size_t scheme = site.starts_with("http://") ? 7 : site.starts_with("https://") ? 8 : 0;
    if (scheme == 0 || (site.substr(scheme) != authority && !is_allowed(site.substr(scheme))))
        return Refusal{403, "The request comes from a page of '" + site.substr(scheme) + "'." + remedy};
    return std::nullopt;
}

}  // namespace heddle::serving
