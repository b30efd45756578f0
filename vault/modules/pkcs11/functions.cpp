// The list of PKCS#11 2.40's functions, and those for the library, its slot and its sessions.
#include <atomic>

#include "vault/modules/pkcs11/descriptions.h"
#include "vault/modules/pkcs11/functions.h"
#include "vault/modules/pkcs11/mechanisms.h"

namespace pxc::pkcs11 {
namespace {

// No lock guards it, since a fork could copy that lock while it is held.
std::atomic<Token*> currentToken = nullptr;

Token& tokenIn(CK_SLOT_ID slot) {
  Token& current = token();
  require(slot == kSlot, CKR_SLOT_ID_INVALID);
  return current;
}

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
  const HeldSession session(handle);
  require(user == CKU_USER || user == CKU_CONTEXT_SPECIFIC, CKR_USER_TYPE_INVALID);
  require(user == CKU_USER || session->signing || session->decryption, CKR_OPERATION_NOT_INITIALIZED);
  if (user == CKU_USER) token().logIn();
}

void logOut(CK_SESSION_HANDLE handle) {
  token().session(handle);
  token().logOut();
}

template <CK_RV Result, typename... Arguments>
CK_RV refused(Arguments... /*arguments*/) noexcept {
  const CK_RV state = guarded<token>();
  return state != CKR_OK ? state : Result;
}

// The standard allows no null pointer in the list.
template <CK_RV Result, typename... Functions>
constexpr void refuseWith(Functions&... functions) {
  ((functions = refused<Result>), ...);
}

constexpr void refuseTheRest(CK_FUNCTION_LIST& list) {
  refuseWith<CKR_FUNCTION_NOT_SUPPORTED>(
      list.C_InitToken, list.C_InitPIN, list.C_SetPIN, list.C_SignRecoverInit, list.C_SignRecover,
      list.C_VerifyRecoverInit, list.C_VerifyRecover, list.C_DigestEncryptUpdate, list.C_DecryptDigestUpdate,
      list.C_SignEncryptUpdate, list.C_DecryptVerifyUpdate, list.C_WaitForSlotEvent);
  refuseWith<CKR_FUNCTION_NOT_PARALLEL>(list.C_GetFunctionStatus, list.C_CancelFunction);
}

CK_FUNCTION_LIST listFunctions() {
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
                        .C_Logout = guarded<logOut>};
  addObjectFunctions(list);
  addCryptoFunctions(list);
  addSecretKeyFunctions(list);
  refuseTheRest(list);
  return list;
}

}  // namespace

Token& token() {
  Token* current = currentToken;
  if (current == nullptr || current->isInherited()) throw Refusal(CKR_CRYPTOKI_NOT_INITIALIZED);
  return *current;
}

}  // namespace pxc::pkcs11

// NOLINTNEXTLINE(readability-identifier-naming)
PXC_API CK_RV C_GetFunctionList(CK_FUNCTION_LIST** function_list) {
  static CK_FUNCTION_LIST functions = pxc::pkcs11::listFunctions();
  if (function_list == nullptr) return CKR_ARGUMENTS_BAD;
  *function_list = &functions;
  return CKR_OK;
}
