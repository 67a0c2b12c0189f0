// Householder's reduction of a symmetric matrix to a tridiagonal one, Q^T A Q.
//
// At a batch's size Eigen's spends its time between short loops. Here one pass over strips of rows
// applies a reflection and also multiplies by the next one's normal, with its vectors in registers.
// A large matrix is bound by memory, so a strip ends with its square on the diagonal. What lies to
// the left of that square also stands for its mirror image above the diagonal.
#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/runtime/cpu.hpp"
#include "kernels/runtime/simd.hpp"

namespace slender::kernels {

// Four vectors of doubles, whose sums are enough to hide the latency of a multiply-add.
constexpr int kStripRows = 2 * simd::kLanes;
using StripColumn = Eigen::Array<double, kStripRows, 1>;
using Strip = Eigen::Array<double, kStripRows, Eigen::Dynamic>;

class Reflections {
 public:
  Reflections() = default;

  // Reads the lower triangle, whose largest values must be about 1.
  Reflections(const Cpu& cpu, const Eigen::Ref<const Eigen::MatrixXd>& lower)
      : diagonal(lower.rows()), beside(lower.rows() - 1) {
    const Index size = lower.rows();
    const Index padded = round_up(size, kStripRows);
    std::vector<Strip> strips = strips_of(lower);
    normals_.setZero(padded, round_up(size, kGroup));
    // The last reflection is yet to be applied, as A -= u w^T + w u^T.
    Eigen::VectorXd u = Eigen::VectorXd::Zero(padded);
    Eigen::VectorXd w = u;
    Eigen::VectorXd next = u;
    Eigen::VectorXd product = u;
    Eigen::MatrixXd mirrored(padded, strips.size());  // what each strip adds to the rows above it
    for (Index k = 0; k < size; ++k) {
      for (Index top = k / kStripRows * kStripRows; top < size; top += kStripRows)
        part(next, top) =
            strips[top / kStripRows].col(k) - w[k] * part(u, top) - u[k] * part(w, top);
      diagonal[k] = next[k];
      if (k + 1 == size) break;
      next.head(k + 1).setZero();
      beside[k] = make_normal(next, k + 1);
      normals_.col(k) = next;

      const Index first_strip = (k + 1) / kStripRows;
      const Index live_strips = std::ssize(strips) - first_strip;
      const Index elements = (size - k) * (size - k) / 2;
      const Index workers = std::clamp<Index>(elements / kWorthAThread, 1, cpu.threads());
      cpu.parallel_for(workers, 1, [&](Share share) {
        for (Index turn = 0; turn < live_strips; ++turn) {
          // To and fro, since the strips that were read last are still in the cache.
          const Index number = first_strip + (k % 2 == 0 ? turn : live_strips - 1 - turn);
          if (number % workers != share.worker) continue;  // dealt in turn, as their lengths differ
          const Index top = number * kStripRows;
          part(product, top) =
              update_and_multiply(strips[number], top, k + 1, u, w, next, &mirrored(0, number));
        }
      });
      for (Index number = first_strip + 1; number < std::ssize(strips); ++number) {
        const Index above = number * kStripRows - (k + 1);
        product.segment(k + 1, above) += mirrored.col(number).segment(k + 1, above);
      }
      u = next;
      w = product - u.dot(product) / 2 * u;
    }
    for (Index first = 0; first < size; first += kGroup) {
      const auto group = normals_.middleCols<kGroup>(first);
      overlaps_.emplace_back(group.transpose().lazyProduct(group));
    }
  }

  // These multiply some rows from the right.
  void apply(Strip& strip) const { reflect<1>(strip); }
  void apply_transposed(Strip& strip) const { reflect<-1>(strip); }

  std::vector<double> diagonal;
  std::vector<double> beside;

 private:
  static constexpr Index kWorthAThread = 16'384;  // elements
  static constexpr int kGroup = simd::kRegisters / 8;
  static constexpr int kHalfRows = kStripRows / 2;
  using HalfColumn = Eigen::Array<double, kHalfRows, 1>;
  // For half a strip: each row's dot product with each normal of a group.
  using Along = Eigen::Array<double, kHalfRows, kGroup>;

  // Applies the last reflection to a strip's columns from `first` on, and multiplies them by
  // `next`. Their mirror image times `next` goes to `mirrored`.
  [[gnu::flatten]] static StripColumn update_and_multiply(Strip& strip, Index top, Index first,
                                                          const Eigen::VectorXd& u,
                                                          const Eigen::VectorXd& w,
                                                          const Eigen::VectorXd& next,
                                                          double* mirrored) {
    const StripColumn own_u = u.segment<kStripRows>(top);
    const StripColumn own_w = w.segment<kStripRows>(top);
    const StripColumn own_next = next.segment<kStripRows>(top);
    StripColumn sum = StripColumn::Zero();
    for (Index j = first; j < strip.cols(); ++j) {
      const StripColumn column = strip.col(j) - w[j] * own_u - u[j] * own_w;
      sum += next[j] * column;
      strip.col(j) = column;
      if (j < top) mirrored[j] = (column * own_next).sum();
    }
    return sum;
  }

  // A group of reflections takes one pass, which also measures the rows along the next group's
  // normals. The sums for half a strip then fill half of the registers.
  template <int Direction>
  void reflect(Strip& strip) const {
    const Index groups = std::ssize(overlaps_);
    for (const int top : {0, kHalfRows}) {
      Index group = Direction > 0 ? 0 : groups - 1;
      Along along = pass(strip, top, group, Along::Zero(), group);
      for (; group >= 0 && group < groups; group += Direction) {
        // Each reflection of a group meets the rows as the ones before it have left them.
        for (int later = 1; later < kGroup; ++later) {
          const int b = Direction > 0 ? later : kGroup - 1 - later;
          for (int a = b - Direction; a >= 0 && a < kGroup; a -= Direction)
            along.col(b) -= overlaps_[group](a, b) * along.col(a);
        }
        along = pass(strip, top, group, along, std::clamp<Index>(group + Direction, 0, groups - 1));
      }
    }
  }

  [[gnu::flatten]] Along pass(Strip& strip, int top, Index group, const Along& given,
                              Index next_group) const {
    const Index step = normals_.rows();
    const double* normals = &normals_(0, group * kGroup);
    const double* next_normals = &normals_(0, next_group * kGroup);
    const Index size = strip.cols();
    double* const half = strip.data() + top;
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
    const Along along = given;  // which can stay in registers, as no store can change it
    Along along_next = Along::Zero();
    for (Index j = std::min(group, next_group) * kGroup + 1; j < size; ++j) {
      HalfColumn column = HalfColumn::Map(half + j * kStripRows);
#pragma GCC unroll 4
      for (int a = 0; a < kGroup; ++a) column -= normals[a * step + j] * along.col(a);
#pragma GCC unroll 4
      for (int a = 0; a < kGroup; ++a) along_next.col(a) += next_normals[a * step + j] * column;
      HalfColumn::Map(half + j * kStripRows) = column;
    }
    return along_next;
  }

  static Eigen::Map<StripColumn> part(Eigen::VectorXd& vector, Index top) {
    return Eigen::Map<StripColumn>(vector.data() + top);
  }

  static std::vector<Strip> strips_of(const Eigen::Ref<const Eigen::MatrixXd>& lower) {
    const Index size = lower.rows();
    std::vector<Strip> strips;
    for (Index top = 0; top < size; top += kStripRows) {
      const Index rows = std::min<Index>(kStripRows, size - top);
      auto strip = strips.emplace_back(Strip::Zero(kStripRows, top + rows)).matrix().topRows(rows);
      strip.leftCols(top) = lower.block(top, 0, rows, top);
      for (Index j = 0; j < rows; ++j) {
        for (Index i = j; i < rows; ++i)
          strip(i, top + j) = strip(j, top + i) = lower(top + i, top + j);
      }
    }
    return strips;
  }

  // Replaces x by the u for which I - u u^T turns x onto an axis, and returns x's value there.
  static double make_normal(Eigen::VectorXd& x, Index axis) {
    const double length = std::copysign(x.norm(), x[axis]);
    x[axis] += length;
    x *= std::abs(length) > 1e-140 ? 1 / std::sqrt(length * x[axis]) : 0;
    return -length;
  }

  Eigen::MatrixXd normals_;
  std::vector<Eigen::Matrix<double, kGroup, kGroup>> overlaps_;  // of each group's normals
};

}  // namespace slender::kernels
