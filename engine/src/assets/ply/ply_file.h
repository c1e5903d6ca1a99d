// The PLY container: parses the header and the rows of numbers, without interpreting them.
#pragma once

#include <heddle/inspector.h>

#include "assets/model_data.h"
#include "assets/words.h"

namespace heddle::assets::ply {

struct Property {
    std::string name;
    Scalar type;
    std::optional<Scalar> count_type;  ///< For a list.
};

struct Element {
    /// The first property with any of these names.
    [[nodiscard]] std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const;

    std::string name;
    std::size_t count;
    std::vector<Property> properties;
};

/// Read the rows in the order of `elements`. Every function throws Invalid for a bad file.
class File {
public:
    /// Reads the header, and checks its counts against the file's size. `bytes` outlive it.
    explicit File(std::string_view bytes);

    /// By property: a number, or a list.
    struct Row {
        std::vector<double> numbers;
        std::vector<std::vector<double>> lists;
    };
    const Row& read_row(const Element& element);
    /// Takes all of an element's rows, as files of `rows_each`, which can be read side by side. It takes nothing unless
    /// they are binary, and each list is as long as in the first row.
    std::vector<File> split(const Element& element, std::size_t rows_each);
    /// Throws if data is left over, which means that the header is wrong.
    void finish();
    [[nodiscard]] std::size_t bytes_left() const { return is_text_ ? words_.size() : data_.size(); }

    std::vector<Element> elements;
    std::vector<std::string> textures;  ///< From MeshLab's comments.

private:
    File(std::string_view rows, bool is_swapped) : is_swapped_(is_swapped), data_(rows) {}

    void read_header_line(Words words);
    void check_counts() const;
    double read_number(Scalar type, const Element& element);

    bool is_text_ = false, is_swapped_ = false, has_format_ = false;
    std::string_view data_;
    Words words_{""};
    Row row_;
};

}  // namespace heddle::assets::ply
