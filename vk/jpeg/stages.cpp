#include "vk/jpeg/stages.h"

#include "shaders/jpeg_blocks.h"
#include "shaders/jpeg_colour.h"

namespace pxc::vk {
namespace {

// These follow shaders/jpeg/jpeg.glsl and the stages' workgroup sizes.
struct JpegPush {
  Size size;
  Size mcus;
  Point origin;
  uint32_t lumaSampling;
  uint32_t mcusPerInterval;
  uint32_t intervalCount;
  uint32_t payloadStart;
  uint32_t payloadSize;
  uint32_t orientation;
  uint32_t message;
};
constexpr Size kIntervalsPerGroup = {64, 1};
constexpr Size kPixelsPerGroup = {64, 16};

JpegPush pushFor(const JpegJob& job) {
  const Rectangle& rectangle = job.rectangle;
  const JpegLayout& jpeg = rectangle.jpeg;
  return {rectangle.size,    jpeg.mcus(rectangle.size), {rectangle.x, rectangle.y},
          jpeg.lumaSampling, jpeg.mcusPerInterval,      jpeg.intervals(rectangle.size),
          job.start / 4,     rectangle.payloadSize,     job.orientation,
          job.message};
}

std::vector<Range> buffersFor(const JpegJob& job) {
  return {job.results, job.plaintext, {job.planes, JpegStages::planesSize(job.rectangle)}};
}

}  // namespace

BoundShader JpegStages::blocksShader() { return {{kJpegBlocksSpirv, {}}, {3}}; }

BoundShader JpegStages::colourShader() { return {{kJpegColourSpirv, {}}, {3, true}}; }

uint64_t JpegStages::planesSize(const Rectangle& rectangle) {
  const Size mcus = rectangle.jpeg.mcus(rectangle.size);
  return uint64_t{64} * rectangle.jpeg.blocksPerMcu() * mcus.width * mcus.height;
}

void JpegStages::recordBlocks(Commands& commands, const JpegJob& job) const {
  const JpegPush push = pushFor(job);
  commands.dispatch({blocks_, buffersFor(job), viewOf(&push, sizeof push),
                     groupsFor({push.intervalCount, 1}, kIntervalsPerGroup)});
}

void JpegStages::recordColour(Commands& commands, const JpegJob& job, const Image& image) const {
  const JpegPush push = pushFor(job);
  commands.dispatch({colour_, buffersFor(job), viewOf(&push, sizeof push),
                     groupsFor(push.size, kPixelsPerGroup), image.view()});
}

}  // namespace pxc::vk
