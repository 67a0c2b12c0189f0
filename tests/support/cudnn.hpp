// cuDNN's convolutions on our layouts: an oracle for the GPU tests, and a peer for the benchmarks.
#pragma once

#include <cudnn.h>

#include <algorithm>

#include "engine/tensor.hpp"
#include "kernels/conv/conv.hpp"
#include "kernels/runtime/cuda.hpp"

namespace slender::test {

template <class Resource>
std::shared_ptr<Resource> cudnn_object(cudnnStatus_t (*create)(Resource**),
                                       cudnnStatus_t (*destroy)(Resource*)) {
  Resource* resource = nullptr;
  SLENDER_CHECK(create(&resource));
  return {resource, destroy};
}

inline std::shared_ptr<cudnnTensorStruct> cudnn_images(int batch, int height, int width,
                                                       int channels) {
  auto images = cudnn_object(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  SLENDER_CHECK(cudnnSetTensor4dDescriptor(images.get(), CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, batch,
                                           channels, height, width));
  return images;
}

// Each pass times all of cuDNN's algorithms at its first call, and keeps the fastest. With a
// precision other than fp32 they may use TF32.
class CudnnConv {
 public:
  CudnnConv(const Device& device, const kernels::ConvShape& shape, Precision precision)
      : inputs(cudnn_images(shape.batch, shape.height, shape.width, shape.in_channels)),
        outputs(
            cudnn_images(shape.batch, shape.out_height(), shape.out_width(), shape.out_channels)),
        exact_(precision == Precision::fp32),
        workspace_(device.backend().pool->allocate(kWorkspaceBytes)) {
    SLENDER_CHECK(cudnnSetStream(handle.get(), static_cast<Cuda&>(device.backend()).stream()));
    SLENDER_CHECK(cudnnSetFilter4dDescriptor(filters_.get(), CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC,
                                             shape.out_channels, shape.in_channels,
                                             shape.kernel_height, shape.kernel_width));
    SLENDER_CHECK(cudnnSetConvolution2dDescriptor(conv_.get(), shape.padding, shape.padding,
                                                  shape.stride, shape.stride, 1, 1,
                                                  CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  }

  void forward(const Tensor& x, const Tensor& weight, const Tensor& y) {
    run(forward_, cudnnFindConvolutionForwardAlgorithmEx, cudnnConvolutionForward, inputs.get(), x,
        filters_.get(), weight, outputs.get(), y);
  }
  void input_gradient(const Tensor& dx, const Tensor& weight, const Tensor& dy) {
    run(input_, cudnnFindConvolutionBackwardDataAlgorithmEx, cudnnConvolutionBackwardData,
        filters_.get(), weight, outputs.get(), dy, inputs.get(), dx);
  }
  void weight_gradient(const Tensor& x, const Tensor& dweight, const Tensor& dy) {
    run(weight_, cudnnFindConvolutionBackwardFilterAlgorithmEx, cudnnConvolutionBackwardFilter,
        inputs.get(), x, outputs.get(), dy, filters_.get(), dweight);
  }

  std::shared_ptr<cudnnContext> handle = cudnn_object(cudnnCreate, cudnnDestroy);
  std::shared_ptr<cudnnTensorStruct> inputs;
  std::shared_ptr<cudnnTensorStruct> outputs;

 private:
  static constexpr std::size_t kWorkspaceBytes = std::size_t{1} << 30;

  template <class Trial>
  void run(std::vector<Trial>& trials, auto find, auto call, auto a_form, const Tensor& a,
           auto b_form, const Tensor& b, auto out_form, const Tensor& out) {
    if (trials.empty()) {
      SLENDER_CHECK(
          cudnnSetConvolutionMathType(conv_.get(), exact_ ? CUDNN_FMA_MATH : CUDNN_DEFAULT_MATH));
      trials.resize(32);
      int count = 0;
      SLENDER_CHECK(find(handle.get(), a_form, a.data(), b_form, b.data(), conv_.get(), out_form,
                         out.data(), 32, &count, trials.data(), workspace_.get(), kWorkspaceBytes));
      trials.resize(count);
      std::erase_if(trials,
                    [](const Trial& trial) { return trial.status != CUDNN_STATUS_SUCCESS; });
      require(!trials.empty(), "cuDNN has no algorithm for this shape");
    }
    const Trial& fastest = trials.front();
    const float one = 1;
    const float zero = 0;
    SLENDER_CHECK(
        cudnnSetConvolutionMathType(conv_.get(), exact_ ? CUDNN_FMA_MATH : fastest.mathType));
    SLENDER_CHECK(call(handle.get(), &one, a_form, a.data(), b_form, b.data(), conv_.get(),
                       fastest.algo, workspace_.get(), kWorkspaceBytes, &zero, out_form,
                       out.data()));
  }

  bool exact_;
  Memory workspace_;
  std::shared_ptr<cudnnFilterStruct> filters_ =
      cudnn_object(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  std::shared_ptr<cudnnConvolutionStruct> conv_ =
      cudnn_object(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
  std::vector<cudnnConvolutionFwdAlgoPerf_t> forward_;
  std::vector<cudnnConvolutionBwdDataAlgoPerf_t> input_;
  std::vector<cudnnConvolutionBwdFilterAlgoPerf_t> weight_;
};

}  // namespace slender::test
