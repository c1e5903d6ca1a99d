// Maps PTX statements to lines of the user's files, from the `.loc` directives that -lineinfo writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compute/ptx/program.h"
#include "compute/source/tokens.h"

namespace heddle::ptx {

class SourceMap {
public:
    /// `files` are the user's, as in a Manifest. `program` must outlive this.
    SourceMap(const Program& program, const std::vector<std::string>& files);

    /// For a library's code, it is where that was inlined. Line 0 is unknown.
    [[nodiscard]] source::Place place_of(const Statement& statement) const;
    /// The same for `function.body[index]`. The optimiser leaves some statements with no line, and those get the
    /// nearest one's.
    [[nodiscard]] source::Place place_near(const Function& function, std::size_t index) const;

private:
    const Program* program_;
    std::map<std::uint32_t, unsigned> user_files_;
};

}  // namespace heddle::ptx
