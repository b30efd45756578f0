// A sandbox with two identities, and a reading of sealed files that is FFmpeg's and not ours.
#pragma once

#include "base/wire.h"
#include "media/ffmpeg.h"
#include "tests/support/sandbox.h"

namespace pxc::test {

struct WithRecipients : Sandbox {
  WithRecipients() { must("for name in ann bob; do pixelcrypt keygen --identity -o $name >$name.pub; done"); }

  struct PrivateData {
    Bytes preamble;
    Bytes ageFile;
  };

  PrivateData privateDataOf(const std::string& name) const {
    const media::Input input = media::openInput(media::Location(path(name)), "matroska");
    WireReader reader(media::extradataOf(*input->streams[0]->codecpar), PXC_ERROR_FORMAT,
                      "it has no recipients");
    return {reader.lengthPrefixed<uint32_t>(), reader.lengthPrefixed<uint32_t>()};
  }
};

}  // namespace pxc::test
