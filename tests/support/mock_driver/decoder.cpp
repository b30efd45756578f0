// Video sessions, their DPB slots and their status queries.
#include "tests/support/mock_driver/codecs.h"
#include "tests/support/mock_driver/fingerprint.h"
#include "tests/support/mock_driver/plain_slice.h"

namespace pxc::test::mock {
namespace {

struct Session {
  VkVideoSessionCreateInfoKHR info;
  Profile profile;
  bool wasReset = false;
  std::map<int32_t, PictureResource> activeSlots{};
};

struct Slot {
  int32_t index;
  PictureResource resource;
  SlotFields fields;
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
  PictureFields picture;
};

auto& scopes = *new std::map<VkCommandBuffer, Scope>;                 // NOLINT(cert-err58-cpp)
auto& queryProfiles = *new std::map<VkQueryPool, Profile>;            // NOLINT(cert-err58-cpp)
auto& statuses = *new std::map<VkQueryPool, VkQueryResultStatusKHR>;  // NOLINT(cert-err58-cpp)

VkResult createSession(VkDevice /*device*/, const VkVideoSessionCreateInfoKHR* info,
                       const VkAllocationCallbacks* /*host*/, VkVideoSessionKHR* session) {
  const auto [width, height] = info->maxCodedExtent;
  require(width >= model().minExtent.width && height >= model().minExtent.height, "the session is too small");
  if (std::min(width, height) < model().minSessionSide) return VK_ERROR_INITIALIZATION_FAILED;
  *session = reinterpret_cast<VkVideoSessionKHR>(new Session{*info, profileOf(*info->pVideoProfile)});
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
  const Profile profile = reinterpret_cast<Session*>(info->videoSession)->profile;
  *parameters = reinterpret_cast<VkVideoSessionParametersKHR>(new Parameters(parametersIn(*info, profile)));
  return VK_SUCCESS;
}

Slot slotOf(const VkVideoReferenceSlotInfoKHR& slot, const Scope& scope) {
  return {slot.slotIndex, resourceOf(*slot.pPictureResource), slotFieldsIn(slot, *scope.parameters)};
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
    const Slot slot = slotOf(given, scope);
    require(std::ranges::count(scope.bound, slot.resource) == 0, "a picture is bound twice");
    scope.bound.push_back(slot.resource);
    require(model().separatesReferences || slot.resource.image == scope.bound[0].image,
            "this decoder's references must be layers of one image");
    if (slot.index >= 0) defer(commands, [slot, session = scope.session] { checkActive(*session, slot); });
  }
}

void resetSession(VkCommandBuffer commands, const VkVideoCodingControlInfoKHR* /*info*/) {
  const auto lock = lockMock();
  defer(commands, [session = scopes.at(commands).session] {
    *session = {session->info, session->profile, true};
  });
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

uint64_t pretendToDecodeH264(const Decode& decode, std::span<const uint8_t> slices) {
  const std::optional<PlainSlice> plain =
      readPlainSlice(slices, decode.scope.parameters->h264Sps, decode.scope.parameters->h264Pps);
  if (plain && plain->isGrey) return Fingerprint::kGrey;
  Fingerprint fingerprint(slices);
  for (const Slot& reference : decode.references) {
    const auto [number, picOrderCnt, isLongTerm, exists] = reference.fields;
    if (plain && plain->isLongTerm == isLongTerm && plain->number == number && exists)
      return contentOf(reference);
    fingerprint.addReference(number, isLongTerm, picOrderCnt, contentOf(reference));
  }
  return fingerprint.value();
}

// Each entry of the three lists counts, with its list's number.
uint64_t pretendToDecodeH265(const Decode& decode, std::span<const uint8_t> slices) {
  Fingerprint fingerprint(slices);
  for (uint32_t list = 0; list < decode.picture.currentSets.size(); ++list) {
    for (const int32_t index : decode.picture.currentSets.at(list)) {
      const auto slot = std::ranges::find(decode.references, index, &Slot::index);
      require(slot != decode.references.end() && slot->fields.exists,
              "a list names a slot that is no reference");
      fingerprint.addReference(list, slot->fields.isLongTerm, slot->fields.picOrderCnt, contentOf(*slot));
    }
  }
  return fingerprint.value();
}

void run(const Decode& decode) {
  Session& session = *decode.scope.session;
  require(session.wasReset, "the session was never reset");
  for (const Slot& reference : decode.references) checkActive(session, reference);
  const std::span<const uint8_t> slices =
      plaintextIn(decode.info.srcBuffer, decode.info.srcBufferOffset).first(decode.info.srcBufferRange);
  for (const uint32_t offset : decode.picture.sliceOffsets)
    require(slices[offset] == 0 && slices[offset + 1] == 0 && slices[offset + 2] == 1,
            "a slice is misplaced");
  const bool succeeds = checkBitstreamMemory(decode.info.srcBuffer);
  const auto pretendToDecode = session.profile.codec == kH265 ? pretendToDecodeH265 : pretendToDecodeH264;
  const uint64_t content = succeeds ? pretendToDecode(decode, slices) : 1;

  MockPicture& reconstructed = decode.setup.resource.picture();
  require(reconstructed.layout == VK_IMAGE_LAYOUT_VIDEO_DECODE_DPB_KHR &&
              (decode.output == decode.setup.resource ||
               decode.output.picture().layout == VK_IMAGE_LAYOUT_VIDEO_DECODE_DST_KHR),
          "a picture is decoded in the wrong layout");
  reconstructed.content = decode.output.picture().content = content;
  session.activeSlots.erase(decode.setup.index);
  if (decode.picture.isReference) session.activeSlots[decode.setup.index] = decode.setup.resource;
  if (decode.scope.query == VK_NULL_HANDLE) return;
  statuses.at(decode.scope.query) = succeeds || model().status == Status::AlwaysComplete
                                        ? VK_QUERY_RESULT_STATUS_COMPLETE_KHR
                                        : VK_QUERY_RESULT_STATUS_ERROR_KHR;
}

void checkAllowed(const Decode& decode) {
  const VkVideoSessionCreateInfoKHR& session = decode.scope.session->info;
  const Profile profile = decode.scope.session->profile;
  require(profileOf(decode.info.srcBuffer) == profile && decode.output.image->profile == profile &&
              decode.setup.resource.image->profile == profile &&
              (decode.scope.query == VK_NULL_HANDLE || queryProfiles.at(decode.scope.query) == profile),
          "a resource is not of the session's profile");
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
  const Scope& scope = scopes.at(commands);
  Decode decode{.scope = scope,
                .info = *info,
                .output = resourceOf(info->dstPictureResource),
                .setup = slotOf(*info->pSetupReferenceSlot, scope),
                .picture = pictureFieldsIn(*info, *scope.parameters)};
  for (const VkVideoReferenceSlotInfoKHR& slot : std::span(info->pReferenceSlots, info->referenceSlotCount))
    decode.references.push_back(slotOf(slot, scope));
  checkAllowed(decode);
  if (scope.session->profile.codec == kH265)
    readSliceHeaderOnHost(info->srcBuffer, decode.picture.sliceOffsets.at(0));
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
  if (result != VK_SUCCESS || !isStatus) return result;
  statuses[*pool] = VK_QUERY_RESULT_STATUS_NOT_READY_KHR;
  queryProfiles[*pool] =
      profileOf(*findIn<VkVideoProfileInfoKHR>(info, VK_STRUCTURE_TYPE_VIDEO_PROFILE_INFO_KHR));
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
