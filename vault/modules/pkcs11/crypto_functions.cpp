// The standard's functions that sign, verify, encrypt, decrypt, digest and give random bytes.
#include "base/host_crypto.h"
#include "vault/modules/pkcs11/functions.h"

namespace pxc::pkcs11 {
namespace {

// A null mechanism cancels the operation, as in PKCS#11 3.0, and is otherwise a mistake.
template <typename Operation>
void cancel(std::optional<Operation>& operation) {
  require(operation.has_value(), CKR_ARGUMENTS_BAD);
  operation.reset();
}

template <typename Operation>
void begin(std::optional<Operation>& operation, const CK_MECHANISM* request, CK_OBJECT_HANDLE key) {
  if (request == nullptr) return cancel(operation);
  require(!operation, CKR_OPERATION_ACTIVE);
  operation.emplace(*request, token().objects().keyFor(key, Operation::kUse, request->mechanism));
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
    signing.feed(Feeding::Manner::Whole);
    return signing.finish(token().keyring(), givenArray(data, size), {signature, length});
  });
}

template <auto Member>
void addPart(CK_SESSION_HANDLE handle, CK_BYTE* part, CK_ULONG size) {
  const HeldSession session(handle);
  advance((*session).*Member, [&](auto& operation) {
    operation.feed(Feeding::Manner::InParts);
    operation.update(givenArray(part, size));
    return false;
  });
}

void signFinal(CK_SESSION_HANDLE handle, CK_BYTE* signature, CK_ULONG* length) {
  advance(HeldSession(handle)->signing, [&](Signing& signing) {
    signing.feed(Feeding::Manner::InParts);
    return signing.finish(token().keyring(), {}, {signature, length});
  });
}

void decryptInit(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE key) {
  begin(HeldSession(handle)->decryption, request, key);
}

template <auto Member>
void transformWhole(CK_SESSION_HANDLE handle, CK_BYTE* input, CK_ULONG size, CK_BYTE* output,
                    CK_ULONG* length) {
  const HeldSession session(handle);
  advance((*session).*Member, [&](Ciphering& ciphering) {
    ciphering.feed(Feeding::Manner::Whole);
    return ciphering.finish(token().keyring(), givenArray(input, size), {output, length});
  });
}

template <auto Member>
void transformPart(CK_SESSION_HANDLE handle, CK_BYTE* part, CK_ULONG size, CK_BYTE* output,
                   CK_ULONG* length) {
  const HeldSession session(handle);
  advance((*session).*Member, [&](Ciphering& ciphering) {
    ciphering.feed(Feeding::Manner::InParts);
    const ByteView input = givenArray(part, size);
    if (Output<CK_BYTE>{output, length}.reportLength(0)) ciphering.update(input);
    return false;
  });
}

template <auto Member>
void transformFinal(CK_SESSION_HANDLE handle, CK_BYTE* output, CK_ULONG* length) {
  const HeldSession session(handle);
  advance((*session).*Member, [&](Ciphering& ciphering) {
    ciphering.feed(Feeding::Manner::InParts);
    return ciphering.finish(token().keyring(), {}, {output, length});
  });
}

void verifyInit(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE key) {
  begin(HeldSession(handle)->verification, request, key);
}

void verify(CK_SESSION_HANDLE handle, CK_BYTE* data, CK_ULONG size, CK_BYTE* signature, CK_ULONG length) {
  advance(HeldSession(handle)->verification, [&](Verification& verification) {
    verification.feed(Feeding::Manner::Whole);
    verification.finish(token().keyring(), givenArray(data, size), givenArray(signature, length));
    return true;
  });
}

void verifyFinal(CK_SESSION_HANDLE handle, CK_BYTE* signature, CK_ULONG length) {
  advance(HeldSession(handle)->verification, [&](Verification& verification) {
    verification.feed(Feeding::Manner::InParts);
    verification.finish(token().keyring(), {}, givenArray(signature, length));
    return true;
  });
}

void encryptInit(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_OBJECT_HANDLE key) {
  begin(HeldSession(handle)->encryption, request, key);
}

void digestInit(CK_SESSION_HANDLE handle, CK_MECHANISM* request) {
  const HeldSession session(handle);
  if (request == nullptr) return cancel(session->digesting);
  require(!session->digesting, CKR_OPERATION_ACTIVE);
  session->digesting.emplace(*request);
}

void digestWhole(CK_SESSION_HANDLE handle, CK_BYTE* data, CK_ULONG size, CK_BYTE* digest, CK_ULONG* length) {
  advance(HeldSession(handle)->digesting, [&](Digesting& digesting) {
    digesting.feed(Feeding::Manner::Whole);
    return digesting.finish(givenArray(data, size), {digest, length});
  });
}

void digestKey(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE key) {
  advance(HeldSession(handle)->digesting, [&](Digesting& digesting) {
    const SharedObject object = token().objects().object(key, CKR_KEY_HANDLE_INVALID);
    require(object->recipe().secret != nullptr, CKR_KEY_INDIGESTIBLE);
    digesting.feed(Feeding::Manner::InParts);
    digesting.update(object->recipe().secret->view());
    return false;
  });
}

void digestFinal(CK_SESSION_HANDLE handle, CK_BYTE* digest, CK_ULONG* length) {
  advance(HeldSession(handle)->digesting, [&](Digesting& digesting) {
    digesting.feed(Feeding::Manner::InParts);
    return digesting.finish({}, {digest, length});
  });
}

void getOperationState(CK_SESSION_HANDLE handle, CK_BYTE* state, CK_ULONG* length) {
  const HeldSession session(handle);
  given(length);
  require(!session->signing && !session->verification && !session->encryption && !session->decryption,
          CKR_STATE_UNSAVEABLE);
  token().savedDigests().save(active(session->digesting), {state, length});
}

void setOperationState(CK_SESSION_HANDLE handle, CK_BYTE* state, CK_ULONG size,
                       CK_OBJECT_HANDLE encryptionKey, CK_OBJECT_HANDLE authenticationKey) {
  const HeldSession session(handle);
  const Digesting saved = token().savedDigests().restore({&given(state), size});
  require(encryptionKey == CK_INVALID_HANDLE && authenticationKey == CK_INVALID_HANDLE, CKR_KEY_NOT_NEEDED);
  session->digesting.emplace(saved);
}

void seedRandom(CK_SESSION_HANDLE handle, CK_BYTE* seed, CK_ULONG size) {
  token().session(handle);
  givenArray(seed, size);
  throw Refusal(CKR_RANDOM_SEED_NOT_SUPPORTED);
}

void generateRandom(CK_SESSION_HANDLE handle, CK_BYTE* bytes, CK_ULONG size) {
  token().session(handle);
  fillFromKernel(givenArray(bytes, size));
}

}  // namespace

void addCryptoFunctions(CK_FUNCTION_LIST& list) {
  list.C_SignInit = guarded<signInit>;
  list.C_Sign = guarded<sign>;
  list.C_SignUpdate = guarded<addPart<&Session::signing>>;
  list.C_SignFinal = guarded<signFinal>;
  list.C_DecryptInit = guarded<decryptInit>;
  list.C_Decrypt = guarded<transformWhole<&Session::decryption>>;
  list.C_DecryptUpdate = guarded<transformPart<&Session::decryption>>;
  list.C_DecryptFinal = guarded<transformFinal<&Session::decryption>>;
  list.C_VerifyInit = guarded<verifyInit>;
  list.C_Verify = guarded<verify>;
  list.C_VerifyUpdate = guarded<addPart<&Session::verification>>;
  list.C_VerifyFinal = guarded<verifyFinal>;
  list.C_EncryptInit = guarded<encryptInit>;
  list.C_Encrypt = guarded<transformWhole<&Session::encryption>>;
  list.C_EncryptUpdate = guarded<transformPart<&Session::encryption>>;
  list.C_EncryptFinal = guarded<transformFinal<&Session::encryption>>;
  list.C_DigestInit = guarded<digestInit>;
  list.C_Digest = guarded<digestWhole>;
  list.C_DigestUpdate = guarded<addPart<&Session::digesting>>;
  list.C_DigestKey = guarded<digestKey>;
  list.C_DigestFinal = guarded<digestFinal>;
  list.C_GetOperationState = guarded<getOperationState>;
  list.C_SetOperationState = guarded<setOperationState>;
  list.C_SeedRandom = guarded<seedRandom>;
  list.C_GenerateRandom = guarded<generateRandom>;
}

}  // namespace pxc::pkcs11
