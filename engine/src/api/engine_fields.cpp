// Engine's calls about fields, and the public FieldView.
#include "api/engine_state.h"
#include "fields/isosurface.h"

namespace heddle {
namespace {

fields::Drawing& drawing_of(const FieldView& view) {
    const std::shared_ptr<fields::Drawing> drawing = view.state.lock();
    if (!drawing) throw Error(Blame::input, "use a field", "it has been removed, or its engine is gone");
    return *drawing;
}

}  // namespace

FieldView Engine::add_field(const FieldOptions& options) {
    state().enter_between_frames("add a field");
    const auto owner = state().own("fields");
    const auto guard = state().guard_gl_state();
    return state().scene.add_field(options);
}

void Engine::remove(const FieldView& field) {
    state().enter_between_frames("remove a field");
    state().device->finish();  // The program may now free what kernels were reading.
    state().scene.remove(field);
}

std::vector<FieldView> Engine::fields() const {
    std::vector<FieldView> all;
    for (const auto& drawing : state().scene.list_fields()) all.emplace_back(drawing);
    return all;
}

FieldKind FieldView::kind() const {
    return drawing_of(*this).kind();
}
const std::string& FieldView::name() const {
    return drawing_of(*this).name();
}
FieldLook& FieldView::look() const {
    return drawing_of(*this).description.look;
}
void FieldView::set_data(const FieldData& data) const {
    drawing_of(*this).set_data(data);
}
std::pair<double, double> FieldView::range() const {
    return {drawing_of(*this).low, drawing_of(*this).high};
}

Buffer<Vertex> FieldView::vertices() const {
    if (kind() != FieldKind::isosurface)
        throw Error(Blame::input, "read the vertices of " + name(), "it is not an isosurface");
    return static_cast<const fields::Isosurface&>(drawing_of(*this)).vertices.buffer();
}

}  // namespace heddle
