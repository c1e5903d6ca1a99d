// The profiler's pages.
#pragma once

#include <cmath>
#include <cstdio>
#include <utility>

#include "../long_work.h"
#include "explanations.h"

namespace heddle::overlay {

class KernelsPage {
public:
    explicit KernelsPage(LongWork& work) : work_(work) {}

    /// Returns the line that the user wants to edit, if any.
    std::optional<SourceLine> draw(Engine& engine);

    std::string selected;

private:
    void draw_list();
    void draw_buttons(Engine& engine, const std::string& kernel);
    void draw_choice(Profiler& profiler, const KernelProfile& kernel);
    void draw_link(const SourceLine& place, Icon icon, const std::string& text, const std::string& advice);
    void draw_check(const KernelProfile& kernel, bool is_paused);
    void draw_explanation(const KernelProfile& kernel, bool is_paused);
    void draw_details(Engine& engine, const KernelProfile& kernel);

    LongWork& work_;
    std::vector<KernelProfile> kernels_;
    std::string in_sight_;  ///< The kernel that the list last scrolled to.
    RefreshTimer refresh_{400};
    bool tried_ceilings_ = false;
    std::string error_;
    std::optional<SourceLine> to_edit_;
};

/// Draws the roofline plot: throughput against arithmetic intensity. Returns the kernel that was clicked, if any.
const KernelProfile* draw_roofline(const std::vector<KernelProfile>& kernels, const KernelProfile& selected,
                                   const Ceilings& ceilings);
void draw_sweep(const Sweep& sweep);

class TimelinePage {
public:
    void draw(Engine& engine);
    /// Stops the recording, if this page started it.
    void leave(Profiler& profiler);

private:
    void draw_tracks();

    TimelineFrame frame_;
    RefreshTimer refresh_{500};
    bool is_recording_ = false, is_held_ = false;
    float zoom_ = 1;
    double centre_ms_ = 0;
    SaveField save_{"trace.json"};
};

/// A buffer that has a shape, as a picture: a small one in the page, and on request a full one in place of the scene.
class BufferPicture {
public:
    /// `summary` is that of the number to show, which is `field` in each element.
    void draw(Engine& engine, const BufferInfo& buffer, std::size_t field, const FieldSummary& summary, bool is_due);

private:
    void read(const Inspector& inspector, const BufferInfo& buffer, std::size_t field);
    void follow_full(Engine& engine, const BufferInfo& buffer, std::size_t field);

    std::string subject_;
    int layer_ = 0, step_ = 1;  ///< Every `step_`th cell is shown.
    std::size_t columns_ = 1;
    std::vector<double> values_;
    bool wants_full_ = false;
    std::optional<FieldView> full_;
    std::string error_;
};

class BuffersPage {
public:
    void draw(Engine& engine);

    std::string selected;

private:
    void read(const Inspector& inspector, const BufferInfo& buffer);
    void draw_summary();
    void draw_values(const BufferInfo& buffer) const;

    std::vector<BufferInfo> buffers_;
    RefreshTimer refresh_{500};
    std::string summarised_;
    std::vector<FieldSummary> summaries_;
    std::vector<double> values_;
    std::size_t field_ = 0;
    int first_ = 0;
    BufferPicture picture_;
    SaveField save_{"buffer.npy"};
};

void draw_memory(const Engine& engine);

}  // namespace heddle::overlay
