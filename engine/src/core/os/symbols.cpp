#include "core/os/symbols.h"

#include <elf.h>
#include <heddle/error.h>

#include <cstring>

namespace heddle::os {

std::vector<Symbol> read_symbols(const Path& file) {
    const std::string bytes = read_file(file);
    const auto at = [&](std::size_t offset, std::size_t size_bytes) {
        if (offset > bytes.size() || size_bytes > bytes.size() - offset || !bytes.starts_with(ELFMAG))
            throw Error(Blame::system, "read the symbols of " + file.string(), "it is not a whole ELF file");
        return bytes.c_str() + offset;
    };
    const auto load = [&]<class T>(T value, std::size_t offset) {
        std::memcpy(&value, at(offset, sizeof(T)), sizeof(T));
        return value;
    };
    const Elf64_Ehdr header = load(Elf64_Ehdr{}, 0);
    const auto section = [&](std::size_t index) {
        return load(Elf64_Shdr{}, header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    const auto text = [&](std::size_t table, std::size_t offset) { return at(section(table).sh_offset + offset, 1); };

    std::vector<Symbol> symbols;
    for (std::size_t index = 0; index < header.e_shnum; ++index) {
        const Elf64_Shdr table = section(index);
        for (std::size_t offset = 0; table.sh_type == SHT_SYMTAB && offset < table.sh_size;
             offset += sizeof(Elf64_Sym)) {
            const Elf64_Sym symbol = load(Elf64_Sym{}, table.sh_offset + offset);
            if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= header.e_shnum) continue;
            const auto type = ELF64_ST_TYPE(symbol.st_info);
            symbols.push_back({text(table.sh_link, symbol.st_name),
                               text(header.e_shstrndx, section(symbol.st_shndx).sh_name), symbol.st_value,
                               symbol.st_size, (type == STT_OBJECT || type == STT_TLS) && symbol.st_size > 0,
                               type == STT_TLS});
        }
    }
    return symbols;
}

}  // namespace heddle::os
