#include "compute/study/element_fields.h"

#include "core/resources.h"

namespace heddle::compute {

std::optional<std::vector<Field>> find_fields(const std::string& type, std::size_t size_bytes,
                                              const source::SourceSet& sources) {
    static const source::Outline prelude = [] {
        std::string text = "using Color = float3; using Colour = float3;\n";
        for (const char* header : {"neighbours.h", "particle_step.h", "playback.h", "transform.h", "vertex.h",
                                   "work_queue.h", "detail/scene_item.h"})
            text += core::find_resource(std::string("cuda/include/heddle/") + header).value_or("");
        return source::outline(text);
    }();
    std::vector<const source::Outline*> outlines;
    for (const source::SourceFile& file : sources.files) outlines.push_back(&file.outline);
    outlines.push_back(&prelude);
    return source::fields_of(type, size_bytes, outlines);
}

std::vector<Field> parameter_fields(const KernelState& kernel, std::size_t index) {
    const detail::KernelInfo& info = kernel.forms[0].function->info();
    const detail::ParameterInfo& parameter = info.parameters[index];
    std::vector<Field> known;
    if (parameter.kind == detail::ValueKind::span || parameter.kind == detail::ValueKind::pointer)
        known = {{"", 0, Scalar::pointer}};
    const source::KernelDeclaration* declared = kernel.file.sources.find_kernel(kernel.name);
    if (declared == nullptr || declared->parameters.size() != info.parameter_count) return known;
    return find_fields(declared->parameters[index].type, parameter.size_bytes, kernel.file.sources).value_or(known);
}

}  // namespace heddle::compute
