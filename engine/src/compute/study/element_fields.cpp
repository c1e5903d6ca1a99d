#include "compute/study/element_fields.h"

#include "core/resources.h"

namespace heddle::compute {

std::optional<std::vector<Field>> find_fields(const std::string& type, std::size_t size_bytes,
                                              const source::SourceSet& sources) {
    static const source::Outline prelude = [] {
        std::string text = "using Color = float3; using Colour = float3;\n";
        for (const char* header : {"playback.h", "transform.h", "vertex.h", "detail/scene_item.h"})
            text += core::find_resource(std::string("cuda/include/heddle/") + header).value_or("");
        return source::outline(text);
    }();
    std::vector<const source::Outline*> outlines;
    for (const source::SourceFile& file : sources.files) outlines.push_back(&file.outline);
    outlines.push_back(&prelude);
    return source::fields_of(type, size_bytes, outlines);
}

}  // namespace heddle::compute
