// Decrypts samples from pinned host memory straight into their buffer.
#include "vk/video/sample_loader.h"

#include <algorithm>
#include <cstring>

#include "codec/nal_codec.h"
#include "shaders/nal_units.h"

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

// These must match Push and the start of List in shaders/video/nal_units.comp.
struct ListPush {
  uint32_t sampleSize;
  uint32_t lengthSize;
  uint32_t headerSize;
  uint32_t maxCount = kMaxNalUnits;
};

struct ListStart {
  uint32_t isWellFormed;
  uint32_t count;
};

// This many workgroups fill any GPU, and keep llvmpipe's loops short on the largest sample.
constexpr uint64_t kMaxRunGroups = 4096;

// The runs of one dispatch, which are all in CBC or all in CTR.
struct ModeRuns {
  ModeRuns(const SampleUpload& upload, bool takesCbc) : isCbc(takesCbc) {
    for (const EncryptedRun& run : upload.encrypted) {
      if (pxc::isCbc(run.scheme) != isCbc || run.blockCount() == 0) continue;
      records.push_back({run.iv, slotOf(run.key), run.range, run.position, run.pattern, push.blockCount});
      push.blockCount += run.blockCount();
      ++push.runCount;
    }
  }

  bool isCbc;
  std::vector<RunRecord> records;
  RunsPush push;
};

class ShaderSampleLoader : public SampleLoader {
 public:
  ShaderSampleLoader(const Device& device, Commands& commands, Ciphers& ciphers)
      : commands_(commands),
        ciphers_(ciphers),
        staged_(device, Placement::Host),
        list_(device, Placement::Host) {}

  void load(const SampleUpload& upload, Memory to) override {
    const uint64_t size = upload.bytes.size();
    const DeviceBuffer& staged = staged_.atLeast(size);
    std::ranges::copy(upload.bytes, staged.mapped().begin());
    const std::array modes = {ModeRuns(upload, false), ModeRuns(upload, true)};

    const Range keys = ciphers_.keys();
    const std::vector<Range> sent =
        ciphers_.beginWith(0, {bytesOf(modes[0].records), bytesOf(modes[1].records)});
    commands_.copy(to, staged.memory(), size);
    if (!upload.inserted.empty()) commands_.stage("insert");
    for (const auto& [range, plaintext] : upload.inserted)
      commands_.copy(to + range.start, plaintext, range.size);
    for (size_t i = 0; i < modes.size(); ++i) {
      const RunsPush& push = modes[i].push;
      if (push.runCount == 0) continue;
      const Shader shader = ciphers_.shaders().cencRuns(modes[i].isCbc);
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

  std::optional<std::vector<ListedNalUnit>> listNalUnits(Memory loaded, uint32_t size, uint32_t lengthSize,
                                                         uint32_t headerSize) override {
    constexpr uint64_t kListSize = sizeof(ListStart) + kMaxNalUnits * sizeof(ListedNalUnit);
    const DeviceBuffer& list = list_.atLeast(kListSize);
    const ListPush push{size, lengthSize, headerSize};
    ciphers_.beginWith(0, {});
    commands_.stage("nal-units");
    commands_.dispatch({ciphers_.pipeline({kNalUnitsSpirv, {}}, 3),
                        {ciphers_.results(), {loaded, size}, {list.memory(), kListSize}},
                        viewOf(&push, sizeof push)});
    ciphers_.finish();
    ListStart start{};
    std::memcpy(&start, list.mapped().data(), sizeof start);
    if (start.isWellFormed == 0) return std::nullopt;
    const auto* first = reinterpret_cast<const ListedNalUnit*>(&list.mapped()[sizeof start]);
    return std::vector(first, first + start.count);
  }

 private:
  Commands& commands_;
  Ciphers& ciphers_;
  GrowingBuffer staged_;
  GrowingBuffer list_;
};

}  // namespace

std::unique_ptr<SampleLoader> createSampleLoader(const Device& device, Commands& commands, Ciphers& ciphers) {
  return std::make_unique<ShaderSampleLoader>(device, commands, ciphers);
}

}  // namespace pxc::vk
