// The standard's functions that make, find, change and destroy objects.
#include "vault/modules/pkcs11/creation.h"
#include "vault/modules/pkcs11/functions.h"

namespace pxc::pkcs11 {
namespace {

void makeObject(CK_SESSION_HANDLE handle, CK_ATTRIBUTE* wanted, CK_ULONG size, CK_OBJECT_HANDLE* object) {
  const Caller caller = callerIn(handle);
  CK_OBJECT_HANDLE& made = given(object);
  const Template attributes = givenTemplate(wanted, size);
  made = token().objects().make(caller, attributes,
                                [&](vault::Control& vault) { return createObject(vault, attributes); });
}

void copyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE original, CK_ATTRIBUTE* changes, CK_ULONG size,
                CK_OBJECT_HANDLE* copy) {
  const Caller caller = callerIn(handle);
  CK_OBJECT_HANDLE& made = given(copy);
  made = token().objects().copy(caller, original, givenTemplate(changes, size));
}

void generatePair(CK_SESSION_HANDLE handle, CK_MECHANISM* request, CK_ATTRIBUTE* publicWanted,
                  CK_ULONG publicSize, CK_ATTRIBUTE* privateWanted, CK_ULONG privateSize,
                  CK_OBJECT_HANDLE* publicKey, CK_OBJECT_HANDLE* privateKey) {
  const Caller caller = callerIn(handle);
  const auto made = std::tie(given(publicKey), given(privateKey));
  const std::vector<CK_OBJECT_HANDLE> pair =
      token().objects().generate(caller, given(request), givenTemplate(publicWanted, publicSize),
                                 givenTemplate(privateWanted, privateSize));
  std::get<0>(made) = pair.at(0);
  std::get<1>(made) = pair.at(1);
}

void destroyObject(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object) {
  token().objects().destroy(callerIn(handle), object);
}

void getObjectSize(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ULONG* size) {
  token().session(handle);
  given(size) = token().objects().object(object, CKR_OBJECT_HANDLE_INVALID)->recipe().stored().encodedSize();
}

void getAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE* requests,
                       CK_ULONG size) {
  token().session(handle);
  const SharedObject found = token().objects().object(object, CKR_OBJECT_HANDLE_INVALID);
  found->read({requests, givenTemplate(requests, size).size()});
}

void setAttributeValue(CK_SESSION_HANDLE handle, CK_OBJECT_HANDLE object, CK_ATTRIBUTE* changes,
                       CK_ULONG size) {
  const Caller caller = callerIn(handle);
  token().objects().change(caller, object, givenTemplate(changes, size));
}

void findObjectsInit(CK_SESSION_HANDLE handle, CK_ATTRIBUTE* wanted, CK_ULONG size) {
  const HeldSession session(handle);
  require(!session->found, CKR_OPERATION_ACTIVE);
  session->found = token().objects().search(givenTemplate(wanted, size));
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

}  // namespace

void addObjectFunctions(CK_FUNCTION_LIST& list) {
  list.C_CreateObject = guarded<makeObject>;
  list.C_CopyObject = guarded<copyObject>;
  list.C_GenerateKeyPair = guarded<generatePair>;
  list.C_DestroyObject = guarded<destroyObject>;
  list.C_GetObjectSize = guarded<getObjectSize>;
  list.C_GetAttributeValue = guarded<getAttributeValue>;
  list.C_SetAttributeValue = guarded<setAttributeValue>;
  list.C_FindObjectsInit = guarded<findObjectsInit>;
  list.C_FindObjects = guarded<findObjects>;
  list.C_FindObjectsFinal = guarded<findObjectsFinal>;
}

}  // namespace pxc::pkcs11
