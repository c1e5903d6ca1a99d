#include "capture.h"

#include <ctime>

namespace heddle::overlay {
namespace {

constexpr int frames_per_second = 30;

/// As in "heddle-20260131-142500.png".
std::filesystem::path free_name(Engine& engine, const char* extension) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    std::array<char, 40> stem{};
    std::strftime(stem.data(), stem.size(), "heddle-%Y%m%d-%H%M%S", localtime_r(&now, &local));
    for (int n = 1;; ++n) {
        std::filesystem::path path =
            std::filesystem::absolute(stem.data() + (n > 1 ? '-' + std::to_string(n) : "") + extension);
        if (!std::filesystem::exists(std::filesystem::symlink_status(path)) && !engine.files_in_use().contains(path))
            return path;
    }
}

/// With no margins the panels are hidden, so the last frame will do as it is.
Image picture_of(Engine& engine) {
    return engine.margins() == Margins{} ? engine.screenshot() : engine.screenshot({.overlay = false});
}

}  // namespace

Capture::~Capture() {
    if (video_) attempt([&] { video_->finish(); });
}

void Capture::attempt(const std::function<void()>& work) try { work(); } catch (const std::exception& error) {
    video_.reset();
    tell_(Icon::error, error.what());
}

// The video follows the clock. So a frame is left out, or repeated for up to a second.
void Capture::follow(Engine& engine) {
    if (!video_) return;
    const int due =
        static_cast<int>(std::chrono::duration<double>(Clock::now() - start_).count() * frames_per_second) + 1;
    if (due == frames_) return;
    attempt([&] {
        const Image picture = picture_of(engine);
        for (frames_ = std::max(frames_, due - frames_per_second); frames_ < due; ++frames_) video_->add(picture);
    });
}

void Capture::draw_buttons(Engine& engine) {
    if (ImGui::Button("Screenshot")) {
        try {
            const std::filesystem::path path = free_name(engine, ".png");
            create_file(path, "");  // Another run in this folder may be looking for a name too.
            save_png(picture_of(engine), path);
            engine.offer_download(path);
            tell_(Icon::good, "Saved " + path.filename().string());
        } catch (const std::exception& error) {
            tell_(Icon::error, error.what());
        }
    }
    tooltip("Save the picture as a PNG file, in the current folder");
    ImGui::SameLine(0, em(0.15F));
    const std::string label =
        video_ ? "Stop " + std::to_string(frames_ / frames_per_second) + " s###record" : "Record###record";
    ImGui::PushStyleColor(ImGuiCol_Text, video_ ? error_color : ImGui::GetStyleColorVec4(ImGuiCol_Text));
    const bool clicked = ImGui::Button(label.c_str());
    ImGui::PopStyleColor();
    tooltip("Record the picture as an MP4 file, in the current folder");
    if (!clicked) return;
    attempt([&] {
        if (video_) {
            video_->finish();
            video_.reset();
            engine.offer_download(video_path_);
            return tell_(Icon::good, "Saved " + video_path_.filename().string());
        }
        video_.emplace(video_path_ = free_name(engine, ".mp4"), frames_per_second);
        engine.files_in_use().add_output(video_path_, "a video that was recorded in this run");
        start_ = Clock::now();
        frames_ = 0;
    });
}

}  // namespace heddle::overlay
