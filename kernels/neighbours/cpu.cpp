// Threads take tiles of the upper triangle, so each product serves both of its points. A tile's
// points are centred as they are packed, a slice of the columns at a time, so x is never copied.
// Bound by the FMA units.
//
// The first pass keeps a few candidates for each point. If that leaves points unsettled, they move
// to the front, and a second pass over their tiles measures every pair that the bound allows.
#include "kernels/runtime/cpu.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <numeric>

#include "kernels/matmul/panel.hpp"
#include "kernels/neighbours/candidates.hpp"
#include "kernels/neighbours/neighbours.hpp"

namespace slender::kernels {
namespace {

// Narrow vectors cannot shift each lane by an amount of its own.
constexpr auto kBitAt = [] {
  std::array<std::uint32_t, 32> bits{};
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = 1U << i;
  return bits;
}();

constexpr int kTilePoints = 384;
constexpr int kLongRow = 2048;
constexpr float kTakesNone = -INFINITY;  // as a threshold

// Distances are always summed in stretches of this many columns, so that equal ones stay equal.
constexpr int kStretchColumns = 256;

template <class Real>
double squares_of_stretch(const Real* a, const Real* b, int columns) {
  double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
  for (int i = 0; i < columns; ++i) sum += (double{a[i]} - b[i]) * (double{a[i]} - b[i]);
  return sum;
}

template <class Real>
double squared_distance(const Real* a, const Real* b, int columns) {
  double sum = 0;
  for (int first = 0; first < columns; first += kStretchColumns)
    sum += squares_of_stretch(a + first, b + first, std::min(kStretchColumns, columns - first));
  return sum;
}

template <class Real>
class Search {
 public:
  Search(Cpu& cpu, const Neighbours& op, const Real* x)
      : cpu_(cpu),
        op_(op),
        x_(x),
        columns_(op.x.columns),
        kept_(op.candidates()),
        blocks_(ceil_div(op.count, kTilePoints)),
        slice_depth_(
            round_up(ceil_div(columns_, ceil_div(columns_, kMaxSliceDepth)), simd::kLanes)),
        order_(op.count),
        terms_(op.count),
        thresholds_(op.count, kTakesNone),
        candidates_(op.lists(), kept_),
        locks_(blocks_) {}

  void run() {
    find_centre_and_terms();
    std::iota(order_.begin(), order_.end(), 0);
    std::fill_n(thresholds_.begin(), op_.lists(), INFINITY);
    screen_tiles(op_.lists(), [&](int point, Candidate candidate) { keep(point, candidate); });

    std::vector<char> unsettled(op_.count);
    cpu_.parallel_for(op_.lists(), 1, [&](Share share) {
      for (Index point = share.begin; point < share.end; ++point) op_.list(point).clear();
      const int measured =
          columns_ > op_.count && columns_ > kLongRow ? measure_together(share) : 0;
      for (Index point = share.begin; point < share.end && !cpu_.stop_requested(); ++point)
        unsettled[point] = settle(static_cast<int>(point), measured) ? 0 : 1;
    });
    screen_again(unsettled);
  }

 private:
  const Real* row(Index point) const { return x_ + Index{op_.rows[point]} * columns_; }

  // Every tile that has one of the first `places`. Calls offer(place, candidate) for each pair
  // whose bound is under that place's threshold.
  template <class Offer>
  void screen_tiles(int places, Offer offer) {
    const Index first_blocks = ceil_div(places, kTilePoints);
    std::atomic<Index> next_tile = 0;
    cpu_.parallel_for(cpu_.threads(), 1, [&](Share share) {
      float* dots = cpu_.scratch(share.worker, Index{kTilePoints} * (kTilePoints + kMaxSliceDepth) +
                                                   Index{2} * kPanelWidth * kMaxSliceDepth);
      // Near the diagonal first: in sorted data the thresholds then fall at once.
      for (Index tile = 0; (tile = next_tile++) < first_blocks * blocks_;) {
        if (cpu_.stop_requested()) return;
        const Index first = tile % first_blocks;
        const Index second = first + tile / first_blocks;
        if (second < blocks_) screen(first, second, places, dots, offer);
      }
    });
  }

  // Any centre is correct, and one near the mean keeps the bound tight; a sample of the points
  // does.
  void find_centre_and_terms() {
    const int stride = ceil_div(op_.count, 256);
    std::vector<double> sums(columns_);
    for (int point = 0; point < op_.count; point += stride)
      std::transform(sums.begin(), sums.end(), row(point), sums.begin(), std::plus{});
    for (const double sum : sums)
      centre_.push_back(static_cast<Real>(sum / ceil_div(op_.count, stride)));

    std::vector<double> norms(op_.count);
    cpu_.parallel_for(op_.count, Cpu::kGrain / columns_, [&](Share share) {
      for (Index point = share.begin; point < share.end; ++point)
        norms[point] = squared_distance(row(point), centre_.data(), columns_);
    });
    scale_ = Neighbours::scale_for(std::sqrt(*std::ranges::max_element(norms)));
    const int additions = slice_depth_ + ceil_div(columns_, slice_depth_);
    std::ranges::transform(norms, terms_.begin(), [&](double norm) {
      return Neighbours::bound_term(norm * scale_ * scale_, additions);
    });
  }

  void centre_slice(Index first_place, int points, int first_column, int depth, float* out) const {
    const auto scale = static_cast<Real>(scale_);
    const Real* centre = centre_.data() + first_column;
    for (Index point = 0; point < points; ++point) {
      const Real* values = row(order_[first_place + point]) + first_column;
      SLENDER_VECTORISE
      for (int i = 0; i < depth; ++i)
        out[point * depth + i] = static_cast<float>((values[i] - centre[i]) * scale);
    }
  }

  template <class Offer>
  void screen(Index first_block, Index second_block, int places, float* dots, Offer offer) {
    const Index top = first_block * kTilePoints;
    const Index left = second_block * kTilePoints;
    const auto height = static_cast<int>(std::min<Index>(kTilePoints, places - top));
    const auto width = static_cast<int>(std::min<Index>(kTilePoints, op_.count - left));
    float* a = dots + Index{kTilePoints} * kTilePoints;
    float* b = a + Index{kTilePoints} * kMaxSliceDepth;
    float* panel = b + Index{kPanelWidth} * kMaxSliceDepth;
    if (left + width <= op_.queries) return;
    for (int done = 0; done < columns_; done += slice_depth_) {
      const int depth = std::min(slice_depth_, columns_ - done);
      centre_slice(top, height, done, depth, a);
      for (int j = 0; j < width; j += kPanelWidth) {
        const int points = std::min(kPanelWidth, width - j);
        centre_slice(left + j, points, done, depth, b);
        pack_panels({b, 1, depth}, depth, points, panel);
        multiply({{a, depth, 1},
                  panel,
                  dots + j,
                  kTilePoints,
                  top == left ? std::min(j + points, height) : height,
                  points,
                  depth,
                  done > 0});
      }
    }

    const std::scoped_lock first_lock(locks_[first_block]);
    const auto second_lock =
        top == left ? std::unique_lock<std::mutex>() : std::unique_lock(locks_[second_block]);
    for (int i = 0; i < height; ++i) {
      const auto place = static_cast<int>(top + i);
      const int first_other = std::max({static_cast<int>(left), place + 1, op_.queries});
      const auto skipped = static_cast<int>(first_other - left);
      sift(place, first_other, width - skipped, dots + Index{i} * kTilePoints + skipped, offer);
    }
  }

  // Nearly every stretch has nothing to offer, and is passed over with a few vector instructions.
  template <class Offer>
  void sift(int place, int first_other, int others, const float* dots, Offer offer) {
    constexpr int kStretch = kBitAt.size();
    const float* terms = terms_.data() + first_other;
    const float* thresholds = thresholds_.data() + first_other;
    const float own_term = terms_[place];
    const auto bound = [&](int j) { return own_term + terms[j] - 2 * dots[j]; };
    for (int start = 0; start < others; start += kStretch) {
      const int count = std::min(kStretch, others - start);
      const float own_threshold = thresholds_[place];
      std::uint32_t hits = 0;  // a bit for each of the stretch's pairs
#pragma omp simd reduction(| : hits)
      for (int i = 0; i < count; ++i) {
        const float highest = std::max(own_threshold, float{thresholds[start + i]});
        hits |= kBitAt[i] & (bound(start + i) < highest ? ~0U : 0U);
      }
      for (; hits != 0; hits &= hits - 1) {  // which clears the lowest bit
        const int j = start + std::countr_zero(hits);
        if (bound(j) < thresholds_[place]) offer(place, {bound(j), order_[first_other + j]});
        if (bound(j) < thresholds[j]) offer(first_other + j, {bound(j), order_[place]});
      }
    }
  }

  void keep(Index point, Candidate candidate) {
    candidates_.insert(point, candidate);
    thresholds_[point] = candidates_.at(point, kept_ - 1).bound;
  }

  void measure(int point, int other) const {
    op_.list(point).offer(squared_distance(row(point), row(other), columns_), other);
  }

  // A bound above this is that of a point farther than the list's last.
  double reach(int point) const { return op_.list(point).worst() * scale_ * scale_; }

  // Long rows would come from memory again for each pair. So these points' first k candidates are
  // measured together, a stretch of columns at a time. Returns k.
  int measure_together(Share share) const {
    const int k = op_.k;
    // Side by side, since rows that lie far apart compete for the same places in the cache.
    std::vector<Real> stretches(Index{op_.count} * kStretchColumns);
    const auto stretch_of = [&](Index point) { return &stretches[point * kStretchColumns]; };
    const auto for_each_pair = [&](const auto& visit) {
      for (Index point = share.begin, pair = 0; point < share.end; ++point) {
        for (int i = 0; i < k; ++i, ++pair) {
          const int other = candidates_.at(point, i).number;
          if (other >= 0) visit(pair, point, other);
        }
      }
    };
    std::vector<double> sums((share.end - share.begin) * k);
    for (int first = 0; first < columns_ && !cpu_.stop_requested(); first += kStretchColumns) {
      const int width = std::min(kStretchColumns, columns_ - first);
      for (int point = 0; point < op_.count; ++point)
        std::copy_n(row(point) + first, width, stretch_of(point));
      for_each_pair([&](Index pair, Index point, int other) {
        sums[pair] += squares_of_stretch(stretch_of(point), stretch_of(other), width);
      });
    }
    for_each_pair(
        [&](Index pair, Index point, int other) { op_.list(point).offer(sums[pair], other); });
    return k;
  }

  // Measures the rest of the point's candidates. Returns whether that proves its list complete.
  bool settle(int point, int measured) const {
    for (int i = measured; i < kept_; ++i) {
      const Candidate candidate = candidates_.at(point, i);
      if (candidate.number < 0) return false;
      if (candidate.bound >= reach(point)) return true;
      measure(point, candidate.number);
    }
    return kept_ == op_.others();
  }

  void screen_again(const std::vector<char>& unsettled) {
    const auto is_unsettled = [&](int point) { return unsettled[point] != 0; };
    const auto first_settled = std::stable_partition(order_.begin(), order_.end(), is_unsettled);
    const auto places = static_cast<int>(first_settled - order_.begin());
    const std::vector<float> terms_by_point = terms_;
    std::ranges::transform(order_, terms_.begin(),
                           [&](int point) { return terms_by_point[point]; });
    std::ranges::fill(thresholds_, kTakesNone);
    for (int place = 0; place < places; ++place) {
      thresholds_[place] = std::nextafter(static_cast<float>(reach(order_[place])), INFINITY);
      op_.list(order_[place]).clear();
    }
    screen_tiles(places, [&](int place, Candidate other) { measure(order_[place], other.number); });
  }

  Cpu& cpu_;
  Neighbours op_;
  const Real* x_;
  int columns_;
  int kept_;
  Index blocks_;
  int slice_depth_;
  std::vector<Real> centre_;
  double scale_ = 1;
  std::vector<int> order_;         // the point at each place; in the first pass, its own number
  std::vector<float> terms_;       // by place
  std::vector<float> thresholds_;  // by place
  CandidateLists candidates_;
  std::vector<std::mutex> locks_;  // one for each block of points
};

}  // namespace

void Neighbours::run(Cpu& cpu) const {
  x.visit([&](const auto* values) { Search(cpu, *this, values).run(); });
}

}  // namespace slender::kernels
