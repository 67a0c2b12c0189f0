// The whole engine in one include.
#pragma once

#include "engine/autograd.hpp"
#include "engine/nn/batchnorm.hpp"
#include "engine/nn/dropout.hpp"
#include "engine/nn/linear.hpp"
#include "engine/ops/cross_entropy.hpp"
#include "engine/ops/elementwise.hpp"
#include "engine/ops/erank.hpp"
#include "engine/ops/matmul.hpp"
#include "engine/ops/one_hot.hpp"
#include "engine/ops/random.hpp"
#include "engine/ops/reduce.hpp"
#include "engine/ops/reshape.hpp"
#include "engine/optim/adamw.hpp"
#include "engine/optim/schedule.hpp"
#include "engine/optim/sgd.hpp"
#include "kernels/runtime/graph.hpp"
