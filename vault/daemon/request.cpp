#include "vault/daemon/request.h"

#include <cstring>

#include "base/wire.h"
#include "vault/protocol/key_types.h"
#include "vault/protocol/text.h"

namespace pxc::vault {
namespace {

constexpr const char* kMalformedRequest = "the request is malformed; use the client in libpixelcrypt-vault";

void requireOfRequest(bool condition) {
  if (!condition) throw Error(PXC_ERROR_ARGUMENT, kMalformedRequest);
}

// The barrier stops the compiler from reading the ring again in place of the copy.
void copyOnce(void* to, const void* shared, size_t size) {
  std::memcpy(to, shared, size);
  asm volatile("" : : "r"(to) : "memory");
}

template <typename Enum>
Enum enumOf(uint32_t number, Enum first, Enum last, const char* what) {
  if (number < static_cast<uint32_t>(first) || number > static_cast<uint32_t>(last))
    fail(PXC_ERROR_ARGUMENT, "unknown {} {}", what, number);
  return static_cast<Enum>(number);
}

pxc_vault_hash readHash(WireReader& reader) {
  return enumOf(reader.number<uint32_t>(), PXC_VAULT_NO_HASH, PXC_VAULT_SHA512, "hash");
}

pxc_vault_signing readSigning(WireReader& reader, pxc_vault_scheme first, pxc_vault_scheme last) {
  return {sizeof(pxc_vault_signing), enumOf(reader.number<uint32_t>(), first, last, "scheme"),
          readHash(reader), readHash(reader), reader.number<int32_t>()};
}

pxc_vault_oaep readOaep(WireReader& reader) {
  pxc_vault_oaep oaep{sizeof(pxc_vault_oaep), readHash(reader), readHash(reader)};
  const ByteView label = reader.bytes(std::min<size_t>(reader.rest().size(), kMaxLabelSize));
  oaep.label = label.data();
  oaep.label_size = label.size();
  return oaep;
}

RequestArguments readArguments(WireReader& reader, const RequestHeader& header) {
  const ByteView name = reader.bytes(reader.number<uint8_t>());
  RequestArguments arguments{.name = {name.begin(), name.end()}};
  if (const size_t slash = arguments.name.find(kOwnerSeparator); slash != std::string::npos) {
    arguments.owner = numericId(arguments.name.substr(0, slash));
    if (arguments.owner) arguments.name.erase(0, slash + 1);
  }
  if (isImport(header.operation) || isGeneration(header.operation))
    arguments.type = keyType(reader.number<uint8_t>()).id;
  if (isImport(header.operation)) {
    reader.require(header.count <= kMaxMaterial);
    arguments.binding = {keyType(arguments.type).kind, reader.number<uint32_t>(), header.count,
                         reader.number<uint32_t>()};
    arguments.publicKey = reader.lengthPrefixed<uint16_t>();
    reader.require(arguments.publicKey.size() <= PXC_VAULT_MAX_PUBLIC_KEY);
  } else if (isGeneration(header.operation)) {
    arguments.bits = reader.number<uint32_t>();
  } else if (header.operation == Operation::Grant || header.operation == Operation::Revoke) {
    arguments.grantee = enumOf(reader.number<uint8_t>(), Grantee::User, Grantee::Group, "kind of grantee");
    arguments.granteeId = reader.number<uint32_t>();
  }
  return arguments;
}

void readParameters(WireReader reader, const RequestHeader& header, Request& request) {
  switch (header.operation) {
    case Operation::SignRsa:
      request.signing = readSigning(reader, PXC_VAULT_RSA_PKCS1, PXC_VAULT_RSA_PSS_SIGNATURE);
      break;
    case Operation::SignEcdsa:
      request.signing = readSigning(reader, PXC_VAULT_ECDSA_DER, PXC_VAULT_ECDSA_RAW);
      break;
    case Operation::DecryptOaep:
      request.oaep = readOaep(reader);
      break;
    case Operation::WrapKey:
    case Operation::UnwrapKey:
      request.wrapping = enumOf(reader.number<uint32_t>(), PXC_VAULT_AES_KW, PXC_VAULT_AES_KWP, "wrapping");
      break;
    case Operation::SignEd25519:
    case Operation::Mac:
    case Operation::Derive:
    case Operation::EncryptGcm:
    case Operation::DecryptGcm:
    case Operation::RewrapFileKey:
    case Operation::DecryptPkcs1:
    case Operation::EncryptCbc:
    case Operation::DecryptCbc:
    case Operation::Status:
    case Operation::Metrics:
    case Operation::CreateForkToken:
    case Operation::WriteObjects:
      break;
    case Operation::Enrol:
      request.arguments = {};
      if (!reader.rest().empty())
        std::ranges::copy(reader.bytes(sizeof(ForkToken)), request.arguments.forkToken.emplace().begin());
      break;
    case Operation::SealPages:
    case Operation::OpenPages:
      reader.require(header.count >= 1 && header.count <= kMaxPages);
      std::ranges::copy(reader.bytes(header.count * sizeof(PageLabel)),
                        reinterpret_cast<uint8_t*>(request.labels.data()));
      break;
    case Operation::Stop:
      request.arguments = {.force = reader.number<uint8_t>() != 0};
      break;
    case Operation::ListObjects:
      request.arguments = {.after = {reader.number<uint32_t>(), reader.number<uint64_t>()}};
      break;
    case Operation::Find:
    case Operation::List:
    case Operation::Import:
    case Operation::Generate:
    case Operation::Delete:
    case Operation::Grant:
    case Operation::Revoke:
    case Operation::ImportSessionKey:
    case Operation::GenerateSessionKey:
    case Operation::DropSessionKey:
      request.arguments = readArguments(reader, header);
      break;
    default:
      fail(PXC_ERROR_UNSUPPORTED,
           "this vault has no operation {}; upgrade pixelcrypt, and restart the daemon",
           static_cast<uint32_t>(header.operation));
  }
  reader.require(reader.rest().empty());
}

ObjectChange objectChangeIn(const RingSlot& slot, uint32_t size) {
  requireOfRequest(size >= 1 && size <= kRingDataSize);
  Bytes copy(size);
  copyOnce(copy.data(), slot.data.data(), size);
  return readObjectChange({copy, PXC_ERROR_ARGUMENT, kMalformedRequest});
}

bool isPossibleEntry(Operation operation, const Entry& entry) {
  const BatchInfo& batch = batchInfo(operation);
  if (entry.size > batch.maxEntrySize || entry.capacity > std::max(batch.maxEntrySize, batch.maxResultSize))
    return false;
  return !isCbc(operation) ||
         (entry.size >= kCbcBlockSize && entry.size % kCbcBlockSize == 0 && entry.capacity == entry.size);
}

}  // namespace

void readRequest(const RingSlot& slot, const Welcome& welcome, Request& request) {
  RequestHeader header{};
  copyOnce(&header, &slot.request, sizeof header);
  request.operation = header.operation;
  request.count = 0;
  requireOfRequest(header.parameterSize <= kMaxParameterSize);
  copyOnce(request.parameters.data(), slot.parameters.data(), header.parameterSize);
  readParameters(
      {ByteView(request.parameters).first(header.parameterSize), PXC_ERROR_ARGUMENT, kMalformedRequest},
      header, request);
  if (header.operation == Operation::WriteObjects)
    request.arguments = {.objects = objectChangeIn(slot, header.count)};
  if (isPaging(header.operation)) request.count = header.count;
  if (!isBatch(header.operation)) return;

  requireOfRequest(header.count >= 1 &&
                   header.count <= std::min(welcome.maxEntriesOf(header.operation), kMaxEntries));
  copyOnce(request.entries.data(), slot.entries.data(), header.count * sizeof(Entry));
  uint64_t used = 0;
  for (const Entry& entry : std::span(request.entries).first(header.count)) {
    requireOfRequest(isPossibleEntry(header.operation, entry));
    used += entry.span();
  }
  requireOfRequest(used <= kRingDataSize);
  request.count = header.count;
}

}  // namespace pxc::vault
