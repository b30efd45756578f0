#include "vault/algorithms/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/error.h"
#include "vault/algorithms/openssl.h"

namespace pxc::vault {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDashes = "-----";
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kCipherHeader = "DEK-Info:";

[[noreturn]] void failPem(std::string_view reason) {
  ERR_clear_error();
  fail(PXC_ERROR_FORMAT, "the private key {}; copy it again, from its BEGIN line to its END line", reason);
}

std::string_view bodyOf(const PemBlock& block) {
  const size_t end = block.rest.find(kDashes);
  if (end == kNowhere || !block.rest.substr(end).starts_with(fmt::format("-----END {}", block.label))) {
    failPem("has no END line");
  }
  return block.rest.substr(0, end);
}

// Parses the encryption headers, and removes them from the body.
EVP_CIPHER_INFO takeCipher(std::string_view& body) {
  body.remove_prefix(body.find(kCipherHeader) + kCipherHeader.size());
  body.remove_prefix(std::min(body.find_first_not_of(kBlanks), body.size()));
  const std::string_view cipherAndIv = body.substr(0, body.find_first_of(kBlanks));
  body.remove_prefix(cipherAndIv.size());
  std::string headers = fmt::format("Proc-Type: 4,ENCRYPTED\n{} {}\n", kCipherHeader, cipherAndIv);
  EVP_CIPHER_INFO cipher{};
  if (PEM_get_EVP_CIPHER_INFO(headers.data(), &cipher) != 1)
    failPem("has a DEK-Info line that cannot be read");
  return cipher;
}

Secret decodeBase64(std::string_view text) {
  Secret digits(text.size());
  size_t count = 0;
  for (const char digit : text) {
    if (kBlanks.find(digit) == kNowhere) digits.bytes()[count++] = digit;
  }
  Secret decoded(count);
  int size = EVP_DecodeBlock(decoded.bytes().data(), digits.view().data(), static_cast<int>(count));
  if (size < 3) failPem("is not valid base64");
  for (const size_t last : {count - 1, count - 2}) size -= digits.view()[last] == '=' ? 1 : 0;
  return Secret::copyOf(decoded.view().first(size));
}

int givePassphrase(char* to, int capacity, int /*forWriting*/, void* passphrase) {
  const ByteView bytes = static_cast<const Secret*>(passphrase)->view();
  if (bytes.size() > static_cast<size_t>(capacity)) return -1;
  copySecret(to, bytes);
  return static_cast<int>(bytes.size());
}

}  // namespace

bool PemBlock::isEncrypted() const { return bodyOf(*this).find(kCipherHeader) != kNowhere; }

Secret PemBlock::contents(const PassphraseSource& passphrase) const {
  std::string_view body = bodyOf(*this);
  if (!isEncrypted()) return decodeBase64(body);
  EVP_CIPHER_INFO cipher = takeCipher(body);
  Secret text = decodeBase64(body);
  Secret given = passphrase();
  auto size = static_cast<long>(text.view().size());
  if (PEM_do_header(&cipher, text.bytes().data(), &size, givePassphrase, &given) != 1) failDecryption();
  return Secret::copyOf(text.view().first(size));
}

std::vector<PemBlock> pemBlocksIn(ByteView file) {
  constexpr std::string_view kBegin = "-----BEGIN ";
  std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  std::vector<PemBlock> blocks;
  for (size_t begin = text.find(kBegin); begin != kNowhere; begin = text.find(kBegin)) {
    text.remove_prefix(begin + kBegin.size());
    const size_t end = text.find(kDashes);
    if (end == kNowhere) break;
    blocks.push_back({text.substr(0, end), text.substr(end + kDashes.size())});
  }
  return blocks;
}

void failDecryption() {
  bool lacksCipher = false;
  while (const unsigned long error = ERR_get_error()) {
    lacksCipher = lacksCipher || ERR_GET_REASON(error) == ERR_R_UNSUPPORTED;
  }
  if (lacksCipher) {
    fail(PXC_ERROR_UNSUPPORTED,
         "the key is encrypted with a legacy cipher; convert it with "
         "'openssl pkey -provider legacy -provider default -in FILE -aes256 -out COPY'");
  }
  fail(PXC_ERROR_WRONG_KEY,
       "the passphrase does not open this key; give the one that the key file was saved with");
}

}  // namespace pxc::vault
