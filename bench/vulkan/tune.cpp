// Times real engines with each safe tuning near the built-in one, and stores the best.
#include <algorithm>
#include <set>

#include "api/handles.h"
#include "apps/common/output_file.h"
#include "apps/common/terminal.h"
#include "bench/vulkan/suites.h"
#include "bench/vulkan/testbed.h"
#include "vk/backend.h"
#include "vk/cipher/tuning_file.h"

namespace pxc::bench {
namespace {

// A smaller gain may be noise.
constexpr double kMinGain = 1.02;

// The host holds three copies of the message.
constexpr uint64_t kMaxTunedMessage = 512 * kMiB;
constexpr int kTuneRepeats = 15;

using Tunings = std::vector<vk::Tuning>;

// Searches for the best shape of one launch in a tuning, by the total time of its ciphers.
class Tuner {
 public:
  Tuner(Run& run, Testbed& testbed, vk::Launch vk::Tuning::*launch,
        std::initializer_list<const char*> ciphers)
      : run_(run), testbed_(testbed), launch_(launch) {
    for (const char* cipher : ciphers) answers_.push_back(testbed.expect(cipher));
  }

  // Tunes the group size first, and then the group count.
  vk::Tuning bestFrom(vk::Tuning tuning) {
    const uint32_t count = (tuning.*launch_).groupCount;
    std::vector<vk::Launch> launches;
    for (uint32_t size = vk::Launch::kMinGroup; size <= vk::maxGroupSize(device()); size *= 2)
      launches.push_back({size, count});
    tuning = bestOf(safeChanges(tuning, launches));
    const uint32_t size = (tuning.*launch_).groupSize;
    return bestOf(
        safeChanges(tuning, {{size, count / 4}, {size, count / 2}, {size, 2 * count}, {size, 4 * count}}));
  }

  // Returns the first tuning, unless another is clearly faster.
  vk::Tuning bestOf(const Tunings& tunings) {
    std::vector<std::function<void()>> candidates;
    for (const vk::Tuning& tuning : tunings) {
      const std::shared_ptr<pxc_engine> engine =
          api::testedEngineOn(vk::createBackend(testbed_.device().handles(), tuning));
      for (const Expected& answer : answers_) {
        candidates.push_back(encryption(engine, answer));
        testbed_.check(candidates.back(), answer.ciphertext, resultName(tuning, answer));
      }
    }
    const std::vector<double> seconds = testbed_.secondsOfEach(candidates, kTuneRepeats);
    std::vector<double> totals(tunings.size());
    for (size_t i = 0; i < candidates.size(); ++i) {
      totals[i / answers_.size()] += seconds[i];
      // A winner runs again in the next round, and keeps its first figure.
      const std::string name = resultName(tunings[i / answers_.size()], answers_[i % answers_.size()]);
      if (reported_.insert(name).second)
        run_.report({name, gigabytesPerSecond(testbed_.size(), seconds[i]), "GB/s"}, {});
    }
    totals.front() /= kMinGain;
    return tunings[std::ranges::min_element(totals) - totals.begin()];
  }

 private:
  const vk::PhysicalDevice& device() const { return testbed_.device().physical(); }

  // Returns `start`, followed by each safe variation of it.
  Tunings safeChanges(const vk::Tuning& start, const std::vector<vk::Launch>& launches) const {
    Tunings tunings = {start};
    for (const vk::Launch& launch : launches) {
      vk::Tuning tuning = start;
      tuning.*launch_ = launch;
      if (tuning != start && vk::whyUnsafe(tuning, device()).empty()) tunings.push_back(tuning);
    }
    return tunings;
  }

  std::string resultName(const vk::Tuning& tuning, const Expected& answer) const {
    return fmt::format("tune/{}/{}/{}x{}", vk::nameOf(tuning.core), answer.cipher.name,
                       (tuning.*launch_).groupCount, (tuning.*launch_).groupSize);
  }

  std::function<void()> encryption(const std::shared_ptr<pxc_engine>& engine, const Expected& answer) const {
    const auto whole = [](vk::Range range) {
      return pxc_vulkan_memory(vk::bufferOf(range.memory), 0, range.size);
    };
    const std::shared_ptr<pxc_key> key = importKey(engine.get(), answer.cipher.name, answer.secret);
    return [engine, key, &answer, from = whole(testbed_.input()), to = whole(testbed_.output())] {
      Bytes tag(answer.tag.size());
      pxc_message message{sizeof message, key.get(), answer.iv.data(), answer.iv.size(),
                          nullptr,        0,         tag.data(),       tag.size(),
                          from,           to};
      checkStatus(pxc_encrypt(engine.get(), &message, 1, nullptr));
      if (tag != answer.tag) fail(PXC_ERROR_DEVICE, "the {} tag differs from OpenSSL's", answer.cipher.name);
    };
  }

  Run& run_;
  Testbed& testbed_;
  vk::Launch vk::Tuning::*launch_;
  std::vector<Expected> answers_;
  std::set<std::string> reported_;
};

vk::Tuning bestForAes(Run& run, Testbed& testbed) {
  const vk::PhysicalDevice& device = testbed.device().physical();
  Tuner tuner(run, testbed, &vk::Tuning::aes, {"aes-128-ctr", "aes-128-gcm"});
  const vk::Tuning usual = tuner.bestFrom(vk::builtInTuning(device));
  if (usual.core == vk::AesCore::Bitsliced) return usual;
  return tuner.bestOf({usual, tuner.bestFrom(vk::builtInTuning(device, vk::AesCore::Bitsliced))});
}

}  // namespace

void tuneVulkan(Run& run) {
  const EngineHandle engine = run.open("tune", "vk");
  Testbed testbed(run, engine.get(), kMaxTunedMessage);
  const vk::PhysicalDevice& device = testbed.device().physical();
  const std::filesystem::path path = vk::tuningPath(device);
  if (path.empty())
    fail(PXC_ERROR_ARGUMENT, "there is no folder for the tuning; name one in PIXELCRYPT_TUNING_DIR");
  if (std::error_code error; !create_directories(path.parent_path(), error) && error)
    fail(PXC_ERROR_IO, "cannot make {}: {}", path.parent_path().native(), error.message());
  app::OutputFile file({.path = path, .force = true});

  vk::Tuning best = bestForAes(run, testbed);
  best = Tuner(run, testbed, &vk::Tuning::chaCha, {"chacha20"}).bestFrom(best);
  best = Tuner(run, testbed, &vk::Tuning::chaChaPoly, {"chacha20-poly1305"}).bestFrom(best);
  file.write(viewOf(vk::tuningText(device, best)));
  file.commit();
  app::printLine("Stored in {}: {}, {}", path.native(), vk::nameOf(best.core), best.summary());
}

}  // namespace pxc::bench
