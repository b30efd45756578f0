// The paper's two C baselines for AES-128 encryption. Their timing depends on the key: never use them for
// secrets.
#pragma once

#include "engine/aes_schedule.h"

#include "gl/sbox.h"

namespace pxc::bench {

class PlainAes {
 public:
  explicit PlainAes(ByteView key);

  // The paper's form I: the four steps, byte by byte, with tables for the multiplications.
  void encryptByBytes(Block& state) const;
  // The paper's form II: four word lookups for each column.
  void encryptByTables(Block& state) const;

 private:
  AesSchedule schedule_{};
  gl::ByteMap sbox_;
  gl::ByteMap timesTwo_{};
  gl::ByteMap timesThree_{};
  std::array<std::array<uint32_t, 256>, 4> tables_{};
};

}  // namespace pxc::bench
