// Decrypts samples from pinned host memory straight into their buffer.
#include "vk/video/sample_loader.h"

#include <algorithm>

namespace pxc::vk {
namespace {

// These must match Run and Push in shaders/video/cenc_runs.comp.
struct alignas(16) RunRecord {
  Block iv;
  uint32_t key;
  ByteRange range;
  uint32_t position;
  Pattern pattern;
  uint32_t firstBlock;
};

struct RunsPush {
  uint32_t runCount = 0;
  uint32_t blockCount = 0;
  uint32_t rounds = aesRounds(16);
};

// This many workgroups fill any GPU, and keep llvmpipe's loops short on the largest sample.
constexpr uint64_t kMaxRunGroups = 4096;

struct SchemeRuns {
  SchemeRuns(const SampleUpload& upload, Scheme chosen) : scheme(chosen) {
    for (const EncryptedRun& run : upload.encrypted) {
      const auto blocks = static_cast<uint32_t>(
          scheme == Scheme::Cbcs ? run.pattern.encryptedBlocksIn(run.range.size)
                                 : divideUp(run.position % kAesBlockSize + run.range.size, kAesBlockSize));
      if (run.scheme != scheme || blocks == 0) continue;
      records.push_back({run.iv, slotOf(run.key), run.range, run.position, run.pattern, push.blockCount});
      push.blockCount += blocks;
      ++push.runCount;
    }
  }

  Scheme scheme;
  std::vector<RunRecord> records;
  RunsPush push;
};

class ShaderSampleLoader : public SampleLoader {
 public:
  ShaderSampleLoader(const Device& device, Commands& commands, Ciphers& ciphers)
      : commands_(commands), ciphers_(ciphers), staged_(device, Placement::Host) {}

  void load(const SampleUpload& upload, Memory to) override {
    const uint64_t size = upload.bytes.size();
    const DeviceBuffer& staged = staged_.atLeast(size);
    std::ranges::copy(upload.bytes, staged.mapped().begin());
    const std::array schemes = {SchemeRuns(upload, Scheme::Cenc), SchemeRuns(upload, Scheme::Cbcs)};

    const Range keys = ciphers_.keys();
    const std::vector<Range> sent =
        ciphers_.beginWith(0, {bytesOf(schemes[0].records), bytesOf(schemes[1].records)});
    commands_.copy(to, staged.memory(), size);
    if (!upload.inserted.empty()) commands_.stage("insert");
    for (const auto& [range, plaintext] : upload.inserted)
      commands_.copy(to + range.start, plaintext, range.size);
    for (size_t i = 0; i < schemes.size(); ++i) {
      const RunsPush& push = schemes[i].push;
      if (push.runCount == 0) continue;
      const Shader shader = ciphers_.shaders().cencRuns(schemes[i].scheme == Scheme::Cbcs);
      const uint64_t groups = std::min(kMaxRunGroups, divideUp(push.blockCount, shader.groupSize()));
      commands_.stage("cenc");
      commands_.dispatch(
          {ciphers_.pipeline(shader, 6),
           {ciphers_.results(), ciphers_.tables(), keys, sent[i], {staged.memory(), size}, {to, size}},
           viewOf(&push, sizeof push),
           {static_cast<uint32_t>(groups), 1}});
    }
    ciphers_.finish();
  }

 private:
  Commands& commands_;
  Ciphers& ciphers_;
  GrowingBuffer staged_;
};

}  // namespace

std::unique_ptr<SampleLoader> createSampleLoader(const Device& device, Commands& commands, Ciphers& ciphers) {
  return std::make_unique<ShaderSampleLoader>(device, commands, ciphers);
}

}  // namespace pxc::vk
