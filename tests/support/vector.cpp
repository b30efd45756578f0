#include "tests/support/vector.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <random>
#include <sstream>

namespace pxc::test {
namespace {

Bytes framed(size_t before, ByteView bytes) {
  Bytes result(before, 0xa5);
  append(result, bytes);
  result.resize(result.size() + 21, 0xa5);
  return result;
}

Bytes decrypted(const Vector& vector) {
  return vector.forged ? Bytes(vector.ciphertext.size()) : vector.plaintext;
}
pxc_status verdict(const Vector& vector) { return vector.forged ? PXC_ERROR_AUTHENTICATION : PXC_OK; }

}  // namespace

Vector Vector::make(const Cipher& cipher, size_t size, uint64_t seed) {
  const bool tooRagged =
      cipher.takesWholeBlocks() || (cipher.mode == Mode::Xts && size % kDefaultSectorSize < 16);
  Vector vector{cipher.name, randomBytes(cipher.keySize, 4 * seed),
                randomBytes(cipher.defaultIvSize(), 4 * seed + 1),
                randomBytes(cipher.authenticated ? seed * 7 % 50 : 0, 4 * seed + 2),
                randomBytes(tooRagged ? roundUp(size, 16) : size, 4 * seed + 3)};
  vector.answer();
  return vector;
}

void Vector::answer() {
  reference::Encryptor encryptor(cipher, secret, iv, aad);
  ciphertext = plaintext;
  encryptor.update(ciphertext);
  tag = encryptor.finish();
}

StreamHandle Vector::begin(pxc_direction direction, uint64_t flags) const {
  const pxc_stream_options options{sizeof options, direction,  iv.data(), iv.size(),
                                   aad.data(),     aad.size(), flags};
  return create<StreamHandle>(pxc_stream_begin, key().get(), &options);
}

std::vector<Vector> readVectors(const std::filesystem::path& path, std::string mode) {
  std::ifstream file(path);
  REQUIRE(file.is_open());
  std::vector<Vector> vectors;
  const std::map<std::string, Bytes Vector::*> fields = {{"Key", &Vector::secret},
                                                         {"IV", &Vector::iv},
                                                         {"AAD", &Vector::aad},
                                                         {"PT", &Vector::plaintext},
                                                         {"CT", &Vector::ciphertext},
                                                         {"Tag", &Vector::tag},
                                                         {"KEY", &Vector::secret},
                                                         {"PLAINTEXT", &Vector::plaintext},
                                                         {"CIPHERTEXT", &Vector::ciphertext}};
  for (std::string line; std::getline(file, line);) {
    std::string name;
    std::string equals;
    std::string value;
    std::istringstream(line) >> name >> equals >> value;
    if (name == "Mode") mode = value;
    if (name == "Key" || name == "KEY")
      vectors.push_back({mode.starts_with("chacha20")
                             ? mode
                             : fmt::format("aes-{}-{}", (mode == "xts" ? 2 : 4) * value.size(), mode)});
    if (name == "FAIL") vectors.back().forged = true;
    if (fields.contains(name)) vectors.back().*fields.at(name) = hex(value);
  }
  return vectors;
}

void inPieces(size_t size, uint32_t seed, const std::function<void(size_t, size_t)>& action) {
  std::mt19937 random(seed);
  for (size_t at = 0; at < size;) {
    const size_t step = std::min<size_t>(size - at, random() % (random() % 2 == 0 ? 20 : 9000));
    action(at, step);
    at += step;
  }
}

Bytes throughStream(const StreamHandle& stream, ByteView input, size_t unit) {
  Bytes result;
  const auto take = [&](const OnDevice& device, uint64_t written) {
    append(result, ByteView(device.read()).first(written));
  };
  uint64_t written = 0;
  inPieces(input.size(), 5, [&](size_t at, size_t size) {
    Bytes room(&input[at], &input[at] + size);
    room.resize(size + unit - 1);
    const OnDevice device(room);
    REQUIRE(pxc_stream_update(stream.get(), device.at(0, size), device.all(), &written) == PXC_OK);
    take(device, written);
  });
  const OnDevice last{Bytes(unit)};
  REQUIRE(pxc_stream_finish(stream.get(), last.all(), &written, nullptr, 0) == PXC_OK);
  take(last, written);
  return result;
}

void checkOnHost(const Vector& vector) {
  INFO(vector.cipher, " on the host, size ", vector.ciphertext.size());
  const KeyHandle key = vector.key();
  Bytes text(vector.ciphertext.size(), 0xa5);
  Bytes tag = vector.tag;
  pxc_message message = vector.message(key, hostMemory(vector.ciphertext), hostMemory(text), tag);
  CHECK(pxc_decrypt(engine(), &message, 1, &kUnpadded) == verdict(vector));
  CHECK(text == decrypted(vector));
  if (vector.forged || !canRun(vector.cipher, Direction::Encrypt)) return;

  std::fill(tag.begin(), tag.end(), 0);
  message.input = message.output;
  CHECK(pxc_encrypt(engine(), &message, 1, &kUnpadded) == PXC_OK);
  CHECK(message.written == text.size());
  CHECK(text == vector.ciphertext);
  CHECK(tag == vector.tag);
}

void checkOnDevice(const Vector& vector, size_t inputOffset, size_t outputOffset) {
  const size_t size = vector.ciphertext.size();
  INFO(vector.cipher, " on the device, size ", size, ", offsets ", inputOffset, " and ", outputOffset);
  const KeyHandle key = vector.key();
  const OnDevice input(framed(inputOffset, vector.ciphertext));
  const OnDevice output(framed(outputOffset, Bytes(size, 0x5a)));
  Bytes tag = vector.tag;
  pxc_message message = vector.message(key, input.at(inputOffset, size), output.at(outputOffset, size), tag);
  CHECK(pxc_decrypt(engine(), &message, 1, &kUnpadded) == verdict(vector));
  CHECK(output.read() == framed(outputOffset, decrypted(vector)));
  if (vector.forged || !canRun(vector.cipher, Direction::Encrypt)) return;

  std::fill(tag.begin(), tag.end(), 0);
  message.input = message.output;
  CHECK(pxc_encrypt(engine(), &message, 1, &kUnpadded) == PXC_OK);
  CHECK(output.read() == framed(outputOffset, vector.ciphertext));
  CHECK(tag == vector.tag);
}

void checkAsBatch(std::span<const Vector> vectors) {
  Bytes ciphertexts;
  Bytes plaintexts;
  std::vector<KeyHandle> keys;
  for (const Vector& vector : vectors) {
    append(ciphertexts, vector.ciphertext);
    append(plaintexts, decrypted(vector));
    keys.push_back(vector.key());
  }
  const bool anyForged =
      std::any_of(vectors.begin(), vectors.end(), [](const Vector& vector) { return vector.forged; });

  for (const bool onHost : {true, false}) {
    INFO(vectors[0].cipher, " as a batch, on the host: ", onHost);
    Bytes host = ciphertexts;
    const OnDevice device(ciphertexts);
    std::vector<Bytes> tags(vectors.size());
    std::vector<pxc_message> messages;
    for (size_t i = 0, at = 0; i < vectors.size(); at += vectors[i++].ciphertext.size()) {
      const size_t size = vectors[i].ciphertext.size();
      const pxc_memory memory = onHost ? pxc_host_memory(host.data() + at, size) : device.at(at, size);
      tags[i] = vectors[i].tag;
      messages.push_back(vectors[i].message(keys[i], memory, memory, tags[i]));
    }
    CHECK(pxc_decrypt(engine(), messages.data(), messages.size(), &kUnpadded) ==
          (anyForged ? PXC_ERROR_AUTHENTICATION : PXC_OK));
    CHECK((onHost ? host : device.read()) == plaintexts);
    for (size_t i = 0; i < vectors.size(); ++i) CHECK(messages[i].status == verdict(vectors[i]));

    if (!canRun(vectors[0].cipher, Direction::Encrypt)) continue;

    for (Bytes& tag : tags) std::fill(tag.begin(), tag.end(), 0);
    REQUIRE(pxc_encrypt(engine(), messages.data(), messages.size(), &kUnpadded) == PXC_OK);
    if (!anyForged) CHECK((onHost ? host : device.read()) == ciphertexts);
    for (size_t i = 0; i < vectors.size(); ++i) CHECK((vectors[i].forged || tags[i] == vectors[i].tag));
  }
}

}  // namespace pxc::test
