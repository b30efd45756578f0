// The functions of PKCS#11 2.40, which programs reach through C_GetFunctionList.
#include <atomic>

#include "vault/modules/pkcs11/boundary.h"
#include "vault/modules/pkcs11/descriptions.h"
#include "vault/modules/pkcs11/mechanisms.h"

namespace pxc::pkcs11 {
namespace {

// No lock guards it, since a fork could copy that lock while it is held.
std::atomic<Token*> currentToken = nullptr;

Token& token() {
  Token* current = currentToken;
  if (current == nullptr || current->isInherited()) throw Refusal(CKR_CRYPTOKI_NOT_INITIALIZED);
  return *current;
}

Token& tokenIn(CK_SLOT_ID slot) {
  Token& current = token();
  require(slot == kSlot, CKR_SLOT_ID_INVALID);
  return current;
}

// A session that this thread has to itself, and that another's C_CloseSession does not destroy.
class HeldSession {
 public:
  explicit HeldSession(CK_SESSION_HANDLE handle)
      : session_(token().session(handle)), lock_(session_->mutex) {}
  Session* operator->() const { return session_.get(); }

 private:
  std::shared_ptr<Session> session_;
  std::scoped_lock<std::mutex> lock_;
};

void checkLocking(const CK_C_INITIALIZE_ARGS& options) {
  const bool own = options.CreateMutex != nullptr;
  require(options.pReserved == nullptr && own == (options.DestroyMutex != nullptr) &&
              own == (options.LockMutex != nullptr) && own == (options.UnlockMutex != nullptr),
          CKR_ARGUMENTS_BAD);
  require(!own || (options.flags & CKF_OS_LOCKING_OK) != 0, CKR_CANT_LOCK);
}

void initialize(void* options) {
  if (options != nullptr) checkLocking(*static_cast<const CK_C_INITIALIZE_ARGS*>(options));
  Token* previous = currentToken;
  require(previous == nullptr || previous->isInherited(), CKR_CRYPTOKI_ALREADY_INITIALIZED);
  auto fresh = std::make_unique<Token>();
  require(currentToken.compare_exchange_strong(previous, fresh.get()), CKR_CRYPTOKI_ALREADY_INITIALIZED);
  std::ignore = fresh.release();
  if (previous != nullptr) previous->disconnect();
}

void finalize(void* mustBeNull) {
  require(mustBeNull == nullptr, CKR_ARGUMENTS_BAD);
  token();
  delete currentToken.exchange(nullptr);
}

void getInfo(CK_INFO* info) {
  token();
  given(info) = describeLibrary();
}

void getSlotList(CK_BBOOL /*onlyWithToken*/, CK_SLOT_ID* slots, CK_ULONG* length) {
  token();
  Output<CK_SLOT_ID>{slots, length}.put({&kSlot, 1});
}

void getSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO* info) {
  tokenIn(slot);
  given(info) = describeSlot();
}

void getTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO* info) { given(info) = describeToken(tokenIn(slot)); }

void getMechanismList(CK_SLOT_ID slot, CK_MECHANISM_TYPE* types, CK_ULONG* length) {
  tokenIn(slot);
  if (Output<CK_MECHANISM_TYPE>{types, length}.reportLength(mechanisms().size()))
    std::ranges::transform(mechanisms(), types, &Mechanism::type);
}

void getMechanismInfo(CK_SLOT_ID slot, CK_MECHANISM_TYPE type, CK_MECHANISM_INFO* info) {
  tokenIn(slot);
  given(info) = findMechanism(type).info();
}

void openSession(CK_SLOT_ID slot, CK_FLAGS flags, void* /*application*/, CK_NOTIFY /*notify*/,
                 CK_SESSION_HANDLE* handle) {
  Token& current = tokenIn(slot);
  CK_SESSION_HANDLE& opened = given(handle);
  opened = current.openSession(flags);
}

void closeSession(CK_SESSION_HANDLE handle) { token().closeSession(handle); }
void closeAllSessions(CK_SLOT_ID slot) { tokenIn(slot).closeAllSessions(); }

void getSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO* info) {
  given(info) = token().describe(*token().session(handle));
}

void logIn(CK_SESSION_HANDLE handle, CK_USER_TYPE user, CK_UTF8CHAR* /*pin*/, CK_ULONG /*pinSize*/) {
  token().session(handle);
  require(user == CKU_USER || user == CKU_CONTEXT_SPECIFIC, CKR_USER_TYPE_INVALID);
  if (user == CKU_USER) token().logIn();
}

void logOut(CK_SESSION_HANDLE handle) {
  token().session(handle);
  token().logOut();
}

void getAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE* requests,
                       CK_ULONG size) {
  token().session(handle);
  token().object(object, CKR_OBJECT_HANDLE_INVALID).read(givenArray(requests, size));
}

template <typename Operation>
Operation& active(std::optional<Operation>& operation) {
  if (!operation) throw Refusal(CKR_OPERATION_NOT_INITIALIZED);
  return *operation;
}

void findObjectsInit(CK_SESSION_HANDLE handle, CK_ATTRIBUTE* wanted, CK_ULONG size) {
  const HeldSession session(handle);
  require(!session->found, CKR_OPERATION_ACTIVE);
  session->found = token().search(givenArray(wanted, size));
}

void findObjects(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE* objects, CK_ULONG capacity, CK_ULONG* size) {
  const HeldSession session(handle);
  std::deque<CK_OBJECT_HANDLE>& found = active(session->found);
  given(size) = std::min(capacity, found.size());
  for (CK_OBJECT_HANDLE& object : givenArray(objects, *size)) {
    object = found.front();
    found.pop_front();
  }
}

void findObjectsFinal(CK_SESSION_HANDLE handle) {
  const HeldSession session(handle);
  active(session->found);
  session->found.reset();
}

// A null mechanism cancels the operation, as in PKCS#11 3.0.
template <typename Operation>
void begin(std::optional<Operation>& operation, const CK_MECHANISM* request, CK_OBJECT_HANDLE key) {
  if (request == nullptr) return operation.reset();
  require(!operation, CKR_OPERATION_ACTIVE);
  operation.emplace(*request, token().object(key, CKR_KEY_HANDLE_INVALID).privateKey());
}

// The operation ends if the step returns true, or fails for any reason but a buffer that is too small.
template <typename Operation, typename Step>
void advance(std::optional<Operation>& operation, Step&& step) {
  try {
    if (step(active(operation))) operation.reset();
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const Refusal*>(&error);
    if (refusal == nullptr || refusal->result != CKR_BUFFER_TOO_SMALL) operation.reset();
    throw;
  }
}

void signInit(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE key) {
  begin(HeldSession(handle)->signing, request, key);
}

void sign(CK_SESSION_HANDLE handle, CK_BYTE* data, CK_ULONG size, CK_BYTE* signature, CK_ULONG* length) {
  advance(HeldSession(handle)->signing, [&](Signing& signing) {
    require(!signing.hasParts(), CKR_OPERATION_ACTIVE);
    return signing.finish(token().keyring(), givenArray(data, size), {signature, length});
  });
}

void signUpdate(CK_SESSION_HANDLE handle, CK_BYTE* part, CK_ULONG size) {
  advance(HeldSession(handle)->signing, [&](Signing& signing) {
    signing.update(givenArray(part, size));
    return false;
  });
}

void signFinal(CK_SESSION_HANDLE handle, CK_BYTE* signature, CK_ULONG* length) {
  advance(HeldSession(handle)->signing, [&](Signing& signing) {
    return signing.finish(token().keyring(), {}, {signature, length});
  });
}

void decryptInit(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE key) {
  begin(HeldSession(handle)->decryption, request, key);
}

void decrypt(CK_SESSION_HANDLE handle, CK_BYTE* ciphertext, CK_ULONG size, CK_BYTE* plaintext,
             CK_ULONG* length) {
  advance(HeldSession(handle)->decryption, [&](const Decryption& decryption) {
    return decryption.finish(token().keyring(), givenArray(ciphertext, size), {plaintext, length});
  });
}

// The standard allows no null pointer in the list.
template <CK_RV Result, typename... Functions>
constexpr void refuseWith(Functions&... functions) {
  ((functions = refused<Result>), ...);
}

constexpr void refuseTheRest(CK_FUNCTION_LIST& list) {
  refuseWith<CKR_FUNCTION_NOT_SUPPORTED>(
      list.C_InitToken, list.C_InitPIN, list.C_SetPIN, list.C_GetOperationState, list.C_SetOperationState,
      list.C_CreateObject, list.C_CopyObject, list.C_DestroyObject, list.C_GetObjectSize,
      list.C_SetAttributeValue, list.C_EncryptInit, list.C_Encrypt, list.C_EncryptUpdate, list.C_EncryptFinal,
      list.C_DecryptUpdate, list.C_DecryptFinal, list.C_DigestInit, list.C_Digest, list.C_DigestUpdate,
      list.C_DigestKey, list.C_DigestFinal, list.C_SignRecoverInit, list.C_SignRecover, list.C_VerifyInit,
      list.C_Verify, list.C_VerifyUpdate, list.C_VerifyFinal, list.C_VerifyRecoverInit, list.C_VerifyRecover,
      list.C_DigestEncryptUpdate, list.C_DecryptDigestUpdate, list.C_SignEncryptUpdate,
      list.C_DecryptVerifyUpdate, list.C_GenerateKey, list.C_GenerateKeyPair, list.C_WrapKey,
      list.C_UnwrapKey, list.C_DeriveKey, list.C_WaitForSlotEvent);
  refuseWith<CKR_RANDOM_NO_RNG>(list.C_SeedRandom, list.C_GenerateRandom);
  refuseWith<CKR_FUNCTION_NOT_PARALLEL>(list.C_GetFunctionStatus, list.C_CancelFunction);
}

constexpr CK_FUNCTION_LIST listFunctions() {
  CK_FUNCTION_LIST list{.version = kStandardVersion,
                        .C_Initialize = guarded<initialize>,
                        .C_Finalize = guarded<finalize>,
                        .C_GetInfo = guarded<getInfo>,
                        .C_GetFunctionList = C_GetFunctionList,
                        .C_GetSlotList = guarded<getSlotList>,
                        .C_GetSlotInfo = guarded<getSlotInfo>,
                        .C_GetTokenInfo = guarded<getTokenInfo>,
                        .C_GetMechanismList = guarded<getMechanismList>,
                        .C_GetMechanismInfo = guarded<getMechanismInfo>,
                        .C_OpenSession = guarded<openSession>,
                        .C_CloseSession = guarded<closeSession>,
                        .C_CloseAllSessions = guarded<closeAllSessions>,
                        .C_GetSessionInfo = guarded<getSessionInfo>,
                        .C_Login = guarded<logIn>,
                        .C_Logout = guarded<logOut>,
                        .C_GetAttributeValue = guarded<getAttributeValue>,
                        .C_FindObjectsInit = guarded<findObjectsInit>,
                        .C_FindObjects = guarded<findObjects>,
                        .C_FindObjectsFinal = guarded<findObjectsFinal>,
                        .C_DecryptInit = guarded<decryptInit>,
                        .C_Decrypt = guarded<decrypt>,
                        .C_SignInit = guarded<signInit>,
                        .C_Sign = guarded<sign>,
                        .C_SignUpdate = guarded<signUpdate>,
                        .C_SignFinal = guarded<signFinal>};
  refuseTheRest(list);
  return list;
}

}  // namespace
}  // namespace pxc::pkcs11

// NOLINTNEXTLINE(readability-identifier-naming)
PXC_API CK_RV C_GetFunctionList(CK_FUNCTION_LIST** function_list) {
  static constinit CK_FUNCTION_LIST functions = pxc::pkcs11::listFunctions();
  if (function_list == nullptr) return CKR_ARGUMENTS_BAD;
  *function_list = &functions;
  return CKR_OK;
}
