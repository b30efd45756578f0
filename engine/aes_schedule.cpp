#include "engine/aes_schedule.h"

#include "base/secret.h"
#include "engine/kernels/dialect.h"

namespace pxc::kernel {
#include "engine/kernels/aes_arithmetic.inc"
#include "engine/kernels/round_key.inc"
}  // namespace pxc::kernel

namespace pxc {

void expandAesKey(ByteView secret, Direction direction, AesSchedule& schedule) {
  std::array<kernel::uvec4, 2> words{};
  copySecret(words.data(), secret);
  const auto keyWords = static_cast<uint32_t>(secret.size() / 4);
  for (uint32_t number = 0; number <= aesRounds(secret.size()); ++number) {
    const kernel::uvec4 roundKey =
        kernel::roundKeyOf(words[0], words[1], keyWords, number, direction == Direction::Decrypt);
    copySecret(&schedule.at(number * kAesBlockSize), viewOf(&roundKey, sizeof roundKey));
  }
  wipe({reinterpret_cast<uint8_t*>(words.data()), sizeof words});
}

}  // namespace pxc
