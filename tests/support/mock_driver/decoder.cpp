// Video sessions, their DPB slots and their status queries.
#include "tests/support/mock_driver/fingerprint.h"
#include "tests/support/mock_driver/layer.h"
#include "tests/support/mock_driver/plain_slice.h"

namespace pxc::test::mock {
namespace {

struct Session {
  VkVideoSessionCreateInfoKHR info;
  bool wasReset = false;
  std::map<int32_t, PictureResource> activeSlots{};
};

struct Parameters {
  StdVideoH264SequenceParameterSet sps;
  StdVideoH264PictureParameterSet pps;
};

struct Slot {
  int32_t index;
  PictureResource resource;
  StdVideoDecodeH264ReferenceInfo standard;
};

// What vkCmdBeginVideoCodingKHR and vkCmdBeginQuery have bound.
struct Scope {
  Session* session;
  const Parameters* parameters;
  std::vector<PictureResource> bound;
  VkQueryPool query = VK_NULL_HANDLE;
};

struct Decode {
  Scope scope;
  VkVideoDecodeInfoKHR info;
  PictureResource output;
  Slot setup;
  std::vector<Slot> references;
  std::vector<uint32_t> sliceOffsets;
  bool isReference;
};

auto& scopes = *new std::map<VkCommandBuffer, Scope>;                 // NOLINT(cert-err58-cpp)
auto& statuses = *new std::map<VkQueryPool, VkQueryResultStatusKHR>;  // NOLINT(cert-err58-cpp)

VkResult createSession(VkDevice /*device*/, const VkVideoSessionCreateInfoKHR* info,
                       const VkAllocationCallbacks* /*host*/, VkVideoSessionKHR* session) {
  const auto [width, height] = info->maxCodedExtent;
  require(width >= model().minExtent.width && height >= model().minExtent.height, "the session is too small");
  if (std::min(width, height) < model().minSessionSide) return VK_ERROR_INITIALIZATION_FAILED;
  *session = reinterpret_cast<VkVideoSessionKHR>(new Session{*info});
  return VK_SUCCESS;
}

template <typename State, typename Handle>
void destroyState(VkDevice /*device*/, Handle handle, const VkAllocationCallbacks* /*host*/) {
  delete reinterpret_cast<State*>(handle);
}

// The first binding allows any memory, and holds rows of samples, as ANV's do. The second must be on the
// host.
VkResult getSessionMemoryRequirements(VkDevice /*device*/, VkVideoSessionKHR /*session*/, uint32_t* count,
                                      VkVideoSessionMemoryRequirementsKHR* out) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_VIDEO_SESSION_MEMORY_REQUIREMENTS_KHR;
  return enumerate<VkVideoSessionMemoryRequirementsKHR>(
      {{kType, nullptr, 0, {4096, 4096, 0b1111}}, {kType, nullptr, 1, {4096, 4096, 0b1000}}}, count, out);
}

VkResult bindSession(VkDevice /*device*/, VkVideoSessionKHR /*session*/, uint32_t count,
                     const VkBindVideoSessionMemoryInfoKHR* bindings) {
  const auto lock = lockMock();
  require(count == 2 && flagsOf(bindings[0].memory) == VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
          "the session's state is not on the device");
  return VK_SUCCESS;
}

VkResult createParameters(VkDevice /*device*/, const VkVideoSessionParametersCreateInfoKHR* info,
                          const VkAllocationCallbacks* /*host*/, VkVideoSessionParametersKHR* parameters) {
  const auto& sets = *findIn<VkVideoDecodeH264SessionParametersCreateInfoKHR>(
                          info, VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_SESSION_PARAMETERS_CREATE_INFO_KHR)
                          ->pParametersAddInfo;
  require(sets.pStdSPSs->level_idc <= model().maxLevel, "the level is above the decoder's");
  *parameters = reinterpret_cast<VkVideoSessionParametersKHR>(new Parameters{*sets.pStdSPSs, *sets.pStdPPSs});
  return VK_SUCCESS;
}

Slot slotOf(const VkVideoReferenceSlotInfoKHR& slot) {
  return {
      slot.slotIndex, resourceOf(*slot.pPictureResource),
      *findIn<VkVideoDecodeH264DpbSlotInfoKHR>(&slot, VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_DPB_SLOT_INFO_KHR)
           ->pStdReferenceInfo};
}

void checkActive(const Session& session, const Slot& slot) {
  const auto active = session.activeSlots.find(slot.index);
  require(active != session.activeSlots.end(), "a DPB slot is used that is not active");
  require(active->second == slot.resource, "a DPB slot is named with another picture than its own");
}

void beginCoding(VkCommandBuffer commands, const VkVideoBeginCodingInfoKHR* info) {
  const auto lock = lockMock();
  require(isForVideoQueue(commands), "the main queue cannot decode");
  Scope& scope = scopes[commands] = {reinterpret_cast<Session*>(info->videoSession),
                                     reinterpret_cast<Parameters*>(info->videoSessionParameters)};
  for (const VkVideoReferenceSlotInfoKHR& given :
       std::span(info->pReferenceSlots, info->referenceSlotCount)) {
    const Slot slot = slotOf(given);
    require(std::ranges::count(scope.bound, slot.resource) == 0, "a picture is bound twice");
    scope.bound.push_back(slot.resource);
    require(model().separatesReferences || slot.resource.image == scope.bound[0].image,
            "this decoder's references must be layers of one image");
    if (slot.index >= 0) defer(commands, [slot, session = scope.session] { checkActive(*session, slot); });
  }
}

void resetSession(VkCommandBuffer commands, const VkVideoCodingControlInfoKHR* /*info*/) {
  const auto lock = lockMock();
  defer(commands, [session = scopes.at(commands).session] { *session = {session->info, true}; });
}

void endCoding(VkCommandBuffer commands, const VkVideoEndCodingInfoKHR* /*info*/) {
  const auto lock = lockMock();
  scopes.erase(commands);
}

uint64_t contentOf(const Slot& reference) {
  const MockPicture& picture = reference.resource.picture();
  require(picture.layout == VK_IMAGE_LAYOUT_VIDEO_DECODE_DPB_KHR, "a reference is in the wrong layout");
  require(picture.content.has_value(), "a reference was never written");
  return *picture.content;
}

uint64_t pretendToDecode(const Decode& decode, std::span<const uint8_t> slices) {
  const std::optional<PlainSlice> plain =
      readPlainSlice(slices, decode.scope.parameters->sps, decode.scope.parameters->pps);
  if (plain && plain->isGrey) return Fingerprint::kGrey;
  Fingerprint fingerprint(slices);
  for (const Slot& reference : decode.references) {
    const StdVideoDecodeH264ReferenceInfo& standard = reference.standard;
    const bool isLongTerm = standard.flags.used_for_long_term_reference != 0;
    if (plain && plain->isLongTerm == isLongTerm && plain->number == standard.FrameNum &&
        standard.flags.is_non_existing == 0)
      return contentOf(reference);
    fingerprint.addReference(standard.FrameNum, isLongTerm, standard.PicOrderCnt[0], contentOf(reference));
  }
  return fingerprint.value();
}

void run(const Decode& decode) {
  Session& session = *decode.scope.session;
  require(session.wasReset, "the session was never reset");
  for (const Slot& reference : decode.references) checkActive(session, reference);
  const std::span<const uint8_t> slices =
      plaintextIn(decode.info.srcBuffer, decode.info.srcBufferOffset).first(decode.info.srcBufferRange);
  for (const uint32_t offset : decode.sliceOffsets)
    require(slices[offset] == 0 && slices[offset + 1] == 0 && slices[offset + 2] == 1,
            "a slice is misplaced");
  const bool succeeds = checkBitstreamMemory(decode.info.srcBuffer);
  const uint64_t content = succeeds ? pretendToDecode(decode, slices) : 1;

  MockPicture& reconstructed = decode.setup.resource.picture();
  require(reconstructed.layout == VK_IMAGE_LAYOUT_VIDEO_DECODE_DPB_KHR &&
              (decode.output == decode.setup.resource ||
               decode.output.picture().layout == VK_IMAGE_LAYOUT_VIDEO_DECODE_DST_KHR),
          "a picture is decoded in the wrong layout");
  reconstructed.content = decode.output.picture().content = content;
  session.activeSlots.erase(decode.setup.index);
  if (decode.isReference) session.activeSlots[decode.setup.index] = decode.setup.resource;
  if (decode.scope.query == VK_NULL_HANDLE) return;
  statuses.at(decode.scope.query) = succeeds || model().status == Status::AlwaysComplete
                                        ? VK_QUERY_RESULT_STATUS_COMPLETE_KHR
                                        : VK_QUERY_RESULT_STATUS_ERROR_KHR;
}

void checkAllowed(const Decode& decode) {
  const VkVideoSessionCreateInfoKHR& session = decode.scope.session->info;
  require(decode.info.srcBufferRange % model().bitstreamAlignment == 0,
          "the bitstream's size is not aligned");
  require((model().outputs & (decode.output == decode.setup.resource ? kCoincide : kDistinct)) != 0,
          "this decoder lacks that way of giving its output");
  require(decode.output.image->info.format == session.pictureFormat &&
              decode.setup.resource.image->info.format == session.referencePictureFormat,
          "an image is not in the session's format");
  require(decode.references.size() <= session.maxActiveReferencePictures, "there are too many references");
  require(!model().needsEveryLayer || decode.setup.resource.image->layers.size() >= 17,
          "the DPB is too small");
  std::vector<Slot> slots = decode.references;
  slots.push_back(decode.setup);
  for (const Slot& slot : slots) {
    require(static_cast<uint32_t>(slot.index) < session.maxDpbSlots, "a DPB slot is out of range");
    require(std::ranges::count(slots, slot.index, &Slot::index) == 1, "a DPB slot is named twice");
    require(std::ranges::count(decode.scope.bound, slot.resource) == 1, "a picture is not bound");
    // RADV gives such a decoder only the image's address.
    require(model().separatesReferences || slot.resource.layer == static_cast<uint32_t>(slot.index),
            "a DPB slot is not in the layer of its own number");
  }
}

void recordDecode(VkCommandBuffer commands, const VkVideoDecodeInfoKHR* info) {
  const auto lock = lockMock();
  const auto& codec =
      *findIn<VkVideoDecodeH264PictureInfoKHR>(info, VK_STRUCTURE_TYPE_VIDEO_DECODE_H264_PICTURE_INFO_KHR);
  Decode decode{.scope = scopes.at(commands),
                .info = *info,
                .output = resourceOf(info->dstPictureResource),
                .setup = slotOf(*info->pSetupReferenceSlot),
                .sliceOffsets = {codec.pSliceOffsets, codec.pSliceOffsets + codec.sliceCount},
                .isReference = codec.pStdPictureInfo->flags.is_reference != 0};
  for (const VkVideoReferenceSlotInfoKHR& slot : std::span(info->pReferenceSlots, info->referenceSlotCount))
    decode.references.push_back(slotOf(slot));
  require(codec.pStdPictureInfo->pic_parameter_set_id == decode.scope.parameters->pps.pic_parameter_set_id,
          "the picture's parameter set is not bound");
  checkAllowed(decode);
  defer(commands, [decode] { run(decode); });
}

// A status query pool borrows the handle of one of llvmpipe's timestamp pools.
VkResult createQueries(VkDevice device, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks* host,
                       VkQueryPool* pool) {
  const auto lock = lockMock();
  const bool isStatus = info->queryType == VK_QUERY_TYPE_RESULT_STATUS_ONLY_KHR;
  require(!isStatus || model().status != Status::None, "this decoder has no status");
  const VkQueryPoolCreateInfo timestamps{info->sType, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 1};
  const VkResult result =
      PXC_NEXT(vkCreateQueryPool, device)(device, isStatus ? &timestamps : info, host, pool);
  statuses.erase(*pool);
  if (result == VK_SUCCESS && isStatus) statuses[*pool] = VK_QUERY_RESULT_STATUS_NOT_READY_KHR;
  return result;
}

void beginQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t /*query*/,
                VkQueryControlFlags /*flags*/) {
  const auto lock = lockMock();
  scopes.at(commands).query = pool;
}

void endQuery(VkCommandBuffer commands, VkQueryPool /*pool*/, uint32_t /*query*/) {
  beginQuery(commands, VK_NULL_HANDLE, 0, 0);
}

VkResult getResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void* out,
                    VkDeviceSize stride, VkQueryResultFlags flags) {
  const auto lock = lockMock();
  if (!statuses.contains(pool))
    return PXC_NEXT(vkGetQueryPoolResults, device)(device, pool, first, count, size, out, stride, flags);
  *static_cast<int32_t*>(out) = statuses.at(pool);
  return statuses.at(pool) == VK_QUERY_RESULT_STATUS_NOT_READY_KHR ? VK_NOT_READY : VK_SUCCESS;
}

}  // namespace

Replacements decoderFunctions() {
  return {PXC_REPLACED(vkCreateVideoSessionKHR, createSession),
          PXC_REPLACED(vkDestroyVideoSessionKHR, destroyState<Session>),
          PXC_REPLACED(vkGetVideoSessionMemoryRequirementsKHR, getSessionMemoryRequirements),
          PXC_REPLACED(vkBindVideoSessionMemoryKHR, bindSession),
          PXC_REPLACED(vkCreateVideoSessionParametersKHR, createParameters),
          PXC_REPLACED(vkDestroyVideoSessionParametersKHR, destroyState<Parameters>),
          PXC_REPLACED(vkCmdBeginVideoCodingKHR, beginCoding),
          PXC_REPLACED(vkCmdControlVideoCodingKHR, resetSession),
          PXC_REPLACED(vkCmdDecodeVideoKHR, recordDecode),
          PXC_REPLACED(vkCmdEndVideoCodingKHR, endCoding),
          PXC_REPLACED(vkCreateQueryPool, createQueries),
          PXC_REPLACED(vkCmdBeginQuery, beginQuery),
          PXC_REPLACED(vkCmdEndQuery, endQuery),
          PXC_REPLACED(vkGetQueryPoolResults, getResults)};
}

}  // namespace pxc::test::mock
