// Decoding on the mock driver, whose pictures are fingerprints of what it was given.
#pragma once

#include <deque>

#include "api/handles.h"
#include "engine/runner.h"
#include "tests/support/mock_driver/fingerprint.h"
#include "tests/support/sandbox.h"
#include "vk/shared_device.h"
#include "vk/video/decoder.h"

namespace pxc::test {

using mock::Fingerprint;

// NOLINTBEGIN(concurrency-mt-unsafe): no other device is open
inline std::unique_ptr<vk::Device> openMock(const std::string& description, const char* forced = "") {
  setenv("PIXELCRYPT_MOCK_DRIVER", description.c_str(), 1);
  setenv("PIXELCRYPT_VK_VIDEO", forced, 1);
  std::unique_ptr<vk::Device> device;
  if (statusOf([&] { device = vk::leaseVideoDevice(); }) == PXC_ERROR_UNAVAILABLE)
    skipSuite("the mock driver needs llvmpipe");
  REQUIRE(std::string_view(device->physical().properties.deviceName).starts_with("Mock"));
  return device;
}
// NOLINTEND(concurrency-mt-unsafe)

inline std::string errorOf(pxc_status status, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    CHECK(error.status() == status);
    return error.what();
  }
  return "no error";
}

// Compares each picture's planes with the fingerprint that its subclass has worked out.
template <typename Interface>
class CheckedDecoder : public Interface {
 public:
  CheckedDecoder(std::unique_ptr<Interface> decoder, Backend& backend)
      : decoder_(std::move(decoder)), backend_(backend) {}

  std::unique_ptr<Buffer> allocatePlanes(const PictureFormat& format) override {
    return decoder_->allocatePlanes(format);
  }
  VideoDecoder::Bitstream nextBitstream(uint64_t size) override {
    return bitstream_ = decoder_->nextBitstream(size);
  }

  bool finish() override {
    const auto [planes, wanted, bitstream] = running_.at(0);
    running_.pop_front();
    const bool passed = decoder_->finish();
    if (read(planes, wanted.size()) == wanted &&
        read(bitstream.memory, bitstream.size) == Bytes(bitstream.size))
      ++rightCount;
    return passed;
  }

  // Counts the pictures whose planes were right, and whose slices were wiped.
  size_t rightCount = 0;

 protected:
  Fingerprint fingerprintOfSlices() { return Fingerprint(read(bitstream_.memory, bitstream_.size)); }

  void noteStart(Memory planes, const PictureFormat& format, uint64_t content) {
    const uint32_t pitch = format.codedSize.width * format.sampling.bytesPerSample();
    Bytes wanted(format.totalBytes());
    uint8_t* next = wanted.data();
    for (const uint32_t plane : {0, 1}) {
      for (uint32_t i = 0; i < pitch * format.codedSize.height >> plane; ++i)
        *next++ = Fingerprint::sampleOf(content, plane, i % pitch, i / pitch);
    }
    running_.push_back({planes, std::move(wanted), bitstream_});
  }

  std::unique_ptr<Interface> decoder_;

 private:
  struct Running {
    Memory planes;
    Bytes wanted;
    VideoDecoder::Bitstream bitstream;
  };

  Bytes read(Memory memory, uint64_t size) {
    Bytes bytes(size);
    copyMemory(backend_, Memory::host(bytes.data()), memory, size);
    return bytes;
  }

  Backend& backend_;
  VideoDecoder::Bitstream bitstream_{};
  std::deque<Running> running_;
};

}  // namespace pxc::test
