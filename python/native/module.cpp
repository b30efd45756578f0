// pixelcrypt._native: engines and identities. python/pixelcrypt/_native.pyi describes the whole module.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <openssl/crypto.h>

#include <cstring>

#include "python/native/calls.h"

namespace pxc::python {
namespace {

const char* exceptionFor(pxc_status status) {
  switch (status) {
    case PXC_ERROR_ARGUMENT:
    case PXC_ERROR_WEAK_KEY:
      return "ValueError";
    case PXC_ERROR_OUT_OF_MEMORY:
      return "MemoryError";
    case PXC_ERROR_IO:
      return "OSError";
    case PXC_ERROR_UNAVAILABLE:
    case PXC_ERROR_DEVICE:
    case PXC_ERROR_UNPROTECTED:
      return "DeviceError";
    case PXC_ERROR_AUTHENTICATION:
    case PXC_ERROR_TRUNCATED:
      return "AuthenticationError";
    case PXC_ERROR_WRONG_KEY:
      return "WrongKeyError";
    case PXC_ERROR_FORMAT:
    case PXC_ERROR_VERSION:
    case PXC_ERROR_LIMIT:
      return "FormatError";
    default:
      return "Error";
  }
}

Engine openEngine(std::optional<uint32_t> gpu) {
  const pxc_engine_options options{
      .struct_size = sizeof options, .backend = gpu ? "cuda" : "cpu", .device = gpu ? *gpu + 1 : 0};
  return Engine([&](pxc_engine** made) { return pxc_engine_create(&options, made); });
}

Identity loadIdentity(const Engine& engine, const nb::bytes& path) {
  return Identity([on = engine.get(), name = path.c_str()](pxc_identity** made) {
    return pxc_identity_load(on, name, made);
  });
}

Identity generateIdentity(const Engine& engine) {
  return Identity([on = engine.get()](pxc_identity** made) { return pxc_identity_generate(on, made); });
}

Identity copyIdentity(const Identity& identity, const Engine& engine) {
  return Identity([from = identity.get(), on = engine.get()](pxc_identity** made) {
    return pxc_identity_copy(from, on, made);
  });
}

std::vector<std::string> recipientsOf(const Identity& identity) {
  std::vector<std::string> recipients;
  while (const char* next = pxc_identity_recipient(identity.get(), recipients.size()))
    recipients.emplace_back(next);
  return recipients;
}

void define(nb::module_& module) {
#ifdef PIXELCRYPT_OWN_OPENSSL
  // The system's settings are for the system's copy, and may name providers that are linked to it.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
#endif
  // Engines last as long as the process.
  nb::set_leak_warnings(false);
  module.attr("version") = PIXELCRYPT_VERSION;
  nb::class_<Engine>(module, "Engine")
      .def_static("open", openEngine, nb::arg("gpu").none())
      .def("load_identity", loadIdentity)
      .def("generate_identity", generateIdentity);
  nb::class_<Identity>(module, "Identity").def("copy", copyIdentity).def("recipients", recipientsOf);
  registerShutdown();
  defineFiles(module);
  defineBuffers(module);
}

}  // namespace

void raiseStatus(pxc_status status, const char* message) {
  // A message may quote a file's name, which need not be UTF-8.
  const nb::object text =
      nb::bytes(message, std::strlen(message)).attr("decode")("utf-8", "backslashreplace");
  const char* name = exceptionFor(status);
  const nb::module_ builtins = nb::module_::import_("builtins");
  const nb::object type =
      (nb::hasattr(builtins, name) ? builtins : nb::module_::import_("pixelcrypt._errors")).attr(name);
  PyErr_SetObject(type.ptr(), text.ptr());
  throw nb::python_error();
}

}  // namespace pxc::python

NB_MODULE(_native, module) { pxc::python::define(module); }  // NOLINT
