// ECB and CBC: padding, and pieces that are not whole blocks.
#include "tests/support/vector.h"

namespace pxc::test {
namespace {

constexpr std::array kBlockCiphers = {"aes-192-ecb", "aes-128-cbc"};

Vector paddedVector(const char* cipher, size_t size) {
  Vector vector = Vector::make(cipherNamed(cipher), size, size);
  vector.plaintext.resize(size);
  vector.ciphertext = reference::encryptPadded(cipher, vector.secret, vector.iv, vector.plaintext);
  return vector;
}

// Makes a vector whose last block decrypts to these bytes, which need not be valid padding.
Vector endingIn(const char* cipher, const char* lastBytes) {
  Vector vector = Vector::make(cipherNamed(cipher), 48, 1);
  std::ranges::copy(hex(lastBytes), vector.plaintext.end() - std::ssize(hex(lastBytes)));
  vector.answer();
  return vector;
}

void checkWhole(const Vector& vector, Direction direction) {
  const bool encrypting = direction == Direction::Encrypt;
  const Bytes& input = encrypting ? vector.plaintext : vector.ciphertext;
  const Bytes& expected = encrypting ? vector.ciphertext : vector.plaintext;
  const KeyHandle key = vector.key();
  Bytes room = input;
  room.resize(vector.ciphertext.size() + 3, 0xa5);
  Bytes wanted = room;
  std::ranges::copy(expected, wanted.begin());
  const OnDevice device(room);
  Bytes noTag;
  std::array messages = {
      vector.message(key, pxc_host_memory(room.data(), input.size()), hostMemory(room), noTag),
      vector.message(key, device.at(0, input.size()), device.all(), noTag)};
  REQUIRE((encrypting ? pxc_encrypt : pxc_decrypt)(engine(), messages.data(), 2, nullptr) == PXC_OK);
  CHECK(room == wanted);
  CHECK(device.read() == wanted);
  for (const pxc_message& message : messages) CHECK(message.written == expected.size());
}

}  // namespace

TEST_SUITE_BEGIN("engine/block_mode");

TEST_CASE("padding is OpenSSL's at every length, and no byte past the output changes") {
  for (const char* cipher : kBlockCiphers) {
    for (size_t size = 0; size <= 33; size += isSlow() ? 31 : 1) {
      INFO(std::string(cipher), ", size ", size);
      const Vector vector = paddedVector(cipher, size);
      checkWhole(vector, Direction::Decrypt);
      if (canRun(cipher, Direction::Encrypt)) checkWhole(vector, Direction::Encrypt);
    }
  }
}

TEST_CASE("padding follows a message that is cut into tasks or stages") {
  for (const char* cipher : kBlockCiphers) {
    std::vector<size_t> sizes = {4095, 4096, 8192, 262144, 8 * kMiB, 8 * kMiB + 1};
    if (isSlow()) sizes = {4096};
    // With its padding, this is one task for the whole of a CUDA device.
    if (backendName() == std::string_view("cuda") && cipher == kBlockCiphers[0])
      sizes.push_back(64 * kMiB - 3);
    for (const size_t size : sizes) {
      INFO(std::string(cipher), ", size ", size);
      const Vector vector = paddedVector(cipher, size);
      checkWhole(vector, Direction::Decrypt);
      if (canRun(cipher, Direction::Encrypt) && (size < kMiB || onDiscreteGpu() || vector.iv.empty()))
        checkWhole(vector, Direction::Encrypt);
    }
  }
}

TEST_CASE("pieces of any size give the whole message's bytes, padded or not") {
  for (const char* cipher : kBlockCiphers) {
    for (const uint64_t flags : {uint64_t{0}, PXC_NO_PADDING}) {
      INFO(std::string(cipher), ", flags ", flags);
      const size_t size = isSlow() ? 6021 : 90021;
      const Vector vector =
          flags == 0 ? paddedVector(cipher, size) : Vector::make(cipherNamed(cipher), size, 1);
      CHECK(throughStream(vector.begin(PXC_DECRYPT, flags), vector.ciphertext) == vector.plaintext);
      if (canRun(cipher, Direction::Encrypt))
        CHECK(throughStream(vector.begin(PXC_ENCRYPT, flags), vector.plaintext) == vector.ciphertext);
    }
  }
}

TEST_CASE("wrong padding fails its own message, whose output is zeroed") {
  const Vector valid = endingIn("aes-128-cbc", "10101010101010101010101010101010");
  const KeyHandle key = valid.key();
  for (const char* ending :
       {"00", "11", "ff", "0302", "0f101010101010101010101010101010", "1111111111111111111111111111111111"}) {
    INFO(std::string(ending));
    const Vector wrong = endingIn("aes-128-cbc", ending);
    const OnDevice device(wrong.ciphertext);
    Bytes text = valid.ciphertext;
    Bytes noTag;
    std::array messages = {wrong.message(key, device.all(), device.all(), noTag),
                           valid.message(key, hostMemory(text), hostMemory(text), noTag)};
    CHECK(pxc_decrypt(engine(), messages.data(), 2, nullptr) == PXC_ERROR_PADDING);
    CHECK((messages[0].status == PXC_ERROR_PADDING && messages[0].written == 0));
    CHECK(device.read() == Bytes(48));
    CHECK((messages[1].status == PXC_OK && messages[1].written == 32));
    CHECK(std::equal(text.begin(), text.begin() + 32, valid.plaintext.begin()));

    const StreamHandle stream = wrong.begin(PXC_DECRYPT, 0);
    CHECK(pxc_stream_update(stream.get(), hostMemory(wrong.ciphertext), hostMemory(text), nullptr) == PXC_OK);
    CHECK(pxc_stream_finish(stream.get(), hostMemory(text), nullptr, nullptr, 0) == PXC_ERROR_PADDING);
    CHECK(pxc_stream_finish(stream.get(), hostMemory(text), nullptr, nullptr, 0) == PXC_ERROR_STATE);
  }
}

TEST_CASE("a ragged length, too little room and a needless IV are refused, and change nothing") {
  const Vector vector = Vector::make(cipherNamed("aes-128-ecb"), 32, 1);
  const KeyHandle key = vector.key();
  Bytes text(64, 1);
  const auto statusFor = [&](decltype(pxc_encrypt) call, const pxc_call_options* options, size_t size,
                             size_t at, size_t room, size_t ivSize = 0) {
    pxc_message message{sizeof message, key.get(), text.data(), ivSize};
    message.input = pxc_host_memory(&text[16], size);
    message.output = pxc_host_memory(&text[at], room);
    return call(engine(), &message, 1, options);
  };
  CHECK(statusFor(pxc_encrypt, &kUnpadded, 17, 16, 48) == PXC_ERROR_LENGTH);
  CHECK(statusFor(pxc_decrypt, &kUnpadded, 17, 16, 48) == PXC_ERROR_LENGTH);
  CHECK(statusFor(pxc_decrypt, nullptr, 17, 16, 48) == PXC_ERROR_LENGTH);
  CHECK(statusFor(pxc_decrypt, nullptr, 0, 16, 48) == PXC_ERROR_LENGTH);
  CHECK(statusFor(pxc_encrypt, nullptr, 16, 16, 31) == PXC_ERROR_ARGUMENT);
  CHECK(statusFor(pxc_encrypt, nullptr, 16, 0, 32) == PXC_ERROR_OVERLAP);
  CHECK(statusFor(pxc_encrypt, nullptr, 16, 16, 32, 16) == PXC_ERROR_IV_SIZE);
  CHECK(text == Bytes(64, 1));

  const StreamHandle stream = vector.begin(PXC_ENCRYPT);
  const auto update = [&](size_t at, size_t size, size_t room) {
    return pxc_stream_update(stream.get(), pxc_host_memory(&vector.plaintext[at], size),
                             pxc_host_memory(text.data(), room), nullptr);
  };
  CHECK(update(0, 15, 0) == PXC_OK);
  CHECK(pxc_stream_finish(stream.get(), {}, nullptr, nullptr, 0) == PXC_ERROR_LENGTH);
  CHECK(update(15, 17, 31) == PXC_ERROR_ARGUMENT);
  CHECK(update(15, 17, 32) == PXC_OK);
  CHECK(pxc_stream_finish(stream.get(), {}, nullptr, nullptr, 0) == PXC_OK);
  CHECK(std::ranges::equal(ByteView(text).first(32), vector.ciphertext));
}

TEST_SUITE_END();

}  // namespace pxc::test
