// cuDNN's fastest algorithm for each of the paper's convolutions.
#include "tests/support/cudnn.hpp"

#include "bench/conv_problem.hpp"

namespace slender::bench {
namespace {

Work cudnn_convolutions(const Context& context, const ConvCase& which, Precision precision) {
  if (!context.device.is_cuda()) throw NotApplicable("it needs a GPU");
  use_precision(context.device, precision);
  const auto cudnn = std::make_shared<test::CudnnConv>(context.device, which.shape, precision);
  return ConvProblem(context.device, which)
      .verified(precision, [cudnn, pass = which.pass](const ConvProblem::Operands& in) {
        if (pass == Pass::forward) return cudnn->forward(in.x, in.weight, in.y);
        if (pass == Pass::input) return cudnn->input_gradient(in.x, in.weight, in.y);
        cudnn->weight_gradient(in.x, in.weight, in.y);
      });
}

const Registration kCudnn([] {
  for (const ConvCase& which : paper_convolutions()) {
    for (const Precision precision : {Precision::fp32, Precision::tf32}) {
      add_benchmark(
          fmt::format("conv/{}/{}/peer:cuDNN", which.name, name_of(precision)),
          [=](const Context& context) { return cudnn_convolutions(context, which, precision); });
    }
  }
});

}  // namespace
}  // namespace slender::bench
