// The functions of <pixelcrypt/player.h>.
#include "api/handles.h"
#include "api/key_files.h"
#include "player/released_sizes.h"
#include "player/session.h"
#include "player/source.h"
#include "vault/client/identity.h"

struct pxc_player {
  explicit pxc_player(const pxc_player_source& source)
      : report(pxc::player::reporterOf(source)),
        file(pxc::player::openSource(source)),
        outline(pxc::player::Outline::of(file)) {}

  pxc::player::Session& started() const {
    if (!session) pxc::fail(PXC_ERROR_STATE, "the player has not started");
    return *session;
  }
  void checkUnused() const {
    if (isUsed) pxc::fail(PXC_ERROR_STATE, "a player can be started only once");
  }

  mutable std::mutex mutex;
  pxc::api::Reporter report;
  pxc::media::ProtectedFile file;
  pxc::player::Outline outline;
  std::optional<pxc::player::UserKeys> keys;
  bool isUsed = false;
  std::unique_ptr<pxc::player::Session> session;
};

using namespace pxc;

namespace {

template <typename Action>
pxc_status withLock(const pxc_player* player, const Action& action) noexcept {
  return api::guarded([&] {
    const std::lock_guard lock(required(player, "the player").mutex);
    action();
  });
}

// Runs a call that fills a struct with what `make` returns.
template <typename T, typename Make>
pxc_status filling(const pxc_player* player, T* result, const Make& make) noexcept {
  return withLock(player, [&] {
    T& place = resultStruct(result);
    writeResult(place, make());
  });
}

template <typename T>
T itemAt(const std::vector<T>& items, uint32_t index) {
  if (index >= items.size())
    fail(PXC_ERROR_ARGUMENT, "the index is {}, and there are {}", index, items.size());
  return items[index];
}

}  // namespace

// This library has its own copy of libpixelcrypt, and so of that message.
const char* pxc_player_error_message(void) { return pxc_error_message(); }

pxc_status pxc_player_open(const pxc_player_source* source, pxc_player** player) {
  return api::creating(
      player, [&] { return std::make_unique<pxc_player>(readOptions(&required(source, "the source"))); });
}

void pxc_player_destroy(pxc_player* player) { delete player; }

pxc_status pxc_player_get_info(const pxc_player* player, pxc_player_info* info) {
  return filling(player, info, [&] {
    const pxc::player::Outline& outline = player->outline;
    const Size size = player->session ? player->session->declaredSize() : outline.size;
    pxc_player_info result{.name = outline.name.c_str(),
                           .duration = outline.duration,
                           .width = size.width,
                           .height = size.height,
                           .can_seek = outline.canSeek ? 1 : 0,
                           .wants_video_decoder = outline.video == vk::Video::Wanted ? 1 : 0,
                           .title = "",
                           .is_live = outline.isLive ? 1 : 0};
    if (!player->session) return result;
    const pxc::player::Catalogue& catalogue = player->session->catalogue();
    result.title = catalogue.title();
    result.track_count = static_cast<uint32_t>(catalogue.tracks().size());
    result.chapter_count = static_cast<uint32_t>(catalogue.chapters().size());
    return result;
  });
}

pxc_status pxc_player_load_keys(pxc_player* player, const char* path) {
  return withLock(player, [&] {
    player->checkUnused();
    const bool isInVault = vault::namesVaultKey(&required(path, "the key file's path"));
    player->keys.emplace(isInVault ? pxc::player::UserKeys(vault::findIdentity(path))
                                   : api::keyFileAt<pxc::player::UserKeys>(path));
  });
}

pxc_status pxc_player_import_keys(pxc_player* player, const void* contents, size_t size) {
  return withLock(player, [&] {
    player->checkUnused();
    if (size > kMaxKeyFileSize)
      fail(PXC_ERROR_LIMIT, "a key file is limited to {} KiB", kMaxKeyFileSize / kKiB);
    player->keys.emplace(pxc::player::UserKeys::parse(requiredBytes(contents, size, "the key file")));
  });
}

pxc_status pxc_player_start(pxc_player* player, const pxc_player_options* options) {
  return withLock(player, [&] {
    player->checkUnused();
    if (!player->keys) fail(PXC_ERROR_STATE, "load or import a key file first");
    const pxc_player_options given = readOptions(options);
    pxc::player::checkOptions(given, player->outline.duration);
    player->isUsed = true;
    pxc::player::UserKeys keys = std::move(*player->keys);
    player->keys.reset();
    player->session =
        std::make_unique<pxc::player::Session>(player->file, std::move(keys), given, player->report);
  });
}

pxc_status pxc_player_get_vulkan(const pxc_player* player, pxc_vulkan_device* device) {
  return filling(player, device, [&] { return player->started().device(); });
}

pxc_status pxc_player_get_track(const pxc_player* player, uint32_t index, pxc_player_track* track) {
  return filling(player, track, [&] {
    pxc_player_track result = itemAt(player->started().catalogue().tracks(), index);
    result.is_selected = player->started().isSelected(index) ? 1 : 0;
    return result;
  });
}

pxc_status pxc_player_get_chapter(const pxc_player* player, uint32_t index, pxc_player_chapter* chapter) {
  return filling(player, chapter, [&] { return itemAt(player->started().catalogue().chapters(), index); });
}

pxc_status pxc_player_select_track(pxc_player* player, pxc_track_kind kind, int32_t number) {
  return withLock(player, [&] { player->started().select(kind, number); });
}

pxc_status pxc_player_seek(pxc_player* player, int64_t time) {
  return withLock(player, [&] { player->started().seek(time); });
}

pxc_status pxc_player_pause(pxc_player* player, int paused) {
  return withLock(player, [&] { player->started().pacer().pause(paused != 0); });
}

pxc_status pxc_player_step(pxc_player* player, int direction) {
  return withLock(player, [&] { player->started().pacer().step(direction >= 0); });
}

pxc_status pxc_player_update(pxc_player* player, pxc_player_state* state) {
  return filling(player, state, [&] {
    player->started().update();
    return player->started().state();
  });
}

pxc_status pxc_player_get_state(const pxc_player* player, pxc_player_state* state) {
  return filling(player, state, [&] { return player->started().state(); });
}

pxc_status pxc_player_read_audio(pxc_player* player, float* samples, size_t frames, pxc_player_audio* audio) {
  return api::guarded([&] {
    if (audio != nullptr) resultStruct(audio);
    const auto [time, count] = required(player, "the player").started().readAudio(samples, frames);
    if (audio != nullptr) writeResult(*audio, {0, time, count});
  });
}

pxc_status pxc_player_draw_vulkan(pxc_player* player, const pxc_player_view* view, pxc_player_image* image) {
  return filling(player, image, [&] { return player->started().screen().drawImage(readOptions(view)); });
}

pxc_status pxc_player_draw_gl(pxc_player* player, const pxc_player_view* view, pxc_player_texture* texture) {
  return filling(player, texture, [&] { return player->started().screen().drawTexture(readOptions(view)); });
}
