#include "bench/players.h"

#include <pixelcrypt/player.h>

#include <atomic>

#include "base/parallel.h"
#include "bench/run.h"
#include "vk/picture_reader.h"

namespace pxc::bench {
namespace {

void checkPlayer(pxc_status status) {
  if (status != PXC_OK) throw Error(status, pxc_player_error_message());
}

// An untimed player of a file in memory. It has shown its first picture.
class MemoryPlayer : public NonCopyable {
 public:
  explicit MemoryPlayer(const reference::CencMp4& video) : unread_(video.file) {
    const pxc_player_source source = {.struct_size = sizeof source, .read = read, .user = &unread_};
    pxc_player* opened = nullptr;
    checkPlayer(pxc_player_open(&source, &opened));
    player_.reset(opened);
    checkPlayer(pxc_player_import_keys(opened, video.keyFile.data(), video.keyFile.size()));
    const pxc_player_options options = {.struct_size = sizeof options,
                                        .flags = PXC_PLAYER_UNTIMED | PXC_ALLOW_UNPROTECTED};
    checkPlayer(pxc_player_start(opened, &options));
    advance();
  }

  // Returns false at the end.
  bool advance() {
    checkPlayer(pxc_player_update(player_.get(), &state_));
    return state_.ended == 0;
  }

  uint64_t shown() const { return state_.shown; }

  Bytes readPicture() {
    if (!reader_) {
      auto device = sized<pxc_vulkan_device>();
      checkPlayer(pxc_player_get_vulkan(player_.get(), &device));
      reader_.emplace(device);
    }
    auto image = sized<pxc_player_image>();
    checkPlayer(pxc_player_draw_vulkan(player_.get(), nullptr, &image));
    return reader_->read(
        {sizeof(pxc_vulkan_picture), image.image, image.format, image.layout, image.width, image.height},
        {image.width, image.height});
  }

 private:
  static int64_t read(void* user, void* to, size_t size) {
    ByteView& unread = *static_cast<ByteView*>(user);
    size = std::min(size, unread.size());
    std::copy_n(unread.begin(), size, static_cast<uint8_t*>(to));
    unread = unread.subspan(size);
    return static_cast<int64_t>(size);
  }

  ByteView unread_;
  Owned<pxc_player, pxc_player_destroy> player_;
  std::optional<vk::PictureReader> reader_;
  pxc_player_state state_ = sized<pxc_player_state>();
};

// Returns the time that the action takes on all the players at once.
double secondsOnPlayers(const reference::CencMp4& video, size_t count,
                        const std::function<void(MemoryPlayer&)>& action) {
  std::vector<std::optional<MemoryPlayer>> players(count);
  Workers threads;
  threads.run(count, count, {[&](size_t /*worker*/, size_t i) { players[i].emplace(video); }});
  return secondsOf(
      [&] { threads.run(count, count, {[&](size_t /*worker*/, size_t i) { action(players[i].value()); }}); });
}

}  // namespace

void checkPlayers(const reference::CencMp4& video, size_t count, std::span<const Bytes> wanted) {
  secondsOnPlayers(video, count, [&](MemoryPlayer& player) {
    bool same = true;
    for (bool more = true; same && more; more = player.advance())
      same = player.readPicture() == wanted[(player.shown() - 1) % wanted.size()];
    if (!same || player.shown() % wanted.size() != 0)
      fail(PXC_ERROR_DEVICE, "a player's picture {} differs from FFmpeg's, or is its last", player.shown());
  });
}

double playersRate(const reference::CencMp4& video, size_t count, uint64_t picturesEach) {
  std::atomic<uint64_t> shown = 0;
  const double seconds = secondsOnPlayers(video, count, [&](MemoryPlayer& player) {
    const uint64_t before = player.shown();
    while (player.advance()) {
    }
    if (player.shown() != picturesEach)
      fail(PXC_ERROR_DEVICE, "a player showed {} pictures of {}", player.shown(), picturesEach);
    shown += player.shown() - before;
  });
  return static_cast<double>(shown) / seconds;
}

}  // namespace pxc::bench
