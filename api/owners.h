// The C API for this project's own C++ programs: owning handles, and exceptions for failures.
#pragma once

#include <pixelcrypt/age.h>
#include <pixelcrypt/gl.h>
#include <pixelcrypt/vulkan.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/owned.h"

namespace pxc {

using EngineHandle = Owned<pxc_engine, pxc_engine_destroy>;
using BufferHandle = Owned<pxc_buffer, pxc_buffer_destroy>;
using KeyHandle = Owned<pxc_key, pxc_key_destroy>;
using IdentityHandle = Owned<pxc_identity, pxc_identity_destroy>;
using AgeFileHandle = Owned<pxc_age_file, pxc_age_destroy>;
using StreamHandle = Owned<pxc_stream, pxc_stream_destroy>;
using ReceiverHandle = Owned<pxc_receiver, pxc_receiver_destroy>;
using DesktopSenderHandle = Owned<pxc_desktop_sender, pxc_desktop_sender_destroy>;
using DesktopReceiverHandle = Owned<pxc_desktop_receiver, pxc_desktop_receiver_destroy>;

inline void checkStatus(pxc_status status) {
  if (status != PXC_OK) throw Error(status, pxc_error_message());
}

// Calls a create function, whose last argument is the place for its result.
template <typename Handle, typename Create, typename... Arguments>
Handle create(Create function, Arguments... arguments) {
  typename Handle::pointer object = nullptr;
  checkStatus(function(arguments..., &object));
  return Handle(object);
}

// Returns a zeroed struct with its struct_size set.
template <typename T>
T sized() {
  T value{};
  value.struct_size = sizeof value;
  return value;
}

// Calls a get function, whose last argument is the struct that it fills.
template <typename T, typename Object>
T query(pxc_status (*function)(const Object*, T*), const Object* object) {
  T result = sized<T>();
  checkStatus(function(object, &result));
  return result;
}

inline pxc_memory hostMemory(ByteView bytes) { return pxc_host_memory(bytes.data(), bytes.size()); }

inline EngineHandle createEngine(const char* backend, const char* variant = nullptr,
                                 const char* cipher = nullptr, uint64_t flags = 0) {
  const pxc_engine_options options{sizeof options, backend, variant, cipher, 0, flags};
  return create<EngineHandle>(pxc_engine_create, &options);
}

inline EngineHandle createEngine(pxc_vulkan_device device, uint64_t flags = 0) {
  device.flags |= flags;
  return create<EngineHandle>(pxc_engine_create_vulkan, &device);
}

inline BufferHandle createBuffer(pxc_engine* engine, uint64_t size) {
  return create<BufferHandle>(pxc_buffer_create, engine, size);
}

inline KeyHandle importKey(pxc_engine* engine, const char* cipher, ByteView secret) {
  return create<KeyHandle>(pxc_key_import, engine, cipher, secret.data(), secret.size());
}

inline ReceiverHandle createReceiver(pxc_engine* engine, ByteView secret, ByteView preamble) {
  return create<ReceiverHandle>(pxc_receiver_create, importKey(engine, nullptr, secret).get(),
                                preamble.data(), preamble.size());
}

// These return an empty view if there is no packet. A view is valid until the next call on its object.
inline ByteView nextMessage(pxc_desktop_sender* sender, int64_t microseconds) {
  auto packet = sized<pxc_desktop_packet>();
  checkStatus(pxc_desktop_sender_next(sender, microseconds, &packet));
  return viewOf(packet.data, packet.size);
}

inline ByteView nextRequest(pxc_desktop_receiver* receiver) {
  auto packet = sized<pxc_desktop_packet>();
  checkStatus(pxc_desktop_receiver_next_request(receiver, &packet));
  return viewOf(packet.data, packet.size);
}

inline pxc_vulkan_picture pictureIn(const pxc_vulkan_desktop& desktop) {
  return {sizeof(pxc_vulkan_picture),
          desktop.image,
          desktop.format,
          desktop.layout,
          desktop.width,
          desktop.height};
}

}  // namespace pxc
