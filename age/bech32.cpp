#include "age/bech32.h"

#include <array>

namespace pxc::age {
namespace {

constexpr std::string_view kAlphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
constexpr uint32_t kChecksumDigits = 6;

// Returns 1 or 0, without branching.
uint32_t isBetween(uint32_t byte, uint32_t first, uint32_t last) {
  return ((first - 1 - byte) & (byte - last - 1)) >> 31;
}

uint32_t lowered(uint32_t character) { return character | isBetween(character, 'A', 'Z') << 5; }

uint32_t characterOf(uint32_t digit) {
  uint32_t character = 0;
  for (uint32_t at = 0; at < kAlphabet.size(); ++at) character |= kAlphabet[at] * isBetween(digit, at, at);
  return character;
}

// Returns the digit plus one, or 0 if the character is not in the alphabet.
uint32_t placeOf(uint32_t character) {
  uint32_t place = 0;
  for (uint32_t at = 0; at < kAlphabet.size(); ++at)
    place |= (at + 1) * isBetween(character, kAlphabet[at], kAlphabet[at]);
  return place;
}

class Checksum {
 public:
  explicit Checksum(std::string_view prefix) {
    for (const uint8_t character : viewOf(prefix)) add(lowered(character) >> 5);
    add(0);
    for (const uint8_t character : viewOf(prefix)) add(lowered(character) & 31);
  }

  void add(uint32_t digit) {
    constexpr std::array<uint32_t, 5> kGenerator = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                                    0x2a1462b3};
    const uint32_t top = remainder_ >> 25;
    remainder_ = (remainder_ & 0x1ffffff) << 5 ^ digit;
    for (uint32_t bit = 0; bit < kGenerator.size(); ++bit) remainder_ ^= kGenerator[bit] * (top >> bit & 1);
  }

  // After the data and its checksum, this is 0.
  uint32_t residue() const { return remainder_ ^ 1; }

 private:
  uint32_t remainder_ = 1;
};

}  // namespace

void toBech32(std::string_view prefix, ByteView data, MutableBytes text) {
  volatile uint8_t* next = text.first(bech32Size(prefix, data.size())).data();
  for (const uint8_t character : viewOf(prefix)) *next++ = character;
  *next++ = '1';
  const uint32_t isUpper = isBetween(viewOf(prefix).front(), 'A', 'Z');
  const auto put = [&](uint32_t digit) {
    const uint32_t character = characterOf(digit);
    *next++ = static_cast<uint8_t>(character ^ (isUpper & isBetween(character, 'a', 'z')) << 5);
  };
  Checksum checksum(prefix);
  const volatile uint8_t* bytes = data.data();
  for (size_t bit = 0; bit < 8 * data.size(); bit += 5) {
    const size_t at = bit / 8;
    const uint32_t pair = bytes[at] << 8 | (at + 1 < data.size() ? bytes[at + 1] : 0);
    const uint32_t digit = pair >> (11 - bit % 8) & 31;
    checksum.add(digit);
    put(digit);
  }
  for (uint32_t count = 0; count < kChecksumDigits; ++count) checksum.add(0);
  for (uint32_t left = kChecksumDigits; left > 0; --left) put(checksum.residue() >> 5 * (left - 1) & 31);
}

std::string publicBech32(std::string_view prefix, ByteView data) {
  Bytes text(bech32Size(prefix, data.size()));
  toBech32(prefix, data, text);
  return {text.begin(), text.end()};
}

bool fromBech32(std::string_view prefix, ByteView text, MutableBytes data) {
  if (text.size() != bech32Size(prefix, data.size())) return false;
  const volatile uint8_t* characters = text.data();
  volatile uint8_t* next = data.data();
  Checksum checksum(prefix);
  uint32_t faults = 0;
  uint32_t cases = 0;
  uint32_t pending = 0;
  uint32_t pendingBits = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const uint32_t character = characters[at];
    cases |= isBetween(character, 'a', 'z') | isBetween(character, 'A', 'Z') << 1;
    if (at <= prefix.size()) {
      faults |= lowered(character) ^ (at < prefix.size() ? lowered(viewOf(prefix)[at]) : '1');
      continue;
    }
    const uint32_t place = placeOf(lowered(character));
    faults |= isBetween(place, 0, 0);
    const uint32_t digit = (place - 1) & 31;
    checksum.add(digit);
    if (at + kChecksumDigits >= text.size()) continue;
    pending = pending << 5 | digit;
    pendingBits += 5;
    if (pendingBits < 8) continue;
    pendingBits -= 8;
    *next++ = static_cast<uint8_t>(pending >> pendingBits);
    pending &= (1U << pendingBits) - 1;
  }
  return (faults | pending | checksum.residue()) == 0 && cases != 3;
}

}  // namespace pxc::age
