// Reads the inlined subroutines of DWARF 4 from a compiler's assembly, where addresses are still labels.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <utility>

#include "compute/cpu/guards/listing.h"
#include "core/text.h"

namespace heddle::compute::cpu_guards {
namespace {

/// A number, or a label with a number added.
struct Value {
    std::uint64_t number = 0;
    std::string_view label = {};
};

/// The bytes that a section's directives would assemble to.
class Bytes {
public:
    void add(const Line& line) {
        const std::string_view word = line.directive();
        if (line.is_label()) {
            labels[line.label()] = bytes_.size();
        } else if (word == ".ascii" || word == ".asciz" || word == ".string") {
            bytes_.append(unquote(line.arguments())).append(word == ".ascii" ? 0 : 1, '\0');
        } else if (word == ".zero") {
            bytes_.append(parse(line.arguments()).number, '\0');
        } else if (word == ".uleb128" || word == ".sleb128") {
            std::uint64_t number = parse(line.arguments()).number;
            if (word == ".sleb128") return add_signed(static_cast<std::int64_t>(number));
            for (; number > 127; number >>= 7U) bytes_ += static_cast<char>(number | 128U);
            bytes_ += static_cast<char>(number);
        } else if (const auto size = sizes_.find(word); size != sizes_.end()) {
            for (const std::string_view part : core::split(line.arguments(), ',')) {
                const Value value = parse(core::trim(part));
                if (!value.label.empty()) references_[bytes_.size()] = value.label;
                for (unsigned i = 0; i < size->second; ++i) bytes_ += static_cast<char>(value.number >> (8 * i));
            }
        }
    }

    [[nodiscard]] bool has_ended() const { return at >= bytes_.size(); }

    Value take(unsigned size) {
        const auto reference = references_.find(at);
        Value value{0, reference != references_.end() ? reference->second : ""};
        for (unsigned i = 0; i < size; ++i) value.number |= take_byte() << (8 * i);
        return value;
    }

    std::uint64_t take_leb128() {
        std::uint64_t number = 0, byte = 128;
        for (unsigned shift = 0; byte > 127; shift += 7) number |= ((byte = take_byte()) & 127U) << (shift % 64);
        return number;
    }

    /// Takes an attribute's value, by the number of its form.
    Value take_form(std::uint64_t form) {
        switch (form) {
            case 0x0b:
            case 0x0c:
            case 0x11:
                return take(1);
            case 0x05:
            case 0x12:
                return take(2);
            case 0x01:
            case 0x07:
            case 0x14:
            case 0x20:
                return take(8);
            case 0x0d:
            case 0x0f:
            case 0x15:
                return {take_leb128()};
            case 0x19:
                return {};
            case 0x08:
                return skip(std::min(bytes_.find('\0', at), bytes_.size()) + 1 - at);
            case 0x0a:
                return skip(take(1).number);
            case 0x03:
                return skip(take(2).number);
            case 0x04:
                return skip(take(4).number);
            case 0x09:
            case 0x18:
                return skip(take_leb128());
            default:
                return take(4);
        }
    }

    std::size_t at = 0;
    std::map<std::string_view, std::size_t> labels;

private:
    /// Of `.La-.Lb`, only `.La` matters here.
    static Value parse(std::string_view text) {
        const auto number = [](std::string_view digits) {
            return std::strtoull(std::string(digits).c_str(), nullptr, 0);
        };
        if (text.empty() || text[0] == '-' || (text[0] >= '0' && text[0] <= '9')) return {number(text)};
        const std::size_t plus = text.find('+');
        return {plus < text.size() ? number(text.substr(plus + 1)) : 0, text.substr(0, text.find_first_of("+-"))};
    }

    void add_signed(std::int64_t number) {
        for (; number < -64 || number > 63; number >>= 7) bytes_ += static_cast<char>(number | 128);
        bytes_ += static_cast<char>(number & 127);
    }

    std::uint64_t take_byte() { return has_ended() ? 0 : static_cast<unsigned char>(bytes_[at++]); }

    Value skip(std::uint64_t size) {
        at += std::min<std::uint64_t>(size, bytes_.size());
        return {};
    }

    const std::map<std::string_view, unsigned> sizes_{
        {".byte", 1}, {".value", 2}, {".short", 2}, {".long", 4}, {".quad", 8}};
    std::string bytes_;
    std::unordered_map<std::size_t, std::string_view> references_;
};

struct Abbreviation {
    std::uint64_t tag = 0;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> attributes;  ///< Names and forms.
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(Bytes& bytes) {
    std::map<std::uint64_t, Abbreviation> all;
    while (const std::uint64_t code = bytes.take_leb128()) {
        Abbreviation& abbreviation = all[code];
        abbreviation.tag = bytes.take_leb128();
        bytes.take(1);  // Whether it has children.
        for (;;) {
            const std::uint64_t name = bytes.take_leb128(), form = bytes.take_leb128();
            if (name == 0) break;
            abbreviation.attributes.emplace_back(name, form);
        }
    }
    return all;
}

}  // namespace

std::vector<InlinedCall> read_inlined_calls(std::span<const Line> lines) {
    Bytes abbreviations, entries, ranges, *section = nullptr;
    for (const Line& line : lines) {
        if (line.changes_section) {
            const std::string_view name = line.arguments().substr(0, line.arguments().find(','));
            section = name == ".debug_abbrev"   ? &abbreviations
                      : name == ".debug_info"   ? &entries
                      : name == ".debug_ranges" ? &ranges
                                                : nullptr;
        }
        if (section != nullptr) section->add(line);
    }

    constexpr std::uint64_t inlined_subroutine = 0x1d, low_pc = 0x11, high_pc = 0x12, range_list = 0x55,
                            call_file = 0x58, call_line = 0x59;
    std::map<std::uint64_t, Abbreviation> kinds = read_abbreviations(abbreviations);
    std::vector<InlinedCall> calls;
    for (entries.at = 11; !entries.has_ended();) {  // After the unit's header.
        const Abbreviation& kind = kinds[entries.take_leb128()];
        std::map<std::uint64_t, Value> values;
        for (const auto& [name, form] : kind.attributes) {
            const Value value = entries.take_form(form);
            if (kind.tag == inlined_subroutine) values[name] = value;
        }
        const auto add = [&](Value first, Value end) {
            calls.push_back({first.label, end.label, static_cast<unsigned>(values[call_file].number),
                             static_cast<int>(values[call_line].number)});
        };
        if (values.contains(low_pc)) add(values[low_pc], values[high_pc]);
        if (!values.contains(range_list)) continue;
        for (ranges.at = ranges.labels[values[range_list].label] + values[range_list].number;;) {
            const Value first = ranges.take(8), end = ranges.take(8);
            if (end.label.empty()) break;
            add(first, end);
        }
    }
    return calls;
}

}  // namespace heddle::compute::cpu_guards
