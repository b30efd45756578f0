#include "tests/support/video/clips.h"

#include "tests/support/video/synthetic_stream.h"

namespace pxc::test {
namespace {

std::string ownScalingLists() {
  std::string settings = "keyint=250";
  uint32_t value = 0;
  for (const std::string name : {"cqm4iy", "cqm4pc", "cqm8i", "cqm8p"}) {
    for (int i = 0; i < (name[3] == '4' ? 16 : 64); ++i)
      settings += fmt::format("{}{}", i == 0 ? ":" + name + "=" : ",", 8 + (value += 7) % 23);
  }
  return settings;
}

}  // namespace

std::vector<NamedClip> testClips(uint32_t syntheticCount) {
  std::vector<NamedClip> clips;
  for (const std::string& settings : std::initializer_list<std::string>{
           "cabac=0:bframes=0:8x8dct=0:weightp=0:keyint=20",
           "8x8dct=0:b-pyramid=strict:bframes=3:b-adapt=0:slices=3",
           "b-pyramid=normal:bframes=7:b-adapt=0:ref=16:direct=temporal",
           "open-gop=1:keyint=12:bframes=3:b-adapt=0",
           "cqm=jvt:crop-rect=6,4,2,8:sar=4/3:nal-hrd=vbr:vbv-maxrate=500:vbv-bufsize=500:colormatrix=bt709",
           ownScalingLists(), "keyint=1:repeat-headers=1:aud=1:slice-max-mbs=1",
           "intra-refresh=1:keyint=10"}) {
    clips.push_back({settings, reference::encodeH264({130, 70}, 40, settings)});
  }
  NamedClip resized{"a change of size", clips[1].clip};
  for (const Size size : {Size{64, 96}, Size{192, 108}}) {
    const int64_t start = std::ssize(resized.clip.samples);
    for (const auto& [bytes, time] : reference::encodeH264(size, 20, "repeat-headers=1").samples)
      resized.clip.samples.push_back({bytes, start + time});
  }
  clips.push_back(resized);
  for (uint32_t seed = 0; seed < syntheticCount; ++seed)
    clips.push_back({fmt::format("synthetic stream {}", seed), syntheticStream(seed)});
  return clips;
}

}  // namespace pxc::test
