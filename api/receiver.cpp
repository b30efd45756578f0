#include "api/receiver.h"
#include "api/memory.h"

#include "frames/receiver.h"
#include "vk/backend.h"

using namespace pxc;
using namespace pxc::api;

struct pxc_receiver : OnEngine<frames::Receiver> {
  using OnEngine::OnEngine;
};

namespace {

pxc_frame_info describe(const frames::Message& message) {
  const frames::Header& header = message.header;
  const Size shown = header.picture ? header.picture->shownSize() : Size{};
  return {sizeof(pxc_frame_info),
          message.frame.header.counter,
          header.time,
          header.previousTime,
          header.last ? 1 : 0,
          shown.width,
          shown.height,
          message.frame.ciphertext.size()};
}

template <typename Action>
pxc_status onReceiver(const pxc_receiver* receiver, Action action) {
  return guarded([&] {
    const Lock lock(required(receiver, "the receiver").engine->mutex);
    action(*receiver->object);
  });
}

template <typename Open>
pxc_status opening(pxc_receiver* receiver, const void* message, size_t size, pxc_frame_info* info,
                   Open open) {
  return onReceiver(receiver, [&](frames::Receiver& state) {
    if (info != nullptr) resultStruct(info);
    const frames::Message opened = open(state, requiredBytes(message, size, "the message"));
    if (info != nullptr) writeResult(*info, describe(opened));
  });
}

}  // namespace

ReceiverHandle api::receiverWith(const OnEngine<Key>& baseKey, const frames::Preamble& preamble) {
  const Lock lock(baseKey.engine->mutex);
  Backend& backend = *baseKey.engine->backend;
  auto receiver = std::make_unique<frames::Receiver>(backend, preamble,
                                                     frames::StreamKeys(backend, *baseKey.object, preamble));
  return ReceiverHandle(new pxc_receiver(baseKey.engine, std::move(receiver)));
}

pxc_status pxc_receiver_create(const pxc_key* key, const void* preamble, size_t preamble_size,
                               pxc_receiver** receiver) {
  return creating(receiver, [&] {
    const EnginePtr& engine = required(key, "the key").engine();
    const Lock lock(engine->mutex);
    return std::make_unique<pxc_receiver>(
        engine, std::make_unique<frames::Receiver>(*engine->backend, key->parent(),
                                                   requiredBytes(preamble, preamble_size, "the preamble")));
  });
}

void pxc_receiver_destroy(pxc_receiver* receiver) { delete receiver; }

pxc_status pxc_receiver_decode(pxc_receiver* receiver, uint32_t track, const void* message, size_t size,
                               pxc_frame_info* info) {
  const pxc_sealed_message only = {message, size, info};
  return pxc_receiver_decode_batch(receiver, track, &only, 1, nullptr);
}

pxc_status pxc_receiver_decode_batch(pxc_receiver* receiver, uint32_t track,
                                     const pxc_sealed_message* messages, size_t count, size_t* decoded) {
  size_t done = 0;
  const pxc_status status = onReceiver(receiver, [&](frames::Receiver& state) {
    if (count > PXC_MAX_BATCH_PICTURES)
      fail(PXC_ERROR_LIMIT, "a batch is limited to {} messages", PXC_MAX_BATCH_PICTURES);
    requiredBytes(messages, count, "the batch");
    std::vector<ByteView> batch;
    for (const auto& [data, size, info] : std::span(messages, count)) {
      if (info != nullptr) resultStruct(info);
      batch.push_back(requiredBytes(data, size, "the message"));
    }
    state.decode(track, batch, [&](const frames::Message& message) {
      if (pxc_frame_info* info = messages[done++].info) writeResult(*info, describe(message));
    });
  });
  if (decoded != nullptr) *decoded = done;
  return status;
}

pxc_status pxc_receiver_check(pxc_receiver* receiver, uint32_t track, const void* message, size_t size,
                              pxc_frame_info* info) {
  return opening(receiver, message, size, info,
                 [&](frames::Receiver& state, ByteView bytes) { return state.check(track, bytes); });
}

pxc_status pxc_receiver_read(pxc_receiver* receiver, uint32_t track, const void* message, size_t size,
                             pxc_memory payload, pxc_frame_info* info) {
  return opening(receiver, message, size, info, [&](frames::Receiver& state, ByteView bytes) {
    return state.read(track, bytes, resolve(*receiver->engine, payload), payload.size);
  });
}

pxc_status pxc_receiver_seek(pxc_receiver* receiver, int64_t microseconds) {
  return onReceiver(receiver, [&](frames::Receiver& state) { state.seek(microseconds); });
}

pxc_status pxc_receiver_finish(pxc_receiver* receiver) {
  return onReceiver(receiver, [](frames::Receiver& state) { state.finish(); });
}

pxc_status pxc_receiver_get_vulkan_picture(const pxc_receiver* receiver, pxc_vulkan_picture* picture) {
  return onReceiver(receiver, [&](frames::Receiver& state) {
    writeResult(resultStruct(picture), vk::pictureOf(state.decoder(), std::nullopt));
  });
}

pxc_status pxc_receiver_get_vulkan_batch_picture(const pxc_receiver* receiver, size_t index,
                                                 pxc_vulkan_picture* picture) {
  return onReceiver(receiver, [&](frames::Receiver& state) {
    writeResult(resultStruct(picture), vk::pictureOf(state.decoder(), index));
  });
}
