// Host messages that are long enough for their copies to overlap.
#include "engine/pipelined_transfer.h"
#include "api/handles.h"
#include "base/streaming_copy.h"
#include "tests/support/vector.h"

#include <algorithm>
#include <thread>

namespace pxc::test {
namespace {

// At this size every slot is used, and one of them twice.
size_t longSize() { return PipelinedTransfer::stagingSize() + 4117; }

void checkSlotsAreWiped() {
  const ByteView slots = engine()->engine->backend->transferStaging(1).host;
  REQUIRE(slots.size() >= 2 * PipelinedTransfer::kSlotSize);
  CHECK(std::count(slots.begin(), slots.end(), 0) == slots.size());
}

}  // namespace

TEST_SUITE_BEGIN("engine/pipelined_transfer");

TEST_CASE("encryption and decryption work in place and not, and a forgery is zeroed") {
  checkOnHost(Vector::make(cipherNamed("aes-128-xts"), longSize(), 1));
  Vector vector = Vector::make(cipherNamed("chacha20-poly1305"), longSize(), 2);
  checkOnHost(vector);
  vector.ciphertext[5] ^= 1;
  vector.forged = true;
  checkOnHost(vector);
  checkSlotsAreWiped();
}

TEST_CASE("each block of CBC is chained to the part before") {
  const Vector vector = Vector::make(cipherNamed("aes-128-cbc"), 3 * PipelinedTransfer::kMaxPart + 16, 6);
  const KeyHandle key = vector.key();
  Bytes text = vector.ciphertext;
  Bytes noTag;
  pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), noTag);
  REQUIRE(pxc_decrypt(engine(), &message, 1, &kUnpadded) == PXC_OK);
  CHECK(text == vector.plaintext);
  // The plaintext's last bytes are random, and so are not valid padding.
  REQUIRE(vector.plaintext.back() > 16);
  text = vector.ciphertext;
  CHECK(pxc_decrypt(engine(), &message, 1, nullptr) == PXC_ERROR_PADDING);
  CHECK(text == Bytes(text.size()));
}

TEST_CASE("one side on the device, from the middle of a block") {
  const Vector vector = Vector::make(cipherNamed("chacha20"), longSize(), 3);
  const size_t size = vector.plaintext.size();
  const OnDevice device{Bytes(size)};
  Bytes text(size);
  const StreamHandle up = vector.begin(PXC_ENCRYPT);
  const StreamHandle down = vector.begin(PXC_DECRYPT);
  for (const auto& [at, step] : {std::pair<size_t, size_t>{0, 7}, {7, size - 7}}) {
    checkStatus(pxc_stream_update(up.get(), pxc_host_memory(&vector.plaintext[at], step), device.at(at, step),
                                  nullptr));
    checkStatus(
        pxc_stream_update(down.get(), device.at(at, step), pxc_host_memory(&text[at], step), nullptr));
  }
  CHECK(device.read() == vector.ciphertext);
  CHECK(text == vector.plaintext);
  checkSlotsAreWiped();
}

TEST_CASE("a process that can start no thread still decrypts in place") {
  const Vector vector = Vector::make(cipherNamed("chacha20-poly1305"), 3 * PipelinedTransfer::kMaxPart, 5);
  const KeyHandle key = vector.key();
  Bytes text = vector.ciphertext;
  Bytes tag = vector.tag;
  pxc_message message = vector.message(key, hostMemory(text), hostMemory(text), tag);
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  CHECK_THROWS(std::jthread([] {}));
  CHECK(pxc_decrypt(engine(), &message, 1, nullptr) == PXC_OK);
  pthread_setattr_default_np(&usual);
  CHECK(text == vector.plaintext);
}

TEST_CASE("padding after a part that fills its slot") {
  const Vector vector = Vector::make(cipherNamed("aes-128-ecb"), 3 * PipelinedTransfer::kMaxPart, 4);
  const KeyHandle key = vector.key();
  Bytes text(vector.plaintext.size() + 16);
  Bytes noTag;
  pxc_message message = vector.message(key, hostMemory(vector.plaintext), hostMemory(text), noTag);
  REQUIRE(pxc_encrypt(engine(), &message, 1, nullptr) == PXC_OK);
  CHECK(text == reference::encryptPadded(vector.cipher, vector.secret, {}, vector.plaintext));
  message.input = message.output;
  REQUIRE(pxc_decrypt(engine(), &message, 1, nullptr) == PXC_OK);
  text.resize(message.written);
  CHECK(text == vector.plaintext);
}

TEST_CASE("the copy out of a slot takes any alignment and size") {
  const Bytes from = randomBytes(5000, 1);
  for (size_t offset = 0; offset < 70; ++offset) {
    for (const size_t size : {0, 1, 63, 64, 130, 4999}) {
      Bytes found(5100);
      Bytes wanted = found;
      std::copy_n(&from[1], size, &wanted[offset]);
      streamingCopy(&found[offset], ByteView(from).subspan(1, size));
      REQUIRE(found == wanted);
    }
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
