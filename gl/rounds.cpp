#include "gl/rounds.h"

#include <algorithm>

#include "engine/runner.h"
#include "gl/fixed/backend.h"
#include "gl/shader/backend.h"

namespace pxc::gl {
namespace {

constexpr uint32_t kRounds = aesRounds(16);

// The channels that are not in use stay black.
AreaPicture pictureOf(const PixelAes& aes, const PixelAes::NamedArea& named) {
  const Size size{static_cast<uint32_t>(named.area.width), static_cast<uint32_t>(named.area.height)};
  Bytes rgb(size_t{3} * size.width * size.height);
  aes.canvas().read(named.area, GL_RGB, clientMemory(rgb.data()));
  for (size_t i = 0; i < rgb.size(); ++i) {
    if (std::ranges::count(aes.channels(), GL_RED + i % 3) == 0) rgb[i] = 0;
  }
  return {named.name, size, std::move(rgb)};
}

std::vector<Snapshot> captureCanvas(const PixelAes& aes, ByteView key, const Block& counter, int rows) {
  std::vector<Snapshot> snapshots;
  const auto take = [&] {
    Snapshot& snapshot = snapshots.emplace_back();
    for (const PixelAes::NamedArea& named : aes.areas(rows, Direction::Encrypt, kRounds))
      snapshot.push_back(pictureOf(aes, named));
  };
  const auto blocks = static_cast<uint32_t>(rows * aes.channels().size());
  aes.loadKey({0, rows}, key, Direction::Encrypt);
  aes.loadData({0, rows}, clientMemory(counterBlocks(counter, blocks).data()), blocks, Write::Replace);
  take();
  for (uint32_t number = 0; number <= kRounds; ++number) {
    aes.runRound(rows, Direction::Encrypt, number, kRounds);
    take();
  }
  aes.canvas().clear();
  return snapshots;
}

AreaPicture inGrey(const char* name, uint32_t width, ByteView bytes) {
  AreaPicture picture{name, {width, static_cast<uint32_t>(bytes.size() / width)}};
  for (const uint8_t byte : bytes) picture.rgb.insert(picture.rgb.end(), 3, byte);
  return picture;
}

// A pixel of a pass has 16 bytes, which are shown side by side.
std::vector<Snapshot> capturePasses(ShaderBackend& backend, ByteView secret, const Block& counter,
                                    uint32_t blocks) {
  const Work work{cipherNamed("aes-128-ctr"), Direction::Encrypt};
  const std::unique_ptr<Key> key = backend.importKey({&work.cipher, secret.size()}, secret);

  Bytes schedule((kRounds + 1) * kAesBlockSize);
  backend.tile().read(clientMemory(schedule.data()), static_cast<ShaderKey&>(*key).pixels, kRounds + 1);
  const auto snapshotOf = [&](ByteView data) -> Snapshot {
    return {inGrey("DATA", kAesBlockSize, data), inGrey("KEY", (kRounds + 1) * kAesBlockSize, schedule),
            inGrey("S-BOX", 16, sboxTimes(Direction::Encrypt, 1))};
  };

  const uint64_t size = blocks * kAesBlockSize;
  const Scratch state(backend, size);
  std::vector<Snapshot> snapshots = {snapshotOf(counterBlocks(counter, blocks))};
  for (uint32_t number = 0; number <= kRounds; ++number) {
    backend.zero(state.memory(), size);
    backend.pipeline().transform(work, {key.get(), state.memory(), state.memory(), blocks, counter}, number);
    Bytes data(size);
    copyMemory(backend, Memory::host(data.data()), state.memory(), size);
    snapshots.push_back(snapshotOf(data));
  }
  return snapshots;
}

}  // namespace

std::vector<Snapshot> captureRounds(Backend& backend, ByteView key, const Block& counter, int rows) {
  return dynamic_cast<PixelBackend&>(backend).context().make([&] {
    if (const auto* fixed = dynamic_cast<FixedBackend*>(&backend))
      return captureCanvas(fixed->pipeline(), key, counter, rows);
    return capturePasses(dynamic_cast<ShaderBackend&>(backend), key, counter, rows);
  });
}

}  // namespace pxc::gl
