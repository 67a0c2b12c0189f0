// Puts each pass into the form that the two GEMM kernels take. They copy 16 bytes at a time, so a
// tensor whose channels are no multiple of four is first copied with zeros added; the paper's
// layers need no such copy. The copies here are bound by memory.
#include "kernels/conv/pipeline.cuh"
#include "kernels/conv/routes.hpp"

namespace slender::kernels {
namespace {

constexpr int kTurningWarps = 8;

// An NHWC tensor; the weights are one too, with a filter per image.
struct Images {
  Index count() const { return Index{batch} * height * width * channels; }

  const float* data;
  int batch;
  int height;
  int width;
  int channels;
};

// Pixel (i, j) of `from` goes to (spacing i, spacing j) of `to`, as far as it fits. The rest is
// zero.
__global__ void conv_lay_out(Images from, Images to, int spacing, Index count, float* out) {
  for (Index at = grid_thread(); at < count; at += grid_threads()) {
    const auto pixel = static_cast<int>(at / to.channels);
    const auto channel = static_cast<int>(at % to.channels);
    const int x = pixel % to.width;
    const int y = pixel / to.width % to.height;
    const Index image = pixel / to.width / to.height;
    const bool present = channel < from.channels && x % spacing == 0 && y % spacing == 0;
    out[at] = present ? from.data[((image * from.height + y / spacing) * from.width + x / spacing) *
                                      from.channels +
                                  channel]
                      : 0;
  }
}

// `images` with channels in fours, and with spacing - 1 zero pixels between its own.
struct Aligned {
  Aligned(Cuda& cuda, const Images& images, int spacing = 1)
      : laid_out{images.data, images.batch, (images.height - 1) * spacing + 1,
                 (images.width - 1) * spacing + 1, round_up(images.channels, 4)} {
    if (laid_out.count() == images.count()) return;
    memory = cuda.allocate<float>(laid_out.count());
    laid_out.data = memory.get();
    cuda.launch(conv_lay_out, cuda.spread_over(laid_out.count()), images, laid_out, spacing,
                laid_out.count(), memory.get());
  }

  Images laid_out;
  std::shared_ptr<float> memory;
};

// in_channels x taps, last first, x `padded` out_channels. A block transposes 32 x 32 weights of
// one tap through shared memory, so that reads and writes both run along memory.
__global__ void conv_turn_filters(const float* weights, ConvShape shape, int padded,
                                  float* turned) {
  auto* tile = shared_memory<float[kWarpSize + 1]>();
  const auto taps = static_cast<int>(gridDim.z);
  const auto tap = static_cast<int>(blockIdx.z);
  const int first_channel = static_cast<int>(blockIdx.x) * kWarpSize;
  const int first_filter = static_cast<int>(blockIdx.y) * kWarpSize;
  for (int row = warp_id(); row < kWarpSize; row += kTurningWarps) {
    const int filter = first_filter + row;
    const int channel = first_channel + lane_id();
    const bool present = filter < shape.out_channels && channel < shape.in_channels;
    tile[row][lane_id()] =
        present ? weights[(filter * taps + tap) * shape.in_channels + channel] : 0;
  }
  __syncthreads();
  for (int row = warp_id(); row < kWarpSize; row += kTurningWarps) {
    const int filter = first_filter + lane_id();
    const int channel = first_channel + row;
    if (filter < padded && channel < shape.in_channels)
      turned[(channel * taps + taps - 1 - tap) * padded + filter] = tile[lane_id()][row];
  }
}

Images inputs(const float* x, const ConvShape& shape) {
  return {x, shape.batch, shape.height, shape.width, shape.in_channels};
}
Images outputs(const float* y, const ConvShape& shape) {
  return {y, shape.batch, shape.out_height(), shape.out_width(), shape.out_channels};
}
Images filters(const float* weights, const ConvShape& shape) {
  return {weights, shape.out_channels, shape.kernel_height, shape.kernel_width, shape.in_channels};
}

ConvShape with_channels(ConvShape shape, int in_channels, int out_channels) {
  shape.in_channels = in_channels;
  shape.out_channels = out_channels;
  return shape;
}

}  // namespace

void conv_by_implicit_gemm(Cuda& cuda, const Conv& op) {
  const Aligned x(cuda, inputs(op.x, op.shape));
  const Aligned weights(cuda, filters(op.weights, op.shape));
  const ConvShape shape = with_channels(op.shape, x.laid_out.channels, op.shape.out_channels);
  launch_forward_gemm(cuda,
                      {PatchMatrix::of(x.laid_out.data, shape),
                       {weights.laid_out.data, shape.out_channels, shape.patch_size()},
                       op.bias,
                       op.y,
                       {}},
                      op.moments, op.plan);
}

// A convolution at stride 1 of dy, spread out by the stride, with each filter turned half round and
// the channels' roles swapped. A stride of s therefore multiplies s^2 times as much as it must.
void conv_by_implicit_gemm(Cuda& cuda, const ConvInputGradient& op) {
  const ConvShape& shape = op.shape;
  const Aligned spread(cuda, outputs(op.dy, shape), shape.stride);
  const Images& dy = spread.laid_out;
  const int taps = shape.kernel_height * shape.kernel_width;
  const int patch = taps * dy.channels;
  const auto turned = cuda.allocate<float>(Index{shape.in_channels} * patch);
  const dim3 tiles(ceil_div(shape.in_channels, kWarpSize), ceil_div(dy.channels, kWarpSize), taps);
  cuda.launch(conv_turn_filters,
              {tiles, kTurningWarps * kWarpSize, sizeof(float[kWarpSize][kWarpSize + 1])},
              op.weights, shape, dy.channels, turned.get());

  const PatchMatrix patches{.data = dy.data,
                            .height = dy.height,
                            .width = dy.width,
                            .stride = 1,
                            .top_padding = shape.kernel_height - 1 - shape.padding,
                            .left_padding = shape.kernel_width - 1 - shape.padding,
                            .rows = shape.batch * shape.height * shape.width,
                            .columns = patch,
                            .out_height = Divisor::of(shape.height),
                            .out_width = Divisor::of(shape.width),
                            .kernel_width = Divisor::of(shape.kernel_width),
                            .channels = Divisor::of(dy.channels)};
  launch_forward_gemm(cuda, {patches, {turned.get(), shape.in_channels, patch}, nullptr, op.dx, {}},
                      nullptr, op.plan);
}

void conv_by_implicit_gemm(Cuda& cuda, const ConvWeightGradient& op) {
  const Aligned x(cuda, inputs(op.x, op.shape));
  const Aligned dy(cuda, outputs(op.dy, op.shape));
  const ConvShape shape = with_channels(op.shape, x.laid_out.channels, dy.laid_out.channels);
  const auto padded =
      x.memory || dy.memory ? cuda.allocate<float>(filters(nullptr, shape).count()) : nullptr;
  launch_weight_gemm(cuda, PatchMatrix::of(x.laid_out.data, shape),
                     {dy.laid_out.data, shape.out_pixels(), shape.out_channels},
                     padded ? padded.get() : op.dweights, op.plan);
  if (!padded) return;
  const Images wanted = filters(nullptr, op.shape);
  cuda.launch(conv_lay_out, cuda.spread_over(wanted.count()), filters(padded.get(), shape), wanted,
              1, wanted.count(), op.dweights);
}

}  // namespace slender::kernels
