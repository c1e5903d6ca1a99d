#include "gl/pass_timer.h"

#include <span>

namespace heddle::gl {

bool Interval::ready() const {
    GLint available = 0;
    gl_->GetQueryObjectiv(end_.get(), GL_QUERY_RESULT_AVAILABLE, &available);
    return available != 0;
}

float Interval::elapsed_ms() const {
    GLint64 start_ns = 0, end_ns = 0;
    gl_->GetQueryObjecti64v(start_.get(), GL_QUERY_RESULT, &start_ns);
    gl_->GetQueryObjecti64v(end_.get(), GL_QUERY_RESULT, &end_ns);
    return static_cast<float>(std::max<GLint64>(end_ns - start_ns, 0)) * 1e-6F;
}

std::size_t PassTimer::begin(const char* name) {
    Slot& slot = slots_[profiler_.frame % core::ring_frames];
    if (slot.used == slot.entries.size()) slot.entries.push_back({Interval(gl_)});
    slot.entries[slot.used].timing = &profiler_.timing(name, TimingKind::pass);
    gl_.PushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
    slot.entries[slot.used].interval.start();
    if (software_) gl_.Finish();
    return slot.used;
}

void PassTimer::end(std::size_t index) {
    Slot& slot = slots_[profiler_.frame % core::ring_frames];
    // llvmpipe stamps each tile as it comes to it, so the end means something only once the pass has been drawn.
    if (software_) gl_.Finish();
    slot.entries[index].interval.end();
    gl_.PopDebugGroup();
    slot.frame = profiler_.frame;
    slot.used = index + 1;
}

void PassTimer::collect(std::uint64_t oldest_in_flight) {
    for (std::size_t age = 0; age < core::ring_frames; ++age) {
        Slot& slot = slots_[(profiler_.frame + age) % core::ring_frames];
        if (slot.used == 0) continue;
        if (slot.frame >= oldest_in_flight && !slot.entries[slot.used - 1].interval.ready()) return;
        for (const Entry& entry : std::span(slot.entries).first(std::exchange(slot.used, 0))) {
            entry.timing->add(slot.frame, entry.interval.elapsed_ms());
        }
    }
}

}  // namespace heddle::gl
