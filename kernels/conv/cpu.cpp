#include "kernels/conv/routes.hpp"

namespace slender::kernels {
namespace {

bool suits_winograd(const ConvShape& shape, const ConvPlan& plan) {
  if (shape.kernel_height != 3 || shape.kernel_width != 3 || shape.stride != 1) return false;
  if (plan.route != ConvPlan::Route::automatic) return plan.route == ConvPlan::Route::special;
  // With few channels the images' transforms outweigh the products, and with few pixels the
  // weights'.
  return shape.in_channels >= 8 && shape.out_channels >= 8 && shape.out_pixels() >= 400 &&
         shape.out_height() * shape.out_width() >= 9;
}

template <class Op>
void route_conv(Cpu& cpu, const Op& op) {
  if (suits_winograd(op.shape, op.plan)) return conv_by_winograd(cpu, op);
  conv_by_patches(cpu, op);
}

template <class Op>
void route_first_layers(Cpu& cpu, const Op& op) {
  const ConvShape& shape = op.shape;
  const bool fits = shape.kernel_height == 3 && shape.kernel_width == 3 && shape.stride == 1 &&
                    (shape.in_channels == 1 || shape.in_channels == 3) &&
                    shape.out_channels % 32 == 0;
  if (fits && op.plan.route != ConvPlan::Route::gemm) return conv_directly(cpu, op);
  route_conv(cpu, op);
}

}  // namespace

void Conv::run(Cpu& cpu) const { route_first_layers(cpu, *this); }
void ConvInputGradient::run(Cpu& cpu) const { route_conv(cpu, *this); }
void ConvWeightGradient::run(Cpu& cpu) const { route_first_layers(cpu, *this); }

}  // namespace slender::kernels
