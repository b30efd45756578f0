// Messages in pieces.

#include "tests/support/vector.h"

namespace pxc::test {
namespace {

constexpr pxc_memory kNoOutput{};

void authenticate(const StreamHandle& stream, ByteView ciphertext) {
  inPieces(ciphertext.size(), 7, [&](size_t at, size_t size) {
    REQUIRE(pxc_stream_authenticate(stream.get(), hostMemory(ciphertext.subspan(at, size))) == PXC_OK);
  });
}

}  // namespace

TEST_SUITE_BEGIN("engine/stream");

TEST_CASE("pieces of any size give the whole message's bytes") {
  for (const Cipher& cipher : runnableCiphers()) {
    if (cipher.invertsAes() || (isSlow() && cipher.keySize < 32)) continue;
    for (const uint32_t size : {0, 7, isSlow() ? 9021 : 50021}) {
      INFO(std::string(cipher.name), ", size ", size);
      Vector vector = Vector::make(cipher, size, size + 1);
      // The counter soon carries.
      if (cipher.mode == Mode::Ctr) std::fill(vector.iv.begin() + 4, vector.iv.end() - 1, 0xff);
      if (cipher.mode == Mode::ChaCha20) std::fill(vector.iv.begin() + 1, vector.iv.begin() + 7, 0xff);
      vector.answer();

      const OnDevice device(vector.plaintext);
      StreamHandle stream = vector.begin(PXC_ENCRYPT);
      inPieces(size, size, [&](size_t at, size_t step) {
        uint64_t written = 0;
        REQUIRE(pxc_stream_update(stream.get(), device.at(at, step), device.at(at, step), &written) ==
                PXC_OK);
        CHECK(written == step);
      });
      Bytes tag(vector.tag.size());
      REQUIRE(pxc_stream_finish(stream.get(), kNoOutput, nullptr, tag.data(), tag.size()) == PXC_OK);
      CHECK(device.read() == vector.ciphertext);
      CHECK(tag == vector.tag);

      stream = vector.begin(PXC_DECRYPT);
      if (cipher.authenticated) {
        authenticate(stream, vector.ciphertext);
        REQUIRE(pxc_stream_verify(stream.get(), tag.data(), tag.size()) == PXC_OK);
      }
      Bytes text(size);
      inPieces(size, 3, [&](size_t at, size_t step) {
        REQUIRE(pxc_stream_update(stream.get(), device.at(at, step), pxc_host_memory(text.data() + at, step),
                                  nullptr) == PXC_OK);
      });
      CHECK(pxc_stream_finish(stream.get(), kNoOutput, nullptr, nullptr, 0) == PXC_OK);
      CHECK(text == vector.plaintext);
    }
  }
}

TEST_CASE("a finished stream cannot start its keystream again") {
  const Vector vector = Vector::make(cipherNamed("aes-128-ctr"), 16, 1);
  const StreamHandle stream = vector.begin(PXC_ENCRYPT);
  Bytes text(16);
  REQUIRE(pxc_stream_finish(stream.get(), kNoOutput, nullptr, nullptr, 0) == PXC_OK);
  CHECK(pxc_stream_update(stream.get(), hostMemory(text), hostMemory(text), nullptr) == PXC_ERROR_STATE);
}

TEST_SUITE_END();

TEST_CASE("a stream releases nothing that its tag has not covered" *
          doctest::test_suite("engine/stream:tags")) {
  Vector vector = Vector::make(cipherNamed("aes-128-gcm"), 1000, 1);
  const StreamHandle stream = vector.begin(PXC_DECRYPT);
  Bytes text(1001);
  const auto update = [&](ByteView input) {
    return pxc_stream_update(stream.get(), hostMemory(input), hostMemory(text), nullptr);
  };
  CHECK(update(vector.ciphertext) == PXC_ERROR_STATE);
  authenticate(stream, vector.ciphertext);

  SUBCASE("after a wrong tag") {
    vector.tag[15] ^= 1;
    CHECK(pxc_stream_verify(stream.get(), vector.tag.data(), 16) == PXC_ERROR_AUTHENTICATION);
    CHECK(update(vector.ciphertext) == PXC_ERROR_STATE);
    CHECK(text == Bytes(1001));
  }
  SUBCASE("past what was verified") {
    REQUIRE(pxc_stream_verify(stream.get(), vector.tag.data(), 16) == PXC_OK);
    CHECK(update(Bytes(1001, 1)) == PXC_ERROR_STATE);
    CHECK(text == Bytes(1001));
  }
  SUBCASE("and a change between the passes fails the finish") {
    REQUIRE(pxc_stream_verify(stream.get(), vector.tag.data(), 16) == PXC_OK);
    vector.ciphertext[500] ^= 1;
    CHECK(update(vector.ciphertext) == PXC_OK);
    CHECK(pxc_stream_finish(stream.get(), kNoOutput, nullptr, nullptr, 0) == PXC_ERROR_AUTHENTICATION);
  }
}

}  // namespace pxc::test
