#include "tests/player/playing.h"

#include <cstring>

#include "vk/picture_reader.h"

namespace pxc::test {

const Sandbox& film() {
  static const Sandbox sandbox;
  engine();
  if (!sandbox.has("sealed")) makeFilm(sandbox);
  return sandbox;
}

std::vector<float> filmAudio(int number) {
  film().must(fmt::format("ffmpeg -v error -y -i film.mkv -map a:{} -f f32le samples", number - 1));
  const Bytes bytes = film().read("samples");
  std::vector<float> samples(bytes.size() / sizeof(float));
  std::memcpy(samples.data(), bytes.data(), bytes.size());
  return samples;
}

void mustPlay(pxc_status status) {
  if (status != PXC_OK) throw Error(status, pxc_player_error_message());
}

bool playerErrorSays(std::string_view text) {
  const std::string message = pxc_player_error_message();
  if (message.find(text) == std::string::npos) MESSAGE(message);
  return message.find(text) != std::string::npos;
}

Playing::Playing(pxc_player_source source) {
  engine();
  source.struct_size = sizeof source;
  if (source.user == nullptr) {
    source.user = this;
    source.message = [](void* self, pxc_player_message_kind kind, const char* text) {
      static_cast<Playing*>(self)->messages.emplace_back(kind, text);
    };
  }
  pxc_player* opened = nullptr;
  mustPlay(pxc_player_open(&source, &opened));
  player_.reset(opened);
  const std::string keys = fmt::format("{}:{}\n", Sandbox::kKeyId, Sandbox::kKey);
  mustPlay(pxc_player_import_keys(get(), keys.data(), keys.size()));
}

pxc_status Playing::start(pxc_player_options options) const {
  options.struct_size = sizeof options;
  return pxc_player_start(get(), &options);
}

pxc_player_state Playing::reach(int number) const {
  auto state = ask<pxc_player_state>(pxc_player_get_state);
  const uint64_t before = state.shown;
  REQUIRE(eventually([&] {
    state = update();
    return state.shown > before && state.picture_time == number * kFilmPictureTime;
  }));
  return state;
}

pxc_status Playing::finish() const {
  return statusOf([&] {
    while (update().ended == 0) continue;
  });
}

reference::Rgb Playing::draw(pxc_player_view view) const {
  view.struct_size = sizeof view;
  const auto image = ask<pxc_player_image>(pxc_player_draw_vulkan, &view);
  const Size size = {image.width, image.height};
  vk::PictureReader reader(ask<pxc_vulkan_device>(pxc_player_get_vulkan));
  return {size, reader.read({0, image.image, image.format, image.layout, image.width, image.height}, size)};
}

std::optional<int64_t> Playing::takeAudio(std::vector<float>& samples) const {
  constexpr size_t kFrames = 5000;
  std::optional<int64_t> start;
  std::vector<float> step(2 * kFrames);
  while (true) {
    const auto audio = ask<pxc_player_audio>(pxc_player_read_audio, step.data(), kFrames);
    if (audio.frames == 0) return start;
    start = start.value_or(audio.time);
    std::copy_n(step.begin(), 2 * audio.frames, std::back_inserter(samples));
  }
}

}  // namespace pxc::test
