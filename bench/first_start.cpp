// The play command, from its start to its exit after one picture, which it dumps.
#include <fcntl.h>

#include <algorithm>
#include <fstream>

#include "bench/child.h"
#include "bench/suites.h"
#include "bench/temporary_folder.h"
#include "tests/oracles/reference.h"

namespace pxc::bench {
namespace {

constexpr Size kStillSize = {640, 360};
constexpr int kStarts = 3;

class SealedStill {
 public:
  SealedStill() {
    const reference::Rgb picture = reference::photograph(kStillSize);
    std::ofstream(folder_ / "still.ppm")
        << fmt::format("P6\n{} {}\n255\n", kStillSize.width, kStillSize.height)
        << std::string(picture.pixels.begin(), picture.pixels.end());
    run({"keygen", "-o", key_});
    run({"pack", folder_ / "still.ppm", "--codec", "jpeg", "-o", sealed_, "--key", key_});
    run({"unpack", sealed_, "-o", folder_ / "still.avi", "--key", key_});
    const Bytes avi = contentsOf("still.avi");
    constexpr std::array<uint8_t, 3> kStartOfImage = {0xff, 0xd8, 0xff};
    expected_ = reference::decodeJpeg({std::ranges::search(avi, kStartOfImage).begin(), avi.end()}).pixels;
  }

  double millisecondsToPlay(const std::string& cache) {
    const double seconds = secondsOf([&] {
      run({"play", sealed_, "--key", key_, "--headless", "--allow-unprotected", "--dump", folder_ / "shown",
           "--force"},
          cache);
    });
    const Bytes shown = contentsOf("shown/000001.ppm");
    if (shown.size() < expected_.size() ||
        reference::largestDifference(ByteView(shown).last(expected_.size()), expected_) > 2)
      fail(PXC_ERROR_DEVICE, "the first picture differs from libjpeg-turbo's");
    return 1000 * seconds;
  }

 private:
  // NVIDIA's driver and Mesa each keep their shaders in the cache's folder.
  void run(std::vector<std::string> words, const std::string& cacheName = "setup") {
    const std::string cache = folder_ / cacheName;
    std::filesystem::create_directory(cache);
    const std::string command = words.front();
    words.insert(words.begin(), {"env", "__GL_SHADER_DISK_CACHE_PATH=" + cache,
                                 "MESA_SHADER_CACHE_DIR=" + cache, siblingProgram("pixelcrypt")});
    const File nothing = File::open("/dev/null", O_RDWR, "/dev/null");
    if (!awaitChild(spawnChild(std::move(words), nothing, nothing, nothing)))
      fail(PXC_ERROR_DEVICE, "pixelcrypt {} failed", command);
  }

  Bytes contentsOf(const char* name) const {
    Bytes bytes(std::filesystem::file_size(folder_ / name));
    File::open(folder_ / name, O_RDONLY, name).read(bytes);
    return bytes;
  }

  TemporaryFolder folder_;
  std::string key_ = folder_ / "key";
  std::string sealed_ = folder_ / "sealed";
  Bytes expected_;
};

}  // namespace

void measureFirstStart(Run& run) {
  if (!run.wants("vk/first-start") || !run.open("vk/first-start", "vk")) return;
  SealedStill still;
  std::array<double, kStarts> cold{};
  std::array<double, kStarts> warm{};
  for (int i = 0; i < kStarts; ++i) {
    cold.at(i) = still.millisecondsToPlay(std::to_string(i));
    warm.at(i) = still.millisecondsToPlay(std::to_string(i));
  }
  run.report({"vk/first-start", medianOf(cold), "ms"},
             {run.once("vk/first-start/warm", "ms", [&] { return medianOf(warm); })});
}

}  // namespace pxc::bench
