// What the mock driver makes of a picture in place of decoding it: a hash of its slices and of each of its
// references' contents. Its samples follow from that, so a wrong reference shows in every later picture.
#pragma once

#include <cstdint>
#include <span>

namespace pxc::test::mock {

class Fingerprint {
 public:
  // The fingerprint of a picture that is all grey.
  static constexpr uint64_t kGrey = 0;

  // Zeros at the end do not count.
  explicit Fingerprint(std::span<const uint8_t> slices) {
    while (!slices.empty() && slices.back() == 0) slices = slices.first(slices.size() - 1);
    for (const uint8_t byte : slices) add(byte);
  }

  void addReference(uint32_t number, bool isLongTerm, int32_t picOrderCnt, uint64_t content) {
    for (const uint64_t field :
         {uint64_t{number}, isLongTerm ? 1UL : 0UL, static_cast<uint64_t>(picOrderCnt), content})
      add(field);
  }

  uint64_t value() const { return value_; }

  // `column` counts bytes.
  static uint8_t sampleOf(uint64_t content, uint64_t plane, uint64_t column, uint64_t row) {
    return static_cast<uint8_t>((content >> (column % 8 * 8)) + column / 8 + 3 * row + 101 * plane);
  }

 private:
  void add(uint64_t field) { value_ = (value_ ^ field ^ value_ >> 29) * 0x100000001b3; }

  uint64_t value_ = 0xcbf29ce484222325;
};

}  // namespace pxc::test::mock
