// The streams that the H.264 suites share.
#pragma once

#include "tests/oracles/h264_reference.h"

namespace pxc::test {

struct NamedClip {
  std::string name;
  reference::CodedClip clip;
};

// Returns x264's streams, which cover each of its features, and then that many synthetic ones.
std::vector<NamedClip> testClips(uint32_t syntheticCount);

// A file of tests/data/media/cenc, and the one of tests/data/media that has the same pictures.
struct EncryptedFile {
  const char* name;
  const char* clear;
  bool hasAudio = false;
};

inline constexpr std::array kEncryptedFiles = {EncryptedFile{"cenc.mp4", "plain.mp4"},
                                               EncryptedFile{"cenc-counter-wrap.mp4", "plain.mp4"},
                                               EncryptedFile{"cenc-clear-lead.mp4", "plain.mp4"},
                                               EncryptedFile{"cenc-no-index.mp4", "plain.mp4"},
                                               EncryptedFile{"cbcs.mp4", "plain.mp4"},
                                               EncryptedFile{"cbcs-four-slices.mp4", "four-slices.mp4"},
                                               EncryptedFile{"cenc-key-rotation.mp4", "three-seconds.mp4"},
                                               EncryptedFile{"cenc-by-ffmpeg.mp4", "plain.mp4", true},
                                               EncryptedFile{"cbcs-rotation-7-3.mp4", "three-seconds.mp4"},
                                               EncryptedFile{"cbcs-two-tracks.mp4", "plain.mp4", true}};

}  // namespace pxc::test
