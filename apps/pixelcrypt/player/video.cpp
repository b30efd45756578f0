#include "apps/pixelcrypt/player/video.h"

#include <cmath>

#include "apps/common/key_input.h"
#include "base/key_file/contents.h"

namespace pxc::app {
namespace {

constexpr double kMaxStartSeconds = 1e9;

int64_t startOf(const PlayOptions& options, int64_t duration) {
  if (!(options.startSeconds >= 0 && options.startSeconds < kMaxStartSeconds))
    fail(PXC_ERROR_ARGUMENT, "--start takes seconds from 0");
  const int64_t start = std::llround(options.startSeconds * 1e6);
  if (duration > 0 && start >= duration) {
    fail(PXC_ERROR_ARGUMENT, "--start is past the end; the video lasts {:.3f} seconds",
         static_cast<double>(duration) / 1e6);
  }
  return start;
}

int32_t trackChoice(std::optional<int32_t> flag) {
  return flag == 0 ? PXC_TRACK_NONE : flag.value_or(PXC_TRACK_DEFAULT);
}

void printMessage(void* /*user*/, pxc_player_message_kind kind, const char* text) {
  (kind == PXC_PLAYER_NOTICE ? say : warn)(text);
}

}  // namespace

void checkPlayer(pxc_status status) {
  if (status != PXC_OK) throw Error(status, pxc_player_error_message());
}

Video::Video(const PlayOptions& options) : options_(options) {
  std::vector<const char*> locations;
  for (const std::string& input : options.files.inputs) locations.push_back(input.c_str());
  const pxc_player_source source{.struct_size = sizeof source,
                                 .location = locations.at(0),
                                 .message = printMessage,
                                 .more_locations = locations.data() + 1,
                                 .more_location_count = locations.size() - 1};
  pxc_player* opened = nullptr;
  checkPlayer(pxc_player_open(&source, &opened));
  player_.reset(opened);
  if (!namesKeyFile(options.files.key)) {
    checkPlayer(pxc_player_load_keys(handle(), options.files.key.c_str()));
  } else {
    const Secret keys = readKeysOrIdentities(options.files.key);
    usingKeyFile(
        [&] { checkPlayer(pxc_player_import_keys(handle(), keys.view().data(), keys.view().size())); });
  }
  if (info().is_live != 0 && options.startSeconds != 0)
    fail(PXC_ERROR_ARGUMENT, "--start cannot be used with a live stream");
  start_ = startOf(options, info().duration);
}

void Video::start(pxc_player_options options) {
  options.struct_size = sizeof options;
  if (options_.allowUnprotected) options.flags |= PXC_ALLOW_UNPROTECTED;
  options.start = start_;
  options.audio_track = trackChoice(options_.audio);
  options.subtitle_track = trackChoice(options_.subtitle);
  checkPlayer(pxc_player_start(handle(), &options));
}

std::vector<pxc_player_track> Video::tracks(pxc_track_kind kind) const {
  std::vector<pxc_player_track> tracks;
  for (uint32_t index = 0; index < info().track_count; ++index) {
    const auto track = ask<pxc_player_track>(pxc_player_get_track, index);
    if (track.kind == kind) tracks.push_back(track);
  }
  return tracks;
}

std::vector<pxc_player_chapter> Video::chapters() const {
  std::vector<pxc_player_chapter> chapters;
  for (uint32_t index = 0; index < info().chapter_count; ++index)
    chapters.push_back(ask<pxc_player_chapter>(pxc_player_get_chapter, index));
  return chapters;
}

pxc_vulkan_picture Video::draw(uint32_t width, uint32_t height, const std::string& caption) const {
  const pxc_player_view view{sizeof view, width, height, caption.c_str()};
  const auto image = ask<pxc_player_image>(pxc_player_draw_vulkan, &view);
  return {sizeof(pxc_vulkan_picture), image.image, image.format, image.layout, image.width, image.height};
}

}  // namespace pxc::app
